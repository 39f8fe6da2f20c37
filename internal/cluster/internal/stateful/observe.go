package stateful

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// probation is how long a rollout waits after a container has ended. One with
// no probe is ready as it starts again, and a busy node may take longer than
// pod.MinReadySeconds to say that it has ended once more.
const probation = 15 * time.Second

// Observe reports the revision as done when every pod is of its template and
// has been ready for a moment.
func (Kind) Observe(w workload.Workload, live workload.Live, now time.Time) workload.Progress {
	wanted := statefulSet(w, live)
	replicas := *wanted.Spec.Replicas
	all, current := workload.All[*corev1.Pod](live), live.Pods(pod.LabelTemplate, templateHash(wanted))
	progress := workload.Progress{
		Step:          pod.Tally(current, replicas-partition(w)),
		Problem:       pod.Diagnose(current, live, now),
		URL:           url(w),
		Replicas:      replicas,
		ReadyReplicas: pod.CountReady(all),
		Digests:       pod.Digests(current),
	}
	set := liveSet(w, live)
	if set == nil {
		return progress
	}
	if progress.Problem == nil && len(all) < int(replicas) && set.Status.ObservedGeneration == set.Generation {
		progress.Problem = pod.Uncreated(set, live)
	}
	progress.Done = templateHash(set) == templateHash(wanted) && set.Status.ObservedGeneration == set.Generation
	if w.Step() > 0 {
		// The old pods are not judged, as their trouble may be just what the update is to cure.
		progress.Watched, progress.Done = current, progress.Done && pod.CountReady(current) >= w.Step()
	} else {
		progress.Done = progress.Done && set.Status.AvailableReplicas == replicas && len(all) == int(replicas) && pod.CountReady(current) == replicas &&
			(w.WasReady() || w.Deployment.GetStatus().GetSettled() || !endedSince(current, now.Add(-probation)))
	}
	switch {
	case progress.Done:
		progress.ServingRevision = w.Revision.GetNumber()
	case progress.ReadyReplicas > 0:
		progress.ServingRevision = w.Deployment.GetStatus().GetServingRevision()
	}
	return progress
}

func endedSince(pods []*corev1.Pod, since time.Time) bool {
	return slices.ContainsFunc(pods, func(p *corev1.Pod) bool {
		return slices.ContainsFunc(p.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
			last := status.LastTerminationState.Terminated
			return last != nil && last.FinishedAt.After(since)
		})
	})
}

func url(w workload.Workload) string {
	ports := w.Spec().GetStateful().GetPorts()
	if len(ports) == 0 {
		return ""
	}
	scheme := ports[0].GetProtocol()
	if slices.Contains([]string{"http", "https", "grpc"}, ports[0].GetName()) {
		scheme = ports[0].GetName()
	}
	// Without the cluster's domain, which the API does not tell and pods search anyway.
	return fmt.Sprintf("%s://%s.%s.svc:%d", scheme, w.Deployment.GetName(), w.Namespace(), ports[0].GetPort())
}
