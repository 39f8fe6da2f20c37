package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// An Object is a typed Kubernetes object.
type Object interface {
	metav1.Object
	runtime.Object
}

// Live is what a cluster has for one deployment, sorted by name: the objects
// that match its selector, and the warning events about them. The objects are
// shared with a cache and must not be changed.
type Live []Object

// All returns the live objects of one type.
func All[T Object](live Live) []T {
	var found []T
	for _, object := range live {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// Find returns the live object of that type and name, or nil.
func Find[T Object](live Live, name string) T {
	for _, object := range All[T](live) {
		if object.GetName() == name {
			return object
		}
	}
	var none T
	return none
}

// Pods returns the pods with that label, except those on their way out.
func (l Live) Pods(label, value string) []*corev1.Pod {
	return slices.DeleteFunc(All[*corev1.Pod](l), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || pod.Labels[label] != value
	})
}

// Warnings returns the events about an object that have that reason, newest first.
func (l Live) Warnings(about metav1.Object, reason string) []*corev1.Event {
	events := slices.DeleteFunc(All[*corev1.Event](l), func(event *corev1.Event) bool {
		return event.InvolvedObject.UID != about.GetUID() || event.Reason != reason
	})
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return b.LastTimestamp.Compare(a.LastTimestamp.Time) })
	return events
}
