package service

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"knative.dev/pkg/apis"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Observe reads the handover. Knative's own Ready condition is not enough: it
// can be true while an older revision serves, and it stays unknown for minutes
// after a pod has shown what is wrong.
func (Kind) Observe(w workload.Workload, live workload.Live, now time.Time) workload.Progress {
	h := newHandover(w, live)
	own := h.own()
	ownPods := h.pods(own.template.Name)
	progress := workload.Progress{
		Step:     fmt.Sprintf("%d of %d new replicas are ready", pod.CountReady(ownPods), h.initialScale(own)),
		Replicas: h.initialScale(own),
		Digests:  digests(own.revision, ownPods),
	}
	for _, m := range h.judged() {
		progress.Problem = cmp.Or(progress.Problem, pod.Diagnose(h.pods(m.template.Name), live, now))
	}
	if h.makingRoom() {
		return workload.Progress{Step: "waiting for the old replicas to stop", Replicas: progress.Replicas}
	}
	if h.service == nil {
		return progress
	}
	if h.membersReady() {
		progress.Step = "moving traffic to the new revision"
	}
	if len(h.serving) > 0 {
		h.observeTraffic(&progress)
	}
	if w.Step() > 0 {
		// Knative goes on calling a revision ready whose pods have all stopped being so.
		if progress.Watched = ownPods; progress.Done && pod.CountReady(ownPods) == 0 {
			progress.Done, progress.Step = false, "no new replica is ready"
		}
	}
	if progress.Problem == nil && !progress.Done {
		progress.Problem = h.knativeProblem()
	}
	if p := progress.Problem; p != nil && p.Reason == berthv1.ReasonProbeFailing && p.ExitCode == nil {
		// Knative's sidecar runs the readiness probe, and the kubelet's message
		// is about the sidecar's port, which would mislead.
		p.Message = unreadyMessage(w)
	}
	return progress
}

// judged returns the members whose problems count, the spec's own first. Those of
// a guard's baseline do not, as they may be just what the update is to cure.
func (h handover) judged() []member {
	if h.w.Step() > 0 {
		return []member{h.own()}
	}
	return append([]member{h.own()}, h.members[:len(h.members)-1]...)
}

func (h handover) observeTraffic(progress *workload.Progress) {
	progress.URL = h.service.Status.URL.String()
	progress.Done = sameShares(h.service.Status.Traffic, h.wanted) && h.service.Spec.Template.Name == h.own().template.Name && h.service.IsReady()
	// Pods have the number of the revision that they were made for, and a later one may have kept them.
	progress.ServingRevision = h.w.Deployment.GetStatus().GetServingRevision()
	for _, revision := range h.serving {
		progress.ServingRevision = max(progress.ServingRevision, workload.RevisionOf(revision))
		progress.ReadyReplicas += pod.CountReady(h.pods(revision.Name))
	}
	if progress.Done {
		progress.ServingRevision = h.w.Revision.GetNumber()
	}
	// The autoscaler wants 0 until its first decision, and for a while before the last pod goes.
	progress.Replicas = max(h.desiredReplicas(), progress.ReadyReplicas)

	for _, t := range h.service.Status.Traffic {
		share := &berthv1.TrafficStatus{Percent: int32(ptr.Deref(t.Percent, 0)), Tag: t.Tag, Url: t.URL.String()}
		if revision := workload.Find[*servingv1.Revision](h.live, t.RevisionName); revision != nil {
			share.Revision = workload.RevisionOf(revision)
		}
		if share.Percent > 0 || share.Tag != "" {
			progress.Traffic = append(progress.Traffic, share)
		}
	}
}

// digests also takes Knative's word, which holds for a revision that has no pods.
func digests(revision *servingv1.Revision, pods []*corev1.Pod) map[string]string {
	found := pod.Digests(pods)
	if revision != nil {
		for _, status := range slices.Concat(revision.Status.InitContainerStatuses, revision.Status.ContainerStatuses) {
			if _, digest, resolved := strings.Cut(status.ImageDigest, "@"); resolved {
				found[status.Name] = digest
			}
		}
	}
	return found
}

// knativeProblem returns the failures that no pod shows.
func (h handover) knativeProblem() *workload.Problem {
	for _, m := range h.judged() {
		if m.revision == nil {
			continue
		}
		switch c := m.revision.Status.GetCondition(apis.ConditionReady); {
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

func unreadyMessage(w workload.Workload) string {
	switch probes := w.Spec().GetProbes(); {
	case probes.GetStartup() != nil:
		return "the container runs, but its startup or readiness probe fails"
	case probes.GetReadiness() != nil:
		return "the container runs, but its readiness probe fails"
	}
	return pod.NotListening(w)
}
