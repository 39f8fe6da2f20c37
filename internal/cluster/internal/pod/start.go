package pod

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// startPatience is how long a run may fail to start its first container. The
// kubelet tries a pull twice in it, and Kubernetes would go on for ever.
const startPatience = 30 * time.Second

// FirstStart returns when the first of the pods' main containers started, or nil.
func FirstStart(pods []*corev1.Pod) *timestamppb.Timestamp {
	var starts []time.Time
	for _, p := range pods {
		for _, status := range p.Status.ContainerStatuses {
			if running := status.State.Running; running != nil {
				starts = append(starts, running.StartedAt.Time)
			} else if exit := status.State.Terminated; exit != nil && exit.StartedAt.Unix() > 0 {
				starts = append(starts, exit.StartedAt.Time)
			}
		}
	}
	if len(starts) == 0 {
		return nil
	}
	return timestamppb.New(slices.MinFunc(starts, time.Time.Compare))
}

// CannotStart reports whether a node has had one of the pods for long enough,
// and waiting is not expected to start it.
func CannotStart(pods []*corev1.Pod, live workload.Live, now time.Time) bool {
	return slices.ContainsFunc(pods, func(p *corev1.Pod) bool {
		if p.Status.Phase != corev1.PodPending || p.Status.StartTime == nil {
			return false
		}
		since := p.Status.StartTime.Time
		if initialized := condition(p, corev1.PodInitialized); initialized.LastTransitionTime.After(since) {
			since = initialized.LastTransitionTime.Time
		}
		problem := diagnose(p, live, now)
		return problem != nil && problem.Fatal && now.Sub(since) >= startPatience
	})
}
