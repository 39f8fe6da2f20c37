//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// Not parallel, as it takes the server from everyone. internal/worker cuts a
// run off at each of its steps in turn; here the kill falls where it falls.
func TestKillingTheServerLosesNothingAndRunsNoJobTwice(t *testing.T) {
	p := newProject(t)
	created := recordPods(p)
	service, stateful, finished := p.deployment("service"), p.deployment("stateful"), p.deployment("finished")
	url := service.apply(hello + ", env: {GREETING: before}, service: {min_replicas: 1}").GetUrl()
	finished.apply(shell("true") + ", job: {ttl: 0s}")

	jobs := []string{finished.name}
	for round := range 3 {
		var manifests []string
		for i := range 3 {
			job := p.deployment(fmt.Sprintf("job-%d-%d", round, i))
			manifests, jobs = append(manifests, job.manifest(shell("sleep 1")+", job: {}")), append(jobs, job.name)
		}
		greeting := fmt.Sprintf(", env: {GREETING: round-%d}", round)
		manifests = append(manifests, service.manifest(hello+greeting+", service: {min_replicas: 1}"), stateful.manifest(hello+greeting+", stateful: {}"))
		applied := p.try(strings.Join(manifests, "\n---\n"), "apply", "-f", "-", "--no-wait")
		killServer(t)
		require.Zero(t, applied.code, applied.stderr)
		// The new server is then at work, and the next kill does not find it waiting for the lease.
		p.deployment(jobs[len(jobs)-1]).until(settled)
	}

	for _, name := range jobs {
		assert.Equal(t, berthv1.PhaseSucceeded, p.deployment(name).until(settled).GetPhase(), name)
		assert.Len(t, p.deployment(name).runs(), 1, name)
	}
	assert.EqualValues(t, 4, service.until(phase(berthv1.PhaseReady)).GetServingRevision())
	assert.EqualValues(t, 3, stateful.until(phase(berthv1.PhaseReady)).GetServingRevision())
	answers(t, url, "round-2")
	pods := created()
	for _, name := range jobs {
		assert.Equal(t, 1, pods[name], "the pods that %s ever had", name)
	}
}

// killServer sends SIGKILL, and waits for the sandbox to start another.
func killServer(t *testing.T) {
	t.Helper()
	pid := func(t require.TestingT) int {
		text, err := os.ReadFile(filepath.Join(os.Getenv("BERTH_SANDBOX_DIR"), "server.pid"))
		require.NoError(t, err)
		n, err := strconv.Atoi(strings.TrimSpace(string(text)))
		require.NoError(t, err)
		return n
	}
	killed := pid(t)
	require.NoError(t, syscall.Kill(killed, syscall.SIGKILL))
	eventually(t, func(c *assert.CollectT) {
		require.NotEqual(c, killed, pid(c))
		_, err := api.Projects.ListProjects(t.Context(), &berthv1.ListProjectsRequest{})
		assert.NoError(c, err)
	})
}

// recordPods watches a project's pods. Its result counts, by deployment, those
// that were ever created, whether they still exist or not.
func recordPods(p project) (created func() map[string]int) {
	t := p.t
	watcher, err := kube.CoreV1().Pods("").Watch(t.Context(), metav1.ListOptions{LabelSelector: "berth.dev/project=" + p.name})
	require.NoError(t, err)
	counts, ended := map[string]int{}, make(chan struct{})
	go func() {
		defer close(ended)
		for event := range watcher.ResultChan() {
			if event.Type == watch.Added {
				counts[event.Object.(*corev1.Pod).Labels["berth.dev/deployment"]]++
			}
		}
	}()
	return func() map[string]int {
		select {
		case <-ended:
			t.Fatal("the watch of pods ended early")
		default:
		}
		watcher.Stop()
		<-ended
		return counts
	}
}
