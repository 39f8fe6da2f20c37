package kwoktest

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/kubetest"
	"github.com/berth-ml/berth/internal/sandbox/process"
	"github.com/berth-ml/berth/internal/sandbox/progress"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

// stages are kwok's own rules for a life cycle without delays.
var stages = []string{"node/fast/node-initialize", "pod/fast/pod-ready", "pod/fast/pod-complete", "pod/fast/pod-delete"}

// StartKwok has kwok play all of a server's nodes, until the test ends.
func StartKwok(t testing.TB, server *kubetest.APIServer) *process.Process {
	t.Helper()
	return start(t, server, stages)
}

// StartEndless is StartKwok, but a Job's pods run until they are deleted.
func StartEndless(t testing.TB, server *kubetest.APIServer) *process.Process {
	t.Helper()
	return start(t, server, slices.DeleteFunc(slices.Clone(stages), func(stage string) bool { return stage == "pod/fast/pod-complete" }))
}

func start(t testing.TB, server *kubetest.APIServer, stages []string) *process.Process {
	t.Helper()
	tools, err := toolchain.Open(progress.New(os.Stderr))
	require.NoError(t, err)
	kwok, err := tools.Kwok(t.Context())
	require.NoError(t, err)
	module, err := toolchain.KwokModule(t.Context())
	require.NoError(t, err)

	// The nodes get no address, so the API server never dials one for logs.
	cmd := exec.Command(kwok, "--kubeconfig="+server.KubeconfigFile(t), "--manage-all-nodes", "--node-lease-duration-seconds=0", "--cidr=10.244.0.1/16")
	for _, stage := range stages {
		cmd.Args = append(cmd.Args, fmt.Sprintf("--config=%s/kustomize/stage/%s.yaml", module.Dir, stage))
	}
	// Or it would also read the user's ~/.kwok.
	dir := t.TempDir()
	cmd.Env = []string{"HOME=" + dir}
	running, err := process.Start(process.Spec{Name: "kwok", LogDir: dir, Cmd: cmd})
	require.NoError(t, err)
	t.Cleanup(running.Stop)
	return running
}
