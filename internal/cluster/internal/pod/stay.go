package pod

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"knative.dev/serving/pkg/apis/serving"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
)

// BoundAt returns when a pod got its node or its cell, or zero if it has had none.
func BoundAt(p *corev1.Pod) time.Time {
	if p.Spec.NodeName == "" {
		return time.Time{}
	}
	// The node of the cells takes every pod at once, also while no machine is to be had.
	if p.Spec.NodeSelector[capacityv1.LabelCells] != "" {
		return ptr.Deref(p.Status.StartTime, metav1.Time{}).Time
	}
	for _, c := range p.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionTrue && !c.LastTransitionTime.IsZero() {
			return c.LastTransitionTime.Time
		}
	}
	return p.CreationTimestamp.Time // It named its node itself.
}

// EndedAt returns when a pod stopped holding its part of its node, or zero if it has not.
func EndedAt(p *corev1.Pod) time.Time {
	if p.Status.Phase != corev1.PodSucceeded && p.Status.Phase != corev1.PodFailed {
		return time.Time{}
	}
	times, told := []time.Time{BoundAt(p)}, len(p.Status.ContainerStatuses) > 0
	for i, c := range slices.Concat(p.Status.ContainerStatuses, p.Status.InitContainerStatuses) {
		if end := c.State.Terminated; end != nil && end.FinishedAt.Unix() > 0 {
			times = append(times, end.FinishedAt.Time)
		} else if i < len(p.Status.ContainerStatuses) {
			told = false
		}
	}
	// The containers of a pod that was refused, or whose node was lost, tell no end.
	if !told {
		for _, c := range p.Status.Conditions {
			times = append(times, c.LastTransitionTime.Time)
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// machineLabel matches the keys that Berth, Kubernetes, Knative, Istio and Spark add. Many have a value for each run or pod.
var machineLabel = regexp.MustCompile(`^(([^/]*\.)?(berth\.dev|knative\.dev|kubernetes\.io|k8s\.io|x-k8s\.io|istio\.io)/.*|` +
	`job-name|controller-uid|controller-revision-hash|pod-template-hash|spark-(app-name|app-selector|exec-.*|version))$`)

// OwnLabels returns the labels of a pod that its user has chosen.
func OwnLabels(p *corev1.Pod) map[string]string {
	own := maps.Clone(p.Labels)
	maps.DeleteFunc(own, func(key, value string) bool {
		// Knative names the revision in "app", unless the user has taken that.
		return machineLabel.MatchString(key) && !strings.HasPrefix(key, "app.kubernetes.io/") || key == "app" && value != "" && value == p.Labels[serving.RevisionLabelKey]
	})
	return own
}
