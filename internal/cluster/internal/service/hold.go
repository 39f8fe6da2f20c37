package service

import (
	"cmp"
	"strconv"
	"time"

	"knative.dev/serving/pkg/apis/autoscaling"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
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
	for _, m := range h.members {
		if m.revision != nil && !h.isServing(m) && !h.isHeld(m) {
			changes = append(changes, minScale(m.revision, strconv.Itoa(int(h.initialScale(m))), time.Time{}))
		}
	}
	// Those that serve need not be members any more.
	for _, r := range h.serving {
		own := r.Annotations[annotationMinReplicas]
		if h.w.Step() > 0 && r == h.own().revision && own == "0" {
			own = "1" // A guard has to have a pod to watch.
		}
		if workload.Int(own) > heldAt(r) {
			changes = append(changes, minScale(r, own, time.Time{}))
		} else if own != r.Annotations[autoscaling.MinScaleAnnotationKey] {
			var routed time.Time
			if c := h.service.Status.GetCondition(servingv1.ServiceConditionRoutesReady); c != nil {
				routed = c.LastTransitionTime.Inner.Time
			}
			window := cmp.Or(workload.Seconds(r.Annotations[autoscaling.WindowAnnotationKey]), defaultWindow)
			changes = append(changes, minScale(r, own, routed.Add(time.Duration(window)*time.Second)))
		}
	}
	return changes
}

// isHeld reports whether a revision will keep the initial scale that its share
// needs. Knative keeps a last pod for a window anyway.
func (h handover) isHeld(m member) bool {
	return m.percent == 0 || h.initialScale(m) <= max(1, heldAt(m.revision))
}

func heldAt(revision *servingv1.Revision) int32 {
	return workload.Int(revision.Annotations[autoscaling.MinScaleAnnotationKey])
}

func minScale(revision *servingv1.Revision, value string, notBefore time.Time) workload.Annotation {
	return workload.Annotation{Object: revision, Key: autoscaling.MinScaleAnnotationKey, Value: value, NotBefore: notBefore}
}
