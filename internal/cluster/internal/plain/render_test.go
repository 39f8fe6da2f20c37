package plain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/plain"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

var kind plain.Kind

func render(w workload.Workload, live ...workload.Object) *appsv1.Deployment {
	return workload.All[*appsv1.Deployment](kind.Plan(w, live).Apply)[0]
}

func TestRender(t *testing.T) {
	for name, spec := range map[string]string{
		"autoscaled": "service: {min_replicas: 2, scale_down_delay: 1m, autoscaling: {metric: memory, target: 70.5}}",
		"fixed":      "{service: {port: 9000, protocol: grpc, visibility: cluster_local, max_replicas: 1}, rollout: {strategy: recreate}, termination_grace: 1m}",
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.Plain(1, spec)
			w.Revision.Ingress.ClassName, w.Revision.Ingress.Annotations = "outer", map[string]string{"example.com/tier": "gold"}
			fixture.AssertGolden(t, name, kind.Render(w, nil)...)
		})
	}
}

func TestReplicasAreLeftToTheAutoscaler(t *testing.T) {
	for name, test := range map[string]struct {
		bounds     string
		have, want int32
	}{
		"within its bounds":       {"min_replicas: 2", 7, 7},
		"but not at zero":         {"min_replicas: 2", 0, 2},
		"nor below a new minimum": {"min_replicas: 5", 3, 5},
		"nor with fixed bounds":   {"min_replicas: 2, max_replicas: 2", 7, 2},
	} {
		w, live := fixture.Plain(2, "service: {"+test.bounds+"}"), render(fixture.Plain(1, "service: {}"))
		live.Spec.Replicas = &test.have

		wanted := render(w, live)
		kind.Plan(w, workload.Live{live}).Inherit(wanted, live)
		assert.Equal(t, test.want, *wanted.Spec.Replicas, name)
	}
}

func TestOnlyAChangeOfThePodRestartsIt(t *testing.T) {
	live := workload.Live{render(fixture.Plain(1, "service: {}"))}
	for spec, want := range map[string]bool{"service: {min_replicas: 3, visibility: cluster_local}": false, "{service: {}, files: {/a: b}}": true} {
		assert.Equal(t, want, kind.Plan(fixture.Plain(2, spec), live).NewPods, spec)
	}
}
