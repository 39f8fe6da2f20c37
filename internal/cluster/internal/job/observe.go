package job

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Observe returns the status of a run that has its Job.
func (Kind) Observe(w workload.Workload, last *berthv1.RunStatus, object workload.Object, live workload.Live, now time.Time) *berthv1.RunStatus {
	job, pods := object.(*batchv1.Job), slices.DeleteFunc(live.Pods(workload.LabelRun, w.Run), disrupted)
	// Newest first, so that the last failure is the one that is named.
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	status := &berthv1.RunStatus{
		Phase:         berthv1.PhasePending,
		ActivePods:    job.Status.Active,
		RunningPods:   pod.CountReady(pods),
		SucceededPods: job.Status.Succeeded,
		FailedPods:    job.Status.Failed,
		StartTime:     cmp.Or(last.GetStartTime(), pod.FirstStart(pods)),
	}
	leaving := slices.DeleteFunc(live.Pods(workload.LabelRun, w.Run), func(p *corev1.Pod) bool { return !disrupted(p) })
	problem := pod.Diagnose(pods, live, now)
	if problem == nil {
		problem = pod.Displaced(leaving, live)
	}
	if problem == nil && job.Status.Active == 0 && job.Status.Succeeded == 0 {
		problem = pod.Uncreated(job, live)
	}
	var failures int32
	if w.Spec().GetJob().GetNodes() > 0 {
		failures, status.EvictedPods = setbacks(w, live)
		status.EvictedPods = max(status.EvictedPods, last.GetEvictedPods())
	}

	switch end := outcome(job); {
	case end != nil && end.Type == batchv1.JobComplete:
		workload.Finish(status, berthv1.PhaseSucceeded, end.LastTransitionTime.Time)
		problem = nil
	case end != nil && end.Reason == batchv1.JobReasonDeadlineExceeded:
		workload.Finish(status, berthv1.PhaseFailed, end.LastTransitionTime.Time)
		problem = w.Overdue(last)
	case end != nil:
		workload.Finish(status, berthv1.PhaseFailed, end.LastTransitionTime.Time)
		problem = cmp.Or(problem, deleted)
	case status.StartTime != nil && overdue(job):
		status.Phase = berthv1.PhaseRunning
		problem = &workload.Problem{Reason: berthv1.ReasonDeadlineExceeded, Message: "the run has passed its deadline, and its pods are being stopped"}
	case failures > w.Spec().GetJob().GetRetries()+status.GetEvictedPods():
		workload.Finish(status, berthv1.PhaseFailed, now)
		problem, status.FailedPods = cmp.Or(problem, deleted), max(status.GetFailedPods(), failures)
	case status.StartTime != nil:
		status.Phase = berthv1.PhaseRunning
	case pod.CannotStart(pods, live, now):
		workload.Finish(status, berthv1.PhaseFailed, now)
	}
	return workload.Explain(status, problem)
}

// deleted is what is left when no pod shows a cause. An eviction would have cost no retry.
var deleted = &workload.Problem{Reason: berthv1.ReasonEvicted, Message: "its pods were removed before they finished, and it has no retries left"}

// Finished reports whether the Job has ended by itself.
func (Kind) Finished(object workload.Object) bool { return outcome(object.(*batchv1.Job)) != nil }

// outcome returns the condition that ended the Job, or nil while it goes on.
func outcome(job *batchv1.Job) *batchv1.JobCondition {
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
