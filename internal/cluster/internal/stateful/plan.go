package stateful

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Plan renders the objects, and does by hand the updates that the StatefulSet
// controller will not do.
func (Kind) Plan(w workload.Workload, live workload.Live) workload.Plan {
	if w.Step() > 0 && liveSet(w, live) == nil {
		w = w.Baseline() // A new set gives every pod its template, whatever the partition.
	}
	wanted := statefulSet(w, live)
	outdated := func(p *corev1.Pod) bool { return p.Labels[pod.LabelTemplate] != templateHash(wanted) }
	if w.Recreates() && slices.ContainsFunc(workload.All[*corev1.Pod](live), outdated) {
		wanted.Spec.Replicas = new(int32(0))
	}
	plan := workload.Plan{Apply: append(services(w), wanted), Grow: outgrown(wanted, live)}
	set := liveSet(w, live)
	if set == nil {
		return plan
	}
	switch plan.NewPods = templateHash(set) != templateHash(wanted); {
	case !slices.EqualFunc(set.Spec.VolumeClaimTemplates, wanted.Spec.VolumeClaimTemplates, sameClaim):
		// Claim templates are immutable. The new set adopts the pods and claims.
		plan.Replace = []workload.Object{set}
	case !plan.NewPods && set.Status.ObservedGeneration == set.Generation:
		// Only now is a deleted pod sure to come back with the new template.
		plan.Evict = append(stuck(wanted, live, partition(w)), superseded(set, live, partition(w))...)
	}
	return plan
}

// stuck returns outdated pods that the controller would never replace.
func stuck(set *appsv1.StatefulSet, live workload.Live, partition int32) []workload.Object {
	pods := workload.All[*corev1.Pod](live)
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(ordinal(a), ordinal(b)) })

	var evict []workload.Object
	// An outdated pod that is not ready serves nobody, and the controller may
	// wait for it before it goes on, even when the new template is its cure.
	for _, p := range pods {
		if p.Labels[pod.LabelTemplate] != templateHash(set) && p.DeletionTimestamp == nil && !pod.Ready(p) && ordinal(p) >= partition {
			evict = append(evict, p)
		}
	}
	if len(evict) > 0 {
		return evict
	}
	// The controller tries to add a new volume to running pods in place, is
	// refused, and gets no further than the lowest such ordinal. So these go
	// from the bottom up, each when all before it are back.
	for i, p := range pods {
		if ordinal(p) != int32(i) || !pod.Ready(p) {
			break
		}
		if lacksVolume(p, set) {
			return []workload.Object{p}
		}
	}
	return nil
}

// superseded returns a pod that a guarded update left below the partition of the
// next. It comes back as the baseline has it. They go one at a time, as in an update.
func superseded(set *appsv1.StatefulSet, live workload.Live, partition int32) []workload.Object {
	pods := workload.All[*corev1.Pod](live)
	othersReady := func(p *corev1.Pod) bool {
		return len(pods) >= int(*set.Spec.Replicas) && !slices.ContainsFunc(pods, func(other *corev1.Pod) bool {
			return other.DeletionTimestamp != nil || other != p && !pod.Ready(other)
		})
	}
	for _, p := range pods {
		made := p.Labels[appsv1.StatefulSetRevisionLabel]
		if ordinal(p) < partition && made != set.Status.CurrentRevision && made != set.Status.UpdateRevision && othersReady(p) {
			return []workload.Object{p}
		}
	}
	return nil
}

func lacksVolume(p *corev1.Pod, set *appsv1.StatefulSet) bool {
	return slices.ContainsFunc(set.Spec.VolumeClaimTemplates, func(claim corev1.PersistentVolumeClaim) bool {
		return !slices.ContainsFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
	})
}

// outgrown returns the claims that are smaller than their template, which
// Kubernetes only reads when it creates one.
func outgrown(set *appsv1.StatefulSet, live workload.Live) map[string]resource.Quantity {
	grow := map[string]resource.Quantity{}
	for _, template := range set.Spec.VolumeClaimTemplates {
		size := *template.Spec.Resources.Requests.Storage()
		for _, claim := range workload.All[*corev1.PersistentVolumeClaim](live) {
			fromTemplate := claim.Name[:max(0, strings.LastIndex(claim.Name, "-"))] == template.Name+"-"+set.Name
			if fromTemplate && claim.Status.Phase == corev1.ClaimBound && claim.Spec.Resources.Requests.Storage().Cmp(size) < 0 {
				grow[claim.Name] = size
			}
		}
	}
	return grow
}

func sameClaim(a, b corev1.PersistentVolumeClaim) bool {
	return a.Name == b.Name &&
		equality.Semantic.DeepEqual(a.Spec.Resources, b.Spec.Resources) &&
		equality.Semantic.DeepEqual(a.Spec.StorageClassName, b.Spec.StorageClassName)
}

func templateHash(set *appsv1.StatefulSet) string { return set.Spec.Template.Labels[pod.LabelTemplate] }

func ordinal(p *corev1.Pod) int32 { return workload.Int(p.Name[strings.LastIndex(p.Name, "-")+1:]) }
