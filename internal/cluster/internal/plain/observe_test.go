package plain_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func TestObserve(t *testing.T) {
	w := fixture.Plain(2, "{service: {}, image: new}")
	w.Deployment.Status.ServingRevision = 1
	before, current := render(fixture.Plain(1, "service: {}")), render(w)
	with := func(d *appsv1.Deployment, wanted, all, updated, available int32) *appsv1.Deployment {
		d = d.DeepCopy()
		d.Spec.Replicas, d.Status = &wanted, appsv1.DeploymentStatus{Replicas: all, UpdatedReplicas: updated, AvailableReplicas: available}
		return d
	}
	old, ready := fixture.Pod("old", before.Spec.Template, fixture.Ready), fixture.Pod("new", current.Spec.Template, fixture.Ready)
	unseen, overQuota := with(current, 1, 1, 1, 1), with(current, 1, 1, 0, 1)
	unseen.Generation++
	overQuota.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: "exceeded quota"}}

	type outcome struct {
		done    bool
		serving int32
		reason  string
	}
	for name, test := range map[string]struct {
		outcome string
		live    workload.Live
		want    outcome
	}{
		"not created yet":       {live: nil},
		"not applied yet":       {live: workload.Live{with(before, 1, 1, 1, 1), old}, want: outcome{serving: 1}},
		"by an outdated status": {live: workload.Live{unseen, old}, want: outcome{serving: 1}},
		"with an old pod left":  {live: workload.Live{with(current, 1, 2, 1, 2), old, ready}, want: outcome{serving: 1}},
		"done":                  {live: workload.Live{with(current, 1, 1, 1, 1), ready}, want: outcome{done: true, serving: 2}},
		"over quota":            {live: workload.Live{overQuota, old}, want: outcome{serving: 1, reason: "quota"}},
		"short of the load":     {live: workload.Live{with(current, 3, 3, 3, 1), ready}, want: outcome{serving: 1}},
		"growing, once ready":   {berthv1.PhaseReady, workload.Live{with(current, 3, 3, 3, 1), ready}, outcome{done: true, serving: 2}},
		"a failed update leaves the previous revision serving": {
			live: workload.Live{with(current, 1, 2, 1, 1), old, fixture.Pod("new", current.Spec.Template, fixture.Waits("ErrImagePull", ""))},
			want: outcome{serving: 1, reason: "image_pull"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w.Revision.Outcome = test.outcome
			p := kind.Observe(w, test.live, fixture.Now)
			assert.Equal(t, test.want, outcome{p.Done, p.ServingRevision, cmp.Or(p.Problem, &workload.Problem{}).Reason})
			assert.Equal(t, test.want.serving != 0, p.URL == "http://scorer.demo-staging.example.com")
		})
	}
}

func TestAClosedPortIsNamed(t *testing.T) {
	w := fixture.Plain(1, "service: {}")
	deaf := fixture.Pod("a", render(w).Spec.Template, fixture.Runs)

	progress := kind.Observe(w, workload.Live{render(w), deaf, fixture.Warning(deaf, "Unhealthy", "Readiness probe failed: refused")}, fixture.Now)
	assert.Equal(t, &workload.Problem{Reason: "probe_failing", Message: "the container runs, but nothing listens on port 8080 (spec.service.port)"}, progress.Problem)
}
