//go:build full

package sandbox_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/image"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

// One test, because each stage works on what the one before has left.
func TestLifecycle(t *testing.T) {
	dir := newDirectory(t)

	t.Log("A first start is interrupted at each of its steps.")
	for _, step := range []string{"Starting Postgres", "Starting Kubernetes", "Loading images", "Starting Knative"} {
		r := dir.start(t)
		r.await(t, step)
		r.stop(t, syscall.SIGINT)
	}

	t.Log("The next one completes it.")
	r := dir.up(t)
	env := dir.read(t, "env")
	dir.sh(t, `kubectl apply -f testdata/workloads.yaml`)
	dir.sh(t, `kubectl wait --for=condition=Ready --timeout=3m ksvc/hello pod/trainer`)
	dir.sh(t, `kubectl exec trainer -- sh -c 'echo weights >/data/model'`)
	dir.sh(t, `berth project create kept`)
	checkWorkloads(t, dir)
	checkLoad(t, dir)
	require.NotEmpty(t, r.footprint(t).cgroup, "the checks for leftovers would miss the cgroup")

	t.Log("Ctrl-C leaves nothing but the data.")
	r.stop(t, syscall.SIGINT)
	r = dir.up(t)
	checkWorkloads(t, dir)

	t.Log("So does kill -9, a moment later.")
	footprint := r.footprint(t)
	r.signal(t, syscall.SIGKILL)
	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.Empty(t, footprint.remains(t)) }, patience, tick)
	r = dir.up(t)
	checkWorkloads(t, dir)
	assert.Equal(t, env, dir.read(t, "env"))
	assert.Equal(t, "second", runImage(t, dir, "dev.local/mine:1"))

	t.Log("So does SIGTERM.")
	r.stop(t, syscall.SIGTERM)
}

func checkWorkloads(t *testing.T, dir directory) {
	t.Helper()
	assert.Contains(t, dir.sh(t, `berth project list`), "kept")
	assert.Contains(t, dir.sh(t, `kubectl top node`), "berth-sandbox")

	// The sandbox waits for its own pods only.
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Equal(t, "weights", dir.sh(t, `kubectl exec trainer -- cat /data/model`))
		assert.Equal(t, "ahoy\n", get(t, dir, "hello.default.localhost"))
	}, patience, tick)

	gpus := dir.sh(t, `kubectl exec trainer -- sh -c 'echo $NVIDIA_VISIBLE_DEVICES'`)
	assert.ElementsMatch(t, []string{"GPU-0", "GPU-1", "GPU-2", "GPU-3"}, strings.Split(gpus, ","))
}

// get asks the ingress for a host's front page.
func get(t require.TestingT, dir directory, host string) string {
	var settings struct{ Ports struct{ Ingress int } }
	require.NoError(t, json.Unmarshal([]byte(dir.read(t, "settings.json")), &settings))
	req, err := http.NewRequest(http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d", settings.Ports.Ingress), http.NoBody)
	require.NoError(t, err)
	req.Host = host
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return string(body)
}

func checkLoad(t *testing.T, dir directory) {
	assert.Equal(t, "dev.local/mine:1", dir.sh(t, `berth-sandbox load "$1"`, writeImage(t, "dev.local/mine:1", "first")))
	assert.Equal(t, "first", runImage(t, dir, "dev.local/mine:1"))

	rebuilt := writeImage(t, "mine:latest", "second")
	assert.Contains(t, dir.sh(t, `berth-sandbox load "$1" 2>&1`, rebuilt), "always pulls the tag latest")
	assert.Equal(t, "dev.local/mine:1", dir.sh(t, `gzip -1 <"$1" | berth-sandbox load - --as dev.local/mine:1`, rebuilt))
	assert.Equal(t, "second", runImage(t, dir, "dev.local/mine:1"))

	assert.Contains(t, dir.sh(t, `! berth-sandbox load testdata/workloads.yaml 2>&1`), "must be an archive as `docker save` writes")
}

// writeImage returns the path of an archive whose image prints a word.
func writeImage(t *testing.T, name, word string) string {
	recipe := image.Recipe{Name: name, Programs: []string{toolchain.SystemProgram("busybox")}, Cmd: []string{"busybox", "echo", word}}
	archive, err := recipe.Archive()
	require.NoError(t, err)
	content, err := io.ReadAll(archive)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "image.tar")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// runImage runs an image to its end and returns its output.
func runImage(t *testing.T, dir directory, name string) string {
	return dir.sh(t, `{
		kubectl run once --image="$1" --restart=Never
		kubectl wait pod/once --for=jsonpath={.status.phase}=Succeeded --timeout=3m
	} >&2
	kubectl logs once
	kubectl delete pod once >&2`, name)
}
