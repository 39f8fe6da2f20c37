package job

import (
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// A released Job is withdrawn in two steps. First each pod is fenced: held with a
// finalizer, and deleted on the condition that it has not changed. So it has either
// got a node and runs undisturbed, or can never get one, and stays in sight to show that.
// Then the Job is suspended, before its controller has replaced any. Suspending it
// first would kill a pod that was bound in the last moment, and so start it twice.

// Finalizer holds a pod while its Job is withdrawn.
const Finalizer = "berth.dev/withdrawal"

// Bound is the obstacle that a pod with a node is.
const Bound = "a pod of it has been given a node"

const (
	// A Job's generation counts the changes of spec.suspend. One that was resumed has had pods that left no trace.
	generationReleased, generationWithdrawn = 2, 3

	// maxHeld keeps a withdrawal within one pass.
	maxHeld = 100
	// beforeReplacement is half of the least that the controller waits before it replaces a pod.
	beforeReplacement = 5 * time.Second

	podEnded = "one of its pods has ended, and may have run"
)

// Obstacle says why a released Job's pods cannot be fenced, or "". They are all of its own.
func Obstacle(job *batchv1.Job, pods []*corev1.Pod) string {
	uncounted := ptr.Deref(job.Status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	switch why := mayHaveRun(job, pods); {
	case why != "":
		return why
	case job.Status.Failed > 0 || len(uncounted.Failed)+len(uncounted.Succeeded) > 0:
		return podEnded
	case job.Generation != generationReleased:
		return "its Job has been changed since its release, so an earlier pod may have run"
	case job.Status.StartTime == nil || !stopTime(job).IsZero():
		return "the cluster has yet to report on its Job"
	case len(pods) > maxHeld:
		return fmt.Sprintf("it has more than %d pods", maxHeld)
	}
	for _, p := range pods {
		// An eviction is not counted, so the age of the replacement is its only trace.
		if p.DeletionTimestamp != nil && !Held(p) || p.CreationTimestamp.Sub(job.Status.StartTime.Time) > beforeReplacement {
			return fmt.Sprintf("pod %s may not be the first in its place, so an earlier one may have run", p.Name)
		}
	}
	return ""
}

// Withdrawn reports whether a Job whose pods were fenced has started no container and can start
// none, or else what keeps that from ever being shown. The pods must have been read after the Job.
func Withdrawn(job *batchv1.Job, pods []*corev1.Pod) (done bool, obstacle string) {
	if why := mayHaveRun(job, pods); why != "" {
		return false, why
	}
	if job.Generation > generationWithdrawn || !AllFenced(pods) {
		return false, "its Job or its pods changed while they were being taken back"
	}
	stopped := stopTime(job)
	// Kubernetes soon fails a fenced pod, and with retries the controller then makes another, which is not held.
	replaceable := func(p *corev1.Pod) bool {
		return p.Status.Phase == corev1.PodFailed && ptr.Deref(job.Spec.BackoffLimit, 1) > 0 && stopped.Sub(p.DeletionTimestamp.Time) > beforeReplacement
	}
	if !stopped.IsZero() && slices.ContainsFunc(pods, replaceable) {
		return false, "its Job was suspended too late to rule out that a pod was replaced, and ran"
	}
	return !stopped.IsZero(), ""
}

// Held reports whether a pod has the Finalizer.
func Held(p *corev1.Pod) bool { return slices.Contains(p.Finalizers, Finalizer) }

// Fenced reports whether a held pod can never get a node.
func Fenced(p *corev1.Pod) bool {
	return Held(p) && p.DeletionTimestamp != nil && p.Spec.NodeName == ""
}

// AllFenced reports whether there are pods, and all are fenced.
func AllFenced(pods []*corev1.Pod) bool {
	return len(pods) > 0 && !slices.ContainsFunc(pods, func(p *corev1.Pod) bool { return !Fenced(p) })
}

// Unheld returns the finalizers that a held pod is to be left with. A fenced one
// also loses the controller's, which would count it as a failure of the run.
func Unheld(p *corev1.Pod) []string {
	return slices.DeleteFunc(slices.Clone(p.Finalizers), func(name string) bool {
		return name == Finalizer || name == batchv1.JobTrackingFinalizer && Fenced(p)
	})
}

// mayHaveRun wants every place taken by a pod that has no node. The controller makes no other until one has failed.
func mayHaveRun(job *batchv1.Job, pods []*corev1.Pod) string {
	switch {
	case slices.ContainsFunc(pods, func(p *corev1.Pod) bool { return p.Spec.NodeName != "" }):
		return Bound
	case job.Status.Succeeded > 0 || slices.ContainsFunc(pods, disrupted):
		return podEnded
	case slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Reason == batchv1.JobReasonDeadlineExceeded }):
		return "it has passed its deadline"
	case len(pods) != int(min(*job.Spec.Parallelism, *job.Spec.Completions)):
		return "the cluster does not have just the pods that it starts with, so one could run unseen"
	}
	return ""
}

// stopTime returns when the controller said that it makes no more pods, or zero.
// It says either only once it has seen every pod that it has asked for.
func stopTime(job *batchv1.Job) time.Time {
	for _, kind := range []batchv1.JobConditionType{batchv1.JobSuspended, batchv1.JobFailed} {
		for _, c := range job.Status.Conditions {
			if c.Type == kind && c.Status == corev1.ConditionTrue {
				return c.LastTransitionTime.Time
			}
		}
	}
	return time.Time{}
}
