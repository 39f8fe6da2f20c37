package stateful_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func member(ordinal int, set *appsv1.StatefulSet, steps ...fixture.Step) *corev1.Pod {
	p := fixture.Pod(fmt.Sprint("scorer-", ordinal), set.Spec.Template, steps...)
	for _, claim := range set.Spec.VolumeClaimTemplates {
		p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: claim.Name})
	}
	return p
}

func withVolume(revision int32, size string) workload.Workload {
	return fixture.Workload(revision, "{stateful: {replicas: 2}, volumes: [{name: data, mount_path: /data, size: "+size+"}]}")
}

func TestABadImageIsClearedAwayByTheGoodOne(t *testing.T) {
	w := fixture.Workload(3, "{stateful: {replicas: 3}, image: good}")
	old, bad, good := render(fixture.Workload(1, "stateful: {}")), render(fixture.Workload(2, "{stateful: {}, image: bad}")), render(w)
	stuck := member(2, bad, fixture.Waits("ErrImagePull", ""))
	evicted := func(set *appsv1.StatefulSet) []workload.Object {
		return kind.Plan(w, workload.Live{set, member(0, old, fixture.Ready), member(1, good, fixture.Runs), stuck}).Evict
	}

	assert.Empty(t, evicted(bad), "it would come back with the bad image")
	good.Generation = 1
	assert.Empty(t, evicted(good), "the controller has yet to see the good one")
	good.Status.ObservedGeneration = 1
	assert.Equal(t, []workload.Object{stuck}, evicted(good))
}

func TestOnlyAChangeOfVolumesReplacesTheSet(t *testing.T) {
	set := render(withVolume(1, "1Gi"))
	for name, test := range map[string]struct {
		next     workload.Workload
		replaced bool
	}{
		"respelt": {withVolume(2, "1024Mi"), false},
		"moved":   {fixture.Workload(2, "{stateful: {}, volumes: [{name: data, mount_path: /moved, size: 1Gi}]}"), false},
		"grown":   {withVolume(2, "2Gi"), true},
		"removed": {fixture.Workload(2, "stateful: {}"), true},
	} {
		assert.Equal(t, test.replaced, len(kind.Plan(test.next, workload.Live{set}).Replace) > 0, name)
	}
}

func TestPodsGetANewVolumeOneAtATimeFromTheBottom(t *testing.T) {
	w := withVolume(2, "1Gi")
	old, set := render(fixture.Workload(1, "stateful: {replicas: 2}")), render(w)
	first, second := member(0, old, fixture.Ready), member(1, old, fixture.Ready)
	evicted := func(pods ...workload.Object) []workload.Object { return kind.Plan(w, append(pods, set)).Evict }

	assert.Equal(t, []workload.Object{first}, evicted(second, first))
	assert.Empty(t, evicted(member(0, old, fixture.Ready, fixture.Deleted), second))
	assert.Empty(t, evicted(second))
	assert.Empty(t, evicted(member(0, set, fixture.Runs), second))
	assert.Equal(t, []workload.Object{second}, evicted(member(0, set, fixture.Ready), second))
	assert.Empty(t, evicted(member(0, set, fixture.Ready), member(1, set, fixture.Ready)))
}

func TestBoundClaimsGrowWithTheirVolume(t *testing.T) {
	claim := func(name, size string, phase corev1.PersistentVolumeClaimPhase) workload.Object {
		c := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.PersistentVolumeClaimStatus{Phase: phase}}
		c.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
		return c
	}
	plan := kind.Plan(withVolume(2, "2Gi"), workload.Live{
		claim("data-scorer-0", "1Gi", corev1.ClaimBound),
		claim("data-scorer-1", "1Gi", corev1.ClaimPending),
		claim("data-scorer-2", "2Gi", corev1.ClaimBound),
		claim("data-scorer-3", "3Gi", corev1.ClaimBound),
		claim("removed-scorer-0", "1Gi", corev1.ClaimBound),
	})

	assert.Equal(t, map[string]resource.Quantity{"data-scorer-0": workload.Bytes("2Gi")}, plan.Grow)
}

func TestRecreateStartsNoPodUntilTheOldOnesAreGone(t *testing.T) {
	w := fixture.Workload(2, "{stateful: {replicas: 2}, image: new, rollout: {strategy: recreate}}")
	old, set := render(fixture.Workload(1, "stateful: {replicas: 2}")), render(w)
	replicas := func(w workload.Workload, live ...workload.Object) int { return int(*render(w, live...).Spec.Replicas) }

	assert.Equal(t, 0, replicas(w, old, member(0, old, fixture.Ready), member(1, old, fixture.Ready)))
	assert.Equal(t, 0, replicas(w, set, member(0, old, fixture.Deleted)), "a pod on its way out still has its GPU")
	assert.Equal(t, 2, replicas(w, set))
	assert.Equal(t, 2, replicas(w, set, member(0, set, fixture.Runs)))
	assert.Equal(t, 3, replicas(fixture.Workload(2, "{stateful: {replicas: 3}, rollout: {strategy: recreate}}"), old, member(0, old, fixture.Ready)), "scaling stops nothing")
}
