package job_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func TestOnlyNodesGetAServiceToMeetBy(t *testing.T) {
	w := run("{job: {nodes: 3, retries: 2}, resources: {gpu: 4}}")

	fixture.AssertGolden(t, "nodes", append(kind.Companions(w), render(w))...)
	assert.Empty(t, kind.Companions(run("job: {completions: 3}")))
}

func TestTorchrunsVariablesGiveWayToTheSpecs(t *testing.T) {
	job, values := render(run(`{job: {nodes: 2}, env: {PET_MASTER_PORT: "1234"}}`)), map[string][]string{}
	for _, v := range job.Spec.Template.Spec.Containers[0].Env {
		values[v.Name] = append(values[v.Name], v.Value)
	}

	assert.Subset(t, values, map[string][]string{
		"PET_NNODES": {"2"}, "PET_NPROC_PER_NODE": {"1"}, "PET_MASTER_ADDR": {job.Name + "-0." + job.Name}, "PET_MASTER_PORT": {"1234"},
	})
}

func TestEvictionsUseNoRetries(t *testing.T) {
	// node gives a pod its index, and the counts of those before it, as Kubernetes does.
	node := func(index, failed, ignored int, step fixture.Step) []fixture.Step {
		return []fixture.Step{step, func(p *corev1.Pod) {
			p.Annotations = map[string]string{
				batchv1.JobCompletionIndexAnnotation:          strconv.Itoa(index),
				batchv1.JobIndexFailureCountAnnotation:        strconv.Itoa(failed),
				batchv1.JobIndexIgnoredFailureCountAnnotation: strconv.Itoa(ignored),
			}
		}}
	}
	crash := fixture.Exits(1, "Error", "connection reset by peer")
	evicted := func(p *corev1.Pod) {
		fixture.Exits(137, "Error", "")(p)
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}
	}
	type pods = [][]fixture.Step

	for name, test := range map[string]struct {
		retries       string
		pods          pods
		known         int32
		phase, reason string
		evictions     int32
	}{
		"an eviction":                       {"0", pods{node(0, 0, 0, evicted), node(1, 0, 0, fixture.Ready)}, 0, "running", "", 1},
		"nor do the peers that it crashes":  {"0", pods{node(0, 0, 0, evicted), node(1, 0, 0, crash), node(2, 0, 0, crash)}, 0, "running", "crash", 1},
		"nor once their pods are replaced":  {"0", pods{node(0, 0, 1, fixture.Ready), node(1, 1, 0, fixture.Ready)}, 0, "running", "", 1},
		"nor while the evicted pod is gone": {"0", pods{node(1, 0, 0, crash)}, 1, "running", "crash", 1},
		"a pod and its heir count once":     {"0", pods{node(0, 0, 0, evicted), node(0, 0, 1, fixture.Ready)}, 0, "running", "", 1},
		"a crash without one does":          {"0", pods{node(0, 0, 0, fixture.Ready), node(1, 0, 0, crash)}, 0, "failed", "crash", 0},
		"as does a second crash after one":  {"0", pods{node(0, 0, 1, fixture.Ready), node(1, 1, 0, crash)}, 0, "failed", "crash", 1},
		"each node has its own retries":     {"1", pods{node(0, 0, 0, crash), node(1, 0, 0, crash)}, 0, "running", "crash", 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := run("job: {nodes: 3, retries: " + test.retries + "}")
			object := render(w)
			live := workload.Live{object}
			for i, steps := range test.pods {
				live = append(live, fixture.Pod(strconv.Itoa(i), object.Spec.Template, steps...))
			}

			status := kind.Observe(w, &berthv1.RunStatus{EvictedPods: test.known}, object, live, fixture.Now)
			assert.Equal(t, []any{test.phase, test.reason, test.evictions}, []any{status.Phase, status.Reason, status.EvictedPods})
		})
	}
}
