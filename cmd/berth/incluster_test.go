//go:build integration && full

package main

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/sandbox/process"
	"github.com/berth-ml/berth/internal/sandbox/progress"
)

// The server gets what a pod would: two variables, and the account's files at
// their fixed path, in a mount namespace of its own.
func TestInClusterEnvironmentUsesTheServersOwnAccount(t *testing.T) {
	kube, account := kubetest.Start(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(account, "token"), []byte(kube.Token()), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(account, "ca.crt"), kube.CA(), 0o600))
	address, err := url.Parse(kube.Server())
	require.NoError(t, err)
	const asPod = `mount -t tmpfs none /var/run && mkdir -p /var/run/secrets/kubernetes.io && ln -s "$0" /var/run/secrets/kubernetes.io/serviceaccount && exec "$@"`
	cmd, err := process.AsRoot(t.Context(), progress.New(os.Stderr), "give a test server a pod's files", append(
		[]string{"unshare", "--mount", "sh", "-c", asPod, account},
		serveArgv(t, pgtest.URL(t), "KUBERNETES_SERVICE_HOST="+address.Hostname(), "KUBERNETES_SERVICE_PORT="+address.Port())...)...)
	require.NoError(t, err)
	api := start(t, cmd)()

	_, err = api.Environments.PutEnvironment(t.Context(), &berthv1.PutEnvironmentRequest{
		Name: "own", Environment: &berthv1.Environment{Cluster: &berthv1.ClusterConnection{InCluster: true}},
	})
	require.NoError(t, err)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		environment, err := api.Environments.GetEnvironment(t.Context(), &berthv1.GetEnvironmentRequest{Name: "own"})
		require.NoError(c, err)
		assert.True(c, environment.GetStatus().GetReachable(), environment.GetStatus().GetMessage())
	}, time.Minute, 50*time.Millisecond)
}
