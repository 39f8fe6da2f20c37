package service

import (
	"fmt"
	"slices"
	"time"

	"knative.dev/pkg/apis"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/pod"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// Observe reads the handover. Knative's own Ready condition is not enough: it
// can be true while an older revision serves, and it stays unknown for minutes
// after a pod has shown what is wrong.
func (Kind) Observe(w workload.Workload, live workload.Live, now time.Time) workload.Progress {
	h := newHandover(w, revisionTemplate(w).Name, live)
	pods := h.pods(h.name)
	progress := workload.Progress{
		Step:     fmt.Sprintf("%d of %d new replicas are ready", pod.CountReady(pods), h.initialScale()),
		Replicas: h.initialScale(),
		Problem:  pod.Diagnose(pods, live, now),
	}
	if h.service == nil {
		return progress
	}
	if h.candidateReady() {
		progress.Step = "moving traffic to the new revision"
	}
	if h.serving != nil {
		progress.URL = h.service.Status.URL.String()
		progress.ServingRevision = workload.RevisionOf(h.serving)
		progress.ReadyReplicas = pod.CountReady(h.pods(h.serving.Name))
		// The autoscaler wants 0 until its first decision, and for a while before the last pod goes.
		progress.Replicas = max(desiredReplicas(h.serving), progress.ReadyReplicas)
		progress.Done = h.serving.Name == h.name && h.service.IsReady()
	}
	if progress.Problem == nil && !progress.Done {
		progress.Problem = h.knativeProblem()
	}
	if p := progress.Problem; p != nil && p.Reason == berthv1.ReasonProbeFailing && p.ExitCode == nil {
		// Knative's sidecar runs the readiness probe, and the kubelet's message
		// is about the sidecar's port, which would mislead.
		p.Message = unreadyMessage(w.Spec())
	}
	return progress
}

// knativeProblem returns the failures that no pod shows.
func (h handover) knativeProblem() *workload.Problem {
	if h.candidate != nil {
		switch c := h.candidate.Status.GetCondition(apis.ConditionReady); {
		case !c.IsFalse():
		case c.Reason == "FailedCreate":
			return pod.Refused(c.Message)
		case c.Reason == servingv1.ReasonContainerMissing:
			return &workload.Problem{Reason: berthv1.ReasonImagePull, Message: c.Message, Fatal: true}
		case c.Reason == servingv1.ReasonNotOwned:
			return &workload.Problem{Reason: berthv1.ReasonConflict, Message: c.Message, Fatal: true}
		}
	}
	if h.service.Status.ObservedGeneration != h.service.Generation {
		return nil
	}
	// These reasons only say that a revision is not ready, or that Knative will try again.
	c := h.service.Status.GetCondition(apis.ConditionReady)
	if c.IsFalse() && !slices.Contains([]string{"RevisionMissing", "RevisionFailed", "NewObservedGenFailure"}, c.Reason) {
		return &workload.Problem{Reason: berthv1.ReasonRejected, Message: fmt.Sprintf("Knative reports %s: %s", c.Reason, c.Message)}
	}
	return nil
}

func unreadyMessage(spec *berthv1.Spec) string {
	switch probes := spec.GetProbes(); {
	case probes.GetStartup() != nil:
		return "the container runs, but its startup or readiness probe fails"
	case probes.GetReadiness() != nil:
		return "the container runs, but its readiness probe fails"
	}
	return fmt.Sprintf("the container runs, but nothing listens on port %d (spec.service.port)", spec.GetService().GetPort())
}
