package policy

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// CheckSharing keeps a pod that has no share off the nodes with shared GPUs, where its image could see them all.
func CheckSharing(w workload.Workload, environment *berthv1.Environment, merged corev1.PodSpec) (v workload.Violations) {
	shares := slices.ContainsFunc(slices.Collect(maps.Values(environment.GetGpuTypes())), (*berthv1.GpuType).GetShared)
	tolerates := func(spec corev1.PodSpec) bool {
		return schedulinghelper.TolerationsTolerateTaint(klog.Background(), spec.Tolerations, &pod.SharingTaint, false)
	}
	if shares && !pod.Shares(w) && tolerates(merged) {
		field := pod.FieldOverrides
		if tolerates(pod.Template(w).Spec) {
			field = "spec.scheduling.tolerations"
		}
		v.Add(field, "must not tolerate %s, whose nodes are for pods of a shared gpu_type", pod.SharingTaint.Key)
	}
	return v
}
