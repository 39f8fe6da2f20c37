package job

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/pod"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// startPatience is how long a run may fail to start its first container. The
// kubelet tries a pull twice in it, and Kubernetes would go on for ever.
const startPatience = 30 * time.Second

// Observe returns the status of a run that has its Job.
func Observe(w workload.Workload, run *berthv1.Run, job *batchv1.Job, live workload.Live, now time.Time) *berthv1.RunStatus {
	pods := live.Pods(workload.LabelRun, run.GetId())
	// Newest first, so that the last failure is the one that is named.
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	status := &berthv1.RunStatus{
		Phase:         berthv1.PhasePending,
		ActivePods:    job.Status.Active,
		RunningPods:   pod.CountReady(pods),
		SucceededPods: job.Status.Succeeded,
		FailedPods:    job.Status.Failed,
		StartTime:     cmp.Or(run.GetStatus().GetStartTime(), firstStart(pods)),
	}
	problem := pod.Diagnose(pods, live, now)
	if problem == nil && job.Status.Active == 0 && job.Status.Succeeded == 0 {
		problem = pod.Uncreated(job, live)
	}

	switch end := Outcome(job); {
	case end != nil && end.Type == batchv1.JobComplete:
		finish(status, berthv1.PhaseSucceeded, end.LastTransitionTime.Time)
		problem = nil
	case end != nil:
		finish(status, berthv1.PhaseFailed, end.LastTransitionTime.Time)
		problem = failure(w, run, end, problem)
	case status.StartTime != nil && overdue(job):
		status.Phase = berthv1.PhaseRunning
		problem = &workload.Problem{Reason: berthv1.ReasonDeadlineExceeded, Message: "the run has passed its deadline, and its pods are being stopped"}
	case status.StartTime != nil:
		status.Phase = berthv1.PhaseRunning
	case problem != nil && problem.Fatal && unableSince(pods, now) >= startPatience:
		finish(status, berthv1.PhaseFailed, now)
	}
	if problem != nil {
		status.Reason, status.Message = problem.Reason, problem.Message
		status.ExitCode, status.LastLogLines = problem.ExitCode, problem.LogLines
	}
	return status
}

// Outcome returns the condition that ended the Job, or nil while it goes on.
func Outcome(job *batchv1.Job) *batchv1.JobCondition {
	for _, c := range job.Status.Conditions {
		if (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue {
			return &c
		}
	}
	return nil
}

func overdue(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobFailureTarget && c.Status == corev1.ConditionTrue && c.Reason == batchv1.JobReasonDeadlineExceeded
	})
}

func finish(status *berthv1.RunStatus, phase string, at time.Time) {
	status.Phase, status.Settled, status.FinishTime = phase, true, timestamppb.New(at)
	status.ActivePods, status.RunningPods = 0, 0
}

func failure(w workload.Workload, run *berthv1.Run, end *batchv1.JobCondition, problem *workload.Problem) *workload.Problem {
	if end.Reason == batchv1.JobReasonDeadlineExceeded {
		message := fmt.Sprintf("the run passed its deadline of %s", w.Spec().GetJob().GetDeadline())
		// Kubernetes has deleted the pods that could have told why.
		if last := run.GetStatus(); last.GetPhase() == berthv1.PhasePending && last.GetReason() != "" {
			message += "; before that: " + last.GetMessage()
		}
		return &workload.Problem{Reason: berthv1.ReasonDeadlineExceeded, Message: message}
	}
	return cmp.Or(problem, &workload.Problem{
		Reason:  berthv1.ReasonEvicted,
		Message: "its pods were removed before they finished, and it has no retries left",
	})
}

func firstStart(pods []*corev1.Pod) *timestamppb.Timestamp {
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

// unableSince returns how long a node has had a pod without starting it.
func unableSince(pods []*corev1.Pod, now time.Time) time.Duration {
	var longest time.Duration
	for _, p := range pods {
		if p.Status.Phase == corev1.PodPending && p.Status.StartTime != nil {
			longest = max(longest, now.Sub(p.Status.StartTime.Time))
		}
	}
	return longest
}
