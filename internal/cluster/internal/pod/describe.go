package pod

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Describe returns the API's view of a pod.
func Describe(pod *corev1.Pod, live workload.Live, now time.Time) *berthv1.Pod {
	described := &berthv1.Pod{
		Name:       pod.Name,
		Revision:   workload.RevisionOf(pod),
		Run:        pod.Labels[workload.LabelRun],
		Phase:      cmp.Or(strings.ToLower(string(pod.Status.Phase)), "unknown"),
		Ready:      Ready(pod),
		Node:       pod.Spec.NodeName,
		Cell:       cellOf(pod),
		Containers: Containers(pod),
		CreateTime: timestamppb.New(pod.CreationTimestamp.Time),
	}
	for _, status := range Statuses(pod) {
		described.Restarts += status.RestartCount
	}
	if pod.DeletionTimestamp != nil {
		described.Phase = "terminating"
	} else if problem := diagnose(pod, live, now); problem != nil {
		described.Reason, described.Message = problem.Reason, problem.Message
	}
	return described
}

// Ready reports whether the pod takes traffic.
func Ready(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && condition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// CountReady returns how many of the pods take traffic.
func CountReady(pods []*corev1.Pod) int32 {
	var ready int32
	for _, pod := range pods {
		if Ready(pod) {
			ready++
		}
	}
	return ready
}

// Tally words how far the pods of the newest template have come, for a rollout that is not done.
func Tally(current []*corev1.Pod, replicas int32) string {
	if ready := CountReady(current); ready < replicas || replicas == 0 {
		return fmt.Sprintf("%d of %d replicas are ready and up to date", min(ready, replicas), replicas)
	}
	return fmt.Sprintf("%d of %[1]d replicas are ready and up to date, and have yet to settle", replicas)
}

// Containers returns the names of all the pod's containers.
func Containers(pod *corev1.Pod) []string {
	var names []string
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, container.Name)
	}
	return names
}

// AnnotationMain names the main container of a pod in which it cannot be called Main.
const AnnotationMain = "berth.dev/main-container"

// MainName returns the name of the pod's main container.
func MainName(pod *corev1.Pod) string { return cmp.Or(pod.Annotations[AnnotationMain], Main) }

func containerOf(pod *corev1.Pod, name string) corev1.Container {
	return named(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), name)
}

func named(containers []corev1.Container, name string) corev1.Container {
	if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
		return containers[i]
	}
	return corev1.Container{}
}

// Statuses returns the statuses of all the pod's containers.
func Statuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}
