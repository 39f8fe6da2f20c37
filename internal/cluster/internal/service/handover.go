package service

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"knative.dev/serving/pkg/apis/autoscaling"
	"knative.dev/serving/pkg/apis/serving"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A handover moves traffic from the Knative revisions that serve to those that
// the spec wants. All of its state is read from the cluster, so any server can
// carry it on.
type handover struct {
	w    workload.Workload
	live workload.Live
	// members are the revisions that the spec wants. Its own is the last.
	members []member
	wanted  []servingv1.TrafficTarget

	// service is nil until it exists.
	service *servingv1.Service
	// serving are the revisions that get requests now.
	serving []*servingv1.Revision
}

// A member is a Knative revision that the spec wants.
type member struct {
	spec     *berthv1.Service
	template servingv1.RevisionTemplateSpec
	percent  int32
	// revision is nil until it exists.
	revision *servingv1.Revision
}

func newHandover(w workload.Workload, live workload.Live) handover {
	h := handover{w: w, live: live, service: workload.Find[*servingv1.Service](live, w.Deployment.GetName())}
	names := map[int32]string{}
	for _, of := range append(w.TrafficRevisions(), w) {
		template := revisionTemplate(of)
		names[of.Revision.GetNumber()], names[0] = template.Name, template.Name
		// Two of Berth's revisions may have the same pods.
		h.members = slices.DeleteFunc(h.members, func(m member) bool { return m.template.Name == template.Name })
		h.members = append(h.members, member{spec: of.Spec().GetService(), template: template, revision: workload.Find[*servingv1.Revision](live, template.Name)})
	}

	shares := w.Spec().GetService().GetTraffic()
	if len(shares) == 0 {
		shares = []*berthv1.TrafficTarget{{Percent: 100}}
	}
	for _, share := range shares {
		h.wanted = append(h.wanted, target(names[share.GetRevision()], int64(share.GetPercent()), share.GetTag()))
		h.members[slices.IndexFunc(h.members, func(m member) bool { return m.template.Name == names[share.GetRevision()] })].percent += share.GetPercent()
	}
	h.wanted = h.withMembers(h.wanted)

	for _, t := range h.routed() {
		if revision := workload.Find[*servingv1.Revision](live, t.RevisionName); *t.Percent > 0 && revision != nil && !slices.Contains(h.serving, revision) {
			h.serving = append(h.serving, revision)
		}
	}
	return h
}

func (h handover) own() member { return h.members[len(h.members)-1] }

// next returns the member whose template the service should have. Knative makes
// a revision only from that, so earlier ones that have gone are made again in turn.
func (h handover) next() member {
	for _, m := range h.members {
		if m.revision == nil {
			return m
		}
	}
	return h.own()
}

// makingRoom reports whether a recreate rollout still waits for the old pods to go.
func (h handover) makingRoom() bool {
	switch {
	case !h.w.Recreates() || h.w.WasReady():
		return false
	case h.service != nil:
		return h.service.Spec.Template.Name != h.own().template.Name
	}
	return len(workload.All[*corev1.Pod](h.live)) > 0 || len(workload.All[*servingv1.Revision](h.live)) > 0
}

// initialScale lets a new revision start as large as its share of the load
// needs. Once applied it stays, because a revision is immutable.
func (h handover) initialScale(m member) int32 {
	switch {
	case h.service != nil && h.service.Spec.Template.Name == m.template.Name:
		return workload.Int(h.service.Spec.Template.Annotations[autoscaling.InitialScaleAnnotationKey])
	case m.revision != nil:
		return workload.Int(m.revision.Annotations[autoscaling.InitialScaleAnnotationKey])
	}
	return min(max(m.spec.GetInitialReplicas(), (h.desiredReplicas()*m.percent+99)/100), m.spec.GetMaxReplicas())
}

// traffic stays where it is until every member can take its share.
func (h handover) traffic() []servingv1.TrafficTarget {
	routed := h.routed()
	gone := slices.ContainsFunc(routed, func(t servingv1.TrafficTarget) bool {
		return workload.Find[*servingv1.Revision](h.live, t.RevisionName) == nil
	})
	if len(routed) == 0 || gone || sameShares(h.service.Spec.Traffic, h.wanted) || h.membersReady() {
		return h.wanted
	}
	// A guarded update may replace one that was under way, whose pods nobody watches any more.
	// Its own revision is named only afterwards: Knative ignores a route until every target is ready.
	if baseline := h.members[0]; h.w.Step() > 0 && !h.isServing(h.own()) && h.isServing(baseline) && len(h.serving) > 1 {
		return []servingv1.TrafficTarget{target(baseline.template.Name, 100, "")}
	}
	return h.withMembers(routed)
}

// withMembers adds those that are missing at 0%, as Knative ignores the minimum
// scale of a revision that is not routed.
func (h handover) withMembers(traffic []servingv1.TrafficTarget) []servingv1.TrafficTarget {
	for _, m := range h.members {
		if !routes(traffic, m.template.Name) {
			traffic = append(traffic, target(m.template.Name, 0, ""))
		}
	}
	return traffic
}

// routed returns the shares and tags that are in effect.
func (h handover) routed() (traffic []servingv1.TrafficTarget) {
	if h.service == nil {
		return nil
	}
	for _, t := range h.service.Status.Traffic {
		if percent := ptr.Deref(t.Percent, 0); percent > 0 || t.Tag != "" {
			traffic = append(traffic, target(t.RevisionName, percent, t.Tag))
		}
	}
	return traffic
}

func (h handover) membersReady() bool {
	return !slices.ContainsFunc(h.members, func(m member) bool { return !h.isServing(m) && !h.isReady(m) })
}

func (h handover) isServing(m member) bool { return slices.Contains(h.serving, m.revision) }

func (h handover) isReady(m member) bool {
	if m.revision == nil || !m.revision.IsReady() || !h.isHeld(m) {
		return false
	}
	// Under the HPA, Knative calls a revision ready when its pods exist and one is ready.
	// The autoscaler may also have let some go: those that are held come back, and others do not.
	pods := h.pods(m.template.Name)
	return pod.CountReady(pods) >= min(h.initialScale(m), max(int32(len(pods)), desiredReplicas(m.revision), heldAt(m.revision)))
}

// abandoned returns earlier candidates that never became ready. Knative would
// keep their pods until the progress deadline, and with them the GPUs that the
// mended revision needs.
func (h handover) abandoned() (revisions []workload.Object) {
	if h.service == nil || h.service.Status.LatestCreatedRevisionName != h.own().template.Name {
		return nil // Knative would create its newest revision again.
	}
	for _, r := range workload.All[*servingv1.Revision](h.live) {
		if !r.IsReady() && r.Name != h.service.Status.LatestReadyRevisionName && !routes(h.withMembers(h.routed()), r.Name) && !takes(h.service.Spec.Traffic, r.Name) {
			revisions = append(revisions, r)
		}
	}
	return revisions
}

func (h handover) pods(revision string) []*corev1.Pod {
	return h.live.Pods(serving.RevisionLabelKey, revision)
}

// desiredReplicas returns what the load has made of the revisions that serve.
func (h handover) desiredReplicas() (total int32) {
	for _, revision := range h.serving {
		total += desiredReplicas(revision)
	}
	return total
}

func desiredReplicas(revision *servingv1.Revision) int32 {
	desired := ptr.Deref(revision.Status.DesiredReplicas, 0)
	if desired == 0 && revision.Annotations[autoscaling.ClassAnnotationKey] == autoscaling.HPA {
		// An HPA says 0 until it has metrics.
		return ptr.Deref(revision.Status.ActualReplicas, 0)
	}
	return desired
}
