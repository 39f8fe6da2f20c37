package pod

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// VisibleDevices is the variable by which NVIDIA's runtime picks the GPUs of a container.
const VisibleDevices = "NVIDIA_VISIBLE_DEVICES"

// SharingTaint keeps pods off the nodes whose GPUs the scheduler assigns.
var SharingTaint = corev1.Taint{Key: capacityv1.LabelGPUSharing, Value: "true", Effect: corev1.TaintEffectNoSchedule}

// Shares reports whether the scheduler, and not the kubelet, gives a pod its GPUs.
func Shares(w workload.Workload) bool { return w.Revision.GetGpuType().GetShared() }

// AssignedGPUs is how many GPUs a pod asks the scheduler for.
func AssignedGPUs(template corev1.PodTemplateSpec) float64 {
	gpus, _ := strconv.ParseFloat(template.Annotations[capacityv1.AnnotationGPUShare], 64) // Only askScheduler writes it.
	return gpus
}

func askScheduler(template *corev1.PodTemplateSpec, w workload.Workload) {
	if !Shares(w) {
		return
	}
	r := w.Spec().GetResources()
	gpus := float64(r.GetGpu()) + math.Round(r.GetGpuShare()*1000)/1000
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, capacityv1.AnnotationGPUShare, strconv.FormatFloat(gpus, 'f', -1, 64))
	template.Spec.NodeSelector = labels.Merge(template.Spec.NodeSelector, labels.Set{capacityv1.LabelGPUSharing: "true"})
	template.Spec.Tolerations = append(template.Spec.Tolerations, corev1.Toleration{Key: SharingTaint.Key, Operator: corev1.TolerationOpExists})
}

// showDevices comes after the overrides, so that no container is left with the "all" that CUDA's images have.
func showDevices(template corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	from := func(annotation string) *corev1.EnvVarSource {
		return &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: fmt.Sprintf("metadata.annotations['%s']", annotation)}}
	}
	template = *template.DeepCopy()
	for _, containers := range [][]corev1.Container{template.Spec.InitContainers, template.Spec.Containers} {
		for i := range containers {
			added := []corev1.EnvVar{{Name: VisibleDevices, Value: "void"}}
			if containers[i].Name == Main {
				added = []corev1.EnvVar{
					{Name: VisibleDevices, ValueFrom: from(capacityv1.AnnotationGPUDevices)},
					{Name: "BERTH_GPU_SHARE", ValueFrom: from(capacityv1.AnnotationGPUShare)},
				}
			}
			containers[i].Env = append(containers[i].Env, added...)
		}
	}
	return template
}

// picksDevices says how a pod would get round the scheduler's choice of its GPUs.
func picksDevices(template corev1.PodTemplateSpec) (container, problem string) {
	for _, c := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		for _, v := range c.Env {
			if v.Name == VisibleDevices || v.Name == "BERTH_GPU_SHARE" {
				return c.Name, fmt.Sprintf("container %q must not have the variable %s, which Berth sets with a shared gpu_type", c.Name, v.Name)
			}
		}
		if gpus := GPUs(c.Resources.Limits); !gpus.IsZero() {
			return c.Name, fmt.Sprintf("container %q must not ask the kubelet for devices, as the gpu_type is shared", c.Name)
		}
	}
	return "", ""
}

// fieldOf returns the path of a container in the spec.
func fieldOf(w workload.Workload, container string) string {
	for field, containers := range map[string][]*berthv1.Container{"init_containers": w.Spec().GetInitContainers(), "sidecars": w.Spec().GetSidecars()} {
		if i := slices.IndexFunc(containers, func(c *berthv1.Container) bool { return c.GetName() == container }); i >= 0 {
			return fmt.Sprintf("spec.%s[%d]", field, i)
		}
	}
	return "spec"
}
