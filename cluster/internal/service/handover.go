package service

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"knative.dev/serving/pkg/apis/autoscaling"
	"knative.dev/serving/pkg/apis/serving"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	"github.com/berth-ml/berth/cluster/internal/pod"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// A handover moves traffic from the Knative revision that serves to the
// candidate. All of its state is read from the cluster, so any server can
// carry it on.
type handover struct {
	w    workload.Workload
	live workload.Live
	name string // of the candidate

	// Each is nil until it exists.
	service            *servingv1.Service
	serving, candidate *servingv1.Revision
}

func newHandover(w workload.Workload, candidate string, live workload.Live) handover {
	h := handover{
		w: w, live: live, name: candidate,
		service:   workload.Find[*servingv1.Service](live, w.Deployment.GetName()),
		candidate: workload.Find[*servingv1.Revision](live, candidate),
	}
	if h.service != nil {
		h.serving = workload.Find[*servingv1.Revision](live, receiver(h.service.Status.Traffic))
	}
	return h
}

// initialScale lets the candidate start as large as the load has made the
// serving revision. Once applied it stays, because a revision is immutable.
func (h handover) initialScale() int32 {
	if h.service != nil && h.service.Spec.Template.Name == h.name {
		return workload.Int(h.service.Spec.Template.Annotations[autoscaling.InitialScaleAnnotationKey])
	}
	spec := h.w.Spec().GetService()
	return min(max(spec.GetInitialReplicas(), desiredReplicas(h.serving)), spec.GetMaxReplicas())
}

func (h handover) traffic() []servingv1.TrafficTarget {
	if h.serving == nil || h.serving.Name == h.name || receiver(h.service.Spec.Traffic) == h.name || h.candidateReady() {
		return []servingv1.TrafficTarget{target(h.name, 100)}
	}
	// Knative ignores the minimum scale of a revision that is not routed.
	return []servingv1.TrafficTarget{target(h.serving.Name, 100), target(h.name, 0)}
}

func (h handover) candidateReady() bool {
	if h.candidate == nil || !h.candidate.IsReady() || !h.isHeld() {
		return false
	}
	// Under the HPA, Knative calls a revision ready when its pods exist and one
	// is ready. The autoscaler may also have let some go before they were held.
	pods := h.pods(h.name)
	return pod.CountReady(pods) >= min(h.initialScale(), max(int32(len(pods)), desiredReplicas(h.candidate)))
}

// abandoned returns earlier candidates that never became ready. Knative would
// keep their pods until the progress deadline, and with them the GPUs that the
// mended revision needs.
func (h handover) abandoned() (revisions []workload.Object) {
	if h.service == nil || h.service.Status.LatestCreatedRevisionName != h.name {
		return nil // Knative would create its newest revision again.
	}
	inUse := []string{h.name, h.service.Status.LatestReadyRevisionName, receiver(h.service.Status.Traffic), receiver(h.service.Spec.Traffic)}
	for _, revision := range workload.All[*servingv1.Revision](h.live) {
		if !revision.IsReady() && !slices.Contains(inUse, revision.Name) {
			revisions = append(revisions, revision)
		}
	}
	return revisions
}

func (h handover) pods(revision string) []*corev1.Pod {
	return h.live.Pods(serving.RevisionLabelKey, revision)
}

func desiredReplicas(revision *servingv1.Revision) int32 {
	if revision == nil {
		return 0
	}
	desired := ptr.Deref(revision.Status.DesiredReplicas, 0)
	if desired == 0 && revision.Annotations[autoscaling.ClassAnnotationKey] == autoscaling.HPA {
		// An HPA says 0 until it has metrics.
		return ptr.Deref(revision.Status.ActualReplicas, 0)
	}
	return desired
}

// receiver returns the revision that gets all the traffic, or "".
func receiver(traffic []servingv1.TrafficTarget) string {
	for _, t := range traffic {
		if ptr.Deref(t.Percent, 0) == 100 {
			return t.RevisionName
		}
	}
	return ""
}

func target(revision string, percent int64) servingv1.TrafficTarget {
	return servingv1.TrafficTarget{RevisionName: revision, Percent: &percent, LatestRevision: new(false)}
}
