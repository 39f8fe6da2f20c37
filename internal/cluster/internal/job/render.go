// Package job runs a deployment's runs as Kubernetes Jobs.
package job

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Kind is the kind "job".
type Kind struct{}

// Check refuses nothing, as every cluster has Jobs.
func (Kind) Check(workload.Workload, *berthv1.Capabilities) workload.Violations { return nil }

// Render returns the run's Job. It has no TTL: were the cluster to remove it
// while Berth is away, the outcome would be lost.
func (Kind) Render(w workload.Workload) workload.Object {
	spec := w.Spec().GetJob()
	job := &batchv1.Job{
		ObjectMeta: meta(w),
		Spec: batchv1.JobSpec{
			Suspend:      new(true),
			Completions:  new(spec.GetCompletions()),
			Parallelism:  new(spec.GetParallelism()),
			BackoffLimit: new(spec.GetRetries()),
			// A drain or a preemption is not the run's fault.
			PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
				Action:          batchv1.PodFailurePolicyActionIgnore,
				OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}},
			}}},
			Template: pod.Template(w),
		},
	}
	if spec.GetCompletions() > 1 {
		// Gives each pod JOB_COMPLETION_INDEX, to choose its share of the work by.
		job.Spec.CompletionMode = new(batchv1.IndexedCompletion)
	}
	if spec.GetDeadline() != "" {
		job.Spec.ActiveDeadlineSeconds = new(int64(workload.Seconds(spec.GetDeadline())))
	}
	if spec.GetNodes() > 0 {
		distribute(job, w)
	}
	job.Spec.Template = pod.Override(w, job.Spec.Template)
	// A retry is then a new pod, and the failed one keeps its logs.
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return job
}

// Suspended reports whether the Job has yet to be released.
func (Kind) Suspended(object workload.Object) bool {
	return ptr.Deref(object.(*batchv1.Job).Spec.Suspend, false)
}

// meta leaves room for the completion index in a pod's host name of 63 characters.
func meta(w workload.Workload) metav1.ObjectMeta { return w.RunMeta(57) }
