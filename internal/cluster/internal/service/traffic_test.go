package service_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"knative.dev/pkg/apis"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const canary = "{revision: 1, percent: 60}, {percent: 40, tag: canary}"

// split returns a revision that shares its requests with revision 1.
func split(number int32, traffic string) workload.Workload {
	w := fixture.Workload(number, "service: {traffic: ["+traffic+"]}")
	w.Revision.TrafficRevisions = []*berthv1.Revision{revision(1).Revision}
	return w
}

// servingACanary returns a cluster where revision 2 has taken its share.
func servingACanary() *knative {
	k := servingThree()
	k.apply(split(2, canary))
	k.run(2, fixture.Ready, fixture.Ready)
	k.report(2, corev1.ConditionTrue, "")
	k.apply(split(2, canary))
	k.route()
	return k
}

func TestACanaryGetsItsShareAndItsTagOnceItCanTakeThem(t *testing.T) {
	k, w := servingThree(), split(2, canary)
	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(w))
	assert.Equal(t, "2", k.initialScale(), "40% of 3 replicas")
	assert.Empty(t, k.service.Spec.Traffic[1].Tag)

	k = servingACanary()
	assert.Equal(t, map[int32]int64{1: 60, 2: 40}, k.apply(w))
	k.service.Status.Traffic[1].URL = apis.HTTP("canary-scorer.example")
	progress := k.observe(w)
	assert.True(t, progress.Done)
	assert.EqualValues(t, 5, progress.ReadyReplicas)
	assert.Equal(t, []*berthv1.TrafficStatus{{Revision: 1, Percent: 60}, {Revision: 2, Percent: 40, Tag: "canary", Url: "http://canary-scorer.example"}}, progress.Traffic)
	assert.NoError(t, knativesVerdict(t, w))
}

func TestATagWithoutAShareStillWaitsForItsRevision(t *testing.T) {
	k, w := servingThree(), split(2, "{revision: 1, percent: 100}, {tag: preview}")
	k.apply(w)
	k.route()
	assert.False(t, k.observe(w).Done)

	k.run(2, fixture.Ready)
	k.report(2, corev1.ConditionTrue, "")
	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(w))
	k.route()
	assert.True(t, k.observe(w).Done)
	assert.Equal(t, "preview", k.observe(w).Traffic[1].GetTag())
}

func TestAChangeOfTrafficAloneKeepsThePods(t *testing.T) {
	k, w := servingACanary(), split(3, "{revision: 1, percent: 10}, {percent: 90}")
	template := k.service.Spec.Template
	assert.True(t, kind.Plan(w, k.live()).NewPods)

	w.Revision.PodsRevision = 2
	assert.False(t, kind.Plan(w, k.live()).NewPods)
	assert.Equal(t, map[int32]int64{1: 10, 2: 90}, k.apply(w))
	assert.Equal(t, template, k.service.Spec.Template)
	k.route()
	assert.EqualValues(t, 3, k.observe(w).ServingRevision)
}

func TestRevisionsWithTheSamePodsShareOneOfKnatives(t *testing.T) {
	k, w := servingThree(), split(2, canary)
	w.Revision.PodsRevision = 1

	assert.Equal(t, map[int32]int64{1: 100}, k.apply(w))
	k.route()
	assert.True(t, k.observe(w).Done)
}

func TestAFailedUpdateLeavesASplitAsItIs(t *testing.T) {
	k := servingACanary()

	assert.Equal(t, map[int32]int64{1: 60, 2: 40, 3: 0}, k.apply(revision(3)))
	assert.Equal(t, "5", k.initialScale(), "it is to take the load of both")
	assert.Equal(t, "canary", k.service.Spec.Traffic[1].Tag)
}

func TestEarlierRevisionsThatHaveGoneAreMadeAgainInTurn(t *testing.T) {
	for name, lose := range map[string]func(*knative){
		"all, as after a stop": func(k *knative) { k.service = nil; clear(k.revisions) },
		"the earlier one":      func(k *knative) { delete(k.revisions, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			k, w := servingACanary(), split(2, canary)
			names := []string{k.revisions[1].Name, k.revisions[2].Name}
			lose(k)

			for _, name := range names {
				assert.Equal(t, map[int32]int64{1: 60, 2: 40}, k.apply(w))
				assert.Equal(t, name, k.service.Spec.Template.Name)
			}
		})
	}
}

func TestAGuardedUpdateTakesTheRequestsFromOneThatItReplacesBeforeItIsReady(t *testing.T) {
	guarded := func(number int32) workload.Workload {
		w := revision(number)
		w.Revision.Baseline = revision(1).Revision
		w.Revision.Rollout = &berthv1.RolloutStatus{Phase: berthv1.RolloutProgressing, Step: 1, Percent: 40, BaselineRevision: 1}
		return w.Staged()
	}
	k := servingThree()
	k.apply(guarded(2))
	k.run(2, fixture.Ready, fixture.Ready)
	k.report(2, corev1.ConditionTrue, "")
	assert.Equal(t, map[int32]int64{1: 60, 2: 40}, k.apply(guarded(2)))
	k.route()

	assert.Equal(t, map[int32]int64{1: 100}, k.apply(guarded(3)))
	k.route()
	assert.Equal(t, map[int32]int64{1: 100, 3: 0}, k.apply(guarded(3)))
}
