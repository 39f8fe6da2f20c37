package spark

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
)

// reserve has the scheduler bind the driver only when its least executors fit too.
// Otherwise two drivers could each take the room that the other's executors need.
func reserve(driver, executor *corev1.PodTemplateSpec, spec *berthv1.Spark) {
	pods := spec.GetExecutor().GetReplicas()
	if dynamic := spec.GetDynamicAllocation(); dynamic != nil {
		pods = max(dynamic.GetMinExecutors(), 1)
	}
	if pods == 0 {
		return
	}
	sizes := func(containers []corev1.Container) (bare []corev1.Container) {
		for _, c := range containers {
			bare = append(bare, corev1.Container{Name: c.Name, Resources: c.Resources, RestartPolicy: c.RestartPolicy})
		}
		return bare
	}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: executor.Labels}, Spec: corev1.PodSpec{
		InitContainers: sizes(executor.Spec.InitContainers), Containers: sizes(executor.Spec.Containers), Resources: executor.Spec.Resources,
		NodeSelector: executor.Spec.NodeSelector, Tolerations: executor.Spec.Tolerations,
		Affinity: executor.Spec.Affinity, TopologySpreadConstraints: executor.Spec.TopologySpreadConstraints,
	}}
	if share, asked := executor.Annotations[capacityv1.AnnotationGPUShare]; asked {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, capacityv1.AnnotationGPUShare, share)
	}
	text, _ := json.Marshal(capacityv1.Reservation{Pods: int(pods), Template: template}) // These types cannot fail.
	metav1.SetMetaDataAnnotation(&driver.ObjectMeta, capacityv1.AnnotationReserve, string(text))
}
