package fit

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FromTemplate returns the pod that a template makes, with the requests that the API server will fill in.
func FromTemplate(namespace string, template *corev1.PodTemplateSpec) *Pod {
	template = template.DeepCopy()
	template.Namespace = namespace
	for _, containers := range [][]corev1.Container{template.Spec.InitContainers, template.Spec.Containers} {
		for i := range containers {
			r, requests := &containers[i].Resources, corev1.ResourceList{}
			maps.Copy(requests, r.Limits)
			maps.Copy(requests, r.Requests)
			r.Requests = requests
		}
	}
	return NewPod(&corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec})
}

// StaysWithNode reports whether a pod needs no other node when its own goes.
func StaysWithNode(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.Kind == "DaemonSet" || metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey)
}

// StandIn returns a copy that is on no node, to take a pod's room.
func (p *Pod) StandIn() *Pod {
	other := *p
	other.Spot = Spot{}
	return &other
}
