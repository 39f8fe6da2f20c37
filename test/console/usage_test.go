//go:build e2e

package console

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/server/servertest"
	"github.com/berth-ml/berth/internal/store"
)

func TestAMonthOfUsage(t *testing.T) {
	server := servertest.Start(t, servertest.Options{})
	_, err := server.Environments.PutEnvironment(t.Context(), &berthv1.PutEnvironmentRequest{Name: "staging", Environment: &berthv1.Environment{
		Cluster: &berthv1.ClusterConnection{Server: "https://127.0.0.1:1", Token: "unused"},
	}})
	require.NoError(t, err)
	for _, name := range []string{"demo", "idle"} {
		_, err = server.Projects.PutProject(t.Context(), &berthv1.PutProjectRequest{Name: name})
		require.NoError(t, err)
	}
	// In March 2025, model-N ran for N hours a day at a dollar an hour, but for the first, which had no price.
	var pods []store.Reading
	for day := range 31 {
		for n := 1; n <= 8; n++ {
			start := time.Date(2025, 3, 1+day, 20, 0, 0, 0, time.UTC)
			pod := store.Reading{
				Deployment: fmt.Sprint("model-", n), Labels: map[string]string{"version": []string{"1.10", "=1+1", "mar-1", "stable"}[n%4]},
				Start: start, End: start.Add(time.Duration(n) * time.Hour), Rate: store.Rate{Cores: 2, MemoryGiB: 8, GPUs: 0.5},
			}
			if n > 1 {
				pod.USDPerHour = new(1.0)
			}
			pods = append(pods, pod)
		}
	}
	server.Meter(t, "demo", "staging", time.Now(), pods...)

	downloaded, err := os.ReadFile(filepath.Join(playwright(t, "test/usage", settings(server)...), "usage.csv"))
	require.NoError(t, err)
	cli := exec.CommandContext(t.Context(), "berth", "usage", "--start=2025-03-01", "--end=2025-04-02", "--interval=day", "--group-by=label:version", "-o", "csv")
	cli.Env = append(os.Environ(), settings(server)...)
	printed, err := cli.Output()
	require.NoError(t, err)
	assert.Equal(t, string(printed), string(downloaded))
}
