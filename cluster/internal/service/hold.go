package service

import (
	"cmp"
	"strconv"
	"time"

	"knative.dev/serving/pkg/apis/autoscaling"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	"github.com/berth-ml/berth/cluster/internal/workload"
)

const (
	// annotationMinReplicas keeps the spec's minimum while Knative's is raised.
	annotationMinReplicas = "berth.dev/min-replicas"
	// defaultWindow is Knative's.
	defaultWindow = 60
)

// holds keeps a new revision at its initial scale through the handover. Knative
// drops that scale the moment it is reached, since the revision has no requests
// yet, and all of the traffic would then arrive at one pod.
//
// So the minimum is raised on the Revision, whose scaling may change although
// its template may not. It falls again once the autoscaler has seen a whole
// window of the real load.
func (h handover) holds() (changes []workload.Annotation) {
	if h.candidate != nil && h.candidate != h.serving && !h.isHeld() {
		changes = append(changes, minScale(h.candidate, strconv.Itoa(int(h.initialScale())), time.Time{}))
	}
	if h.serving == nil {
		return changes
	}
	// That of the serving revision, which need not be the newest.
	if own := h.serving.Annotations[annotationMinReplicas]; own != h.serving.Annotations[autoscaling.MinScaleAnnotationKey] {
		var routed time.Time
		if c := h.service.Status.GetCondition(servingv1.ServiceConditionRoutesReady); c != nil {
			routed = c.LastTransitionTime.Inner.Time
		}
		window := cmp.Or(workload.Seconds(h.serving.Annotations[autoscaling.WindowAnnotationKey]), defaultWindow)
		changes = append(changes, minScale(h.serving, own, routed.Add(time.Duration(window)*time.Second)))
	}
	return changes
}

// isHeld reports whether the candidate will keep its initial scale. Knative
// keeps a last pod for a window anyway.
func (h handover) isHeld() bool {
	return h.initialScale() <= max(1, workload.Int(h.candidate.Annotations[autoscaling.MinScaleAnnotationKey]))
}

func minScale(revision *servingv1.Revision, value string, notBefore time.Time) workload.Annotation {
	return workload.Annotation{Object: revision, Key: autoscaling.MinScaleAnnotationKey, Value: value, NotBefore: notBefore}
}
