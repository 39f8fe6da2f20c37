//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
)

func TestLogsFollowARunFromBeforeItsPodToItsEnd(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.submit(shell("echo one; sleep 2; echo two; sleep 1; echo three") + ", job: {}")
	assert.Equal(t, "one\ntwo\nthree\n", d.berth("logs", d.name, "--follow"))
	assert.Equal(t, "three\n", d.berth("logs", d.name, "--tail", "1"))

	stamp, _, _ := strings.Cut(d.berth("logs", d.name, "--tail", "2", "--timestamps"), " ")
	_, err := time.Parse(time.RFC3339, stamp)
	require.NoError(t, err)
	assert.Equal(t, "two\nthree\n", d.berth("logs", d.name, "--since", stamp))
	assert.Equal(t, "one\ntwo\nthree\n", d.berth("logs", d.name, "--since", "1h"))
}

func TestLogsOfThePreviousContainer(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.apply(daemon("[ -e /data/tried ] || { touch /data/tried; echo first life; exit 1; }; echo second life") + ", volumes: [" + dataVolume + "], stateful: {}")
	assert.Equal(t, "second life\n", d.berth("logs", d.name))
	assert.Equal(t, "first life\n", d.berth("logs", d.name, "--previous"))
}

func TestPodsAndTheirContainers(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.apply(hello + ", service: {min_replicas: 2}")

	pods, err := client.Collect(client.Items((*berthv1.ListPodsResponse).GetPods, func(token string) (*berthv1.ListPodsResponse, error) {
		return api.Deployments.ListPods(t.Context(), &berthv1.ListPodsRequest{
			Project: d.project.name, Environment: d.environment, Name: d.name, PageSize: 1, PageToken: token,
		})
	}))
	require.NoError(t, err)
	require.Len(t, pods, 2)
	assert.True(t, pods[0].GetReady())
	assert.Equal(t, []string{"main", "queue-proxy"}, pods[0].GetContainers())

	assert.Equal(t, 2, strings.Count(d.berth("logs", d.name), "listening on :8080"))
	assert.Equal(t, 1, strings.Count(d.berth("logs", d.name, "--pod", pods[1].GetName()), "listening on :8080"))
	assert.Contains(t, d.berth("logs", d.name, "--container", "queue-proxy"), `"logger":"queueproxy"`)
	assert.Contains(t, d.try("", "logs", d.name, "--container", "sidecar").stderr, `no container "sidecar"`)
}
