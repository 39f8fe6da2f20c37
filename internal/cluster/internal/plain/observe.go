package plain

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Observe reports the revision as done when its pods are all there are, and enough of them are ready.
func (Kind) Observe(w workload.Workload, live workload.Live, now time.Time) workload.Progress {
	hash, have := templateHash(deployment(w, live)), liveDeployment(w, live)
	current, least := live.Pods(pod.LabelTemplate, hash), w.Spec().GetService().GetMinReplicas()
	progress := workload.Progress{
		Problem:       pod.Diagnose(current, live, now),
		Replicas:      least,
		ReadyReplicas: pod.CountReady(workload.All[*corev1.Pod](live)),
		Digests:       pod.Digests(current),
	}
	if have != nil {
		progress.Replicas = max(least, ptr.Deref(have.Spec.Replicas, 0))
		progress.Done = templateHash(have) == hash && rolledOut(have, needed(w, progress.Replicas))
		if progress.Problem == nil {
			progress.Problem = uncreated(have)
		}
	}
	progress.Step = pod.Tally(current, progress.Replicas)
	switch {
	case progress.Done:
		progress.ServingRevision = w.Revision.GetNumber()
	case progress.ReadyReplicas > 0:
		progress.ServingRevision = w.Deployment.GetStatus().GetServingRevision()
	}
	if progress.ServingRevision != 0 {
		progress.URL = "http://" + host(w)
	}
	if p := progress.Problem; p != nil && p.Reason == berthv1.ReasonProbeFailing && p.ExitCode == nil && w.Spec().GetProbes() == nil {
		p.Message = pod.NotListening(w)
	}
	return progress
}

// needed keeps a service that the autoscaler is growing from counting as degraded.
func needed(w workload.Workload, replicas int32) int32 {
	if w.WasReady() {
		return w.Spec().GetService().GetMinReplicas()
	}
	return replicas
}

func rolledOut(d *appsv1.Deployment, needed int32) bool {
	return d.Status.ObservedGeneration == d.Generation && d.Status.UpdatedReplicas == d.Status.Replicas && d.Status.AvailableReplicas >= needed
}

func uncreated(d *appsv1.Deployment) *workload.Problem {
	for _, c := range d.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
			return pod.Refused(c.Message)
		}
	}
	return nil
}
