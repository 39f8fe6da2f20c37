// Package job runs a deployment's runs as Kubernetes Jobs.
package job

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/pod"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// ForRun returns the workload with a run's own arguments, variables and secrets.
func ForRun(w workload.Workload, run *berthv1.Run) workload.Workload {
	w.Run, w.Revision = run.GetId(), proto.CloneOf(w.Revision)
	w.Revision.Secrets = run.GetSecrets()
	w.Spec().Env = labels.Merge(w.Spec().GetEnv(), run.GetEnv())
	if len(run.GetArgs()) > 0 {
		w.Spec().Args = run.GetArgs()
	}
	return w
}

// Name returns the name of a run's Job. As it is the same on every try, the
// API server itself refuses a second Job for the run. It leaves room for the
// completion index in a pod's host name of 63 characters.
func Name(w workload.Workload, run *berthv1.Run) string {
	return fmt.Sprintf("%.48s-%.8s", w.Deployment.GetName(), workload.Hash([]string{w.Deployment.GetUid(), run.GetId()}))
}

// Render returns the run's Job, suspended. It has no TTL: were the cluster to
// remove it while Berth is away, the outcome would be lost.
func Render(w workload.Workload, run *berthv1.Run) *batchv1.Job {
	spec := w.Spec().GetJob()
	template := pod.Template(w)
	template.Labels[workload.LabelRun] = run.GetId()
	// An injected proxy never exits, so the pod would never finish.
	template.Labels["sidecar.istio.io/inject"] = "false"
	// A retry is then a new pod, and the failed one keeps its logs.
	template.Spec.RestartPolicy = corev1.RestartPolicyNever

	job := &batchv1.Job{
		ObjectMeta: w.Meta(Name(w, run)),
		Spec: batchv1.JobSpec{
			Suspend:      new(true),
			Completions:  new(spec.GetCompletions()),
			Parallelism:  new(spec.GetParallelism()),
			BackoffLimit: new(spec.GetRetries()),
			Template:     template,
		},
	}
	job.Labels[workload.LabelRun] = run.GetId()
	if spec.GetCompletions() > 1 {
		// Gives each pod JOB_COMPLETION_INDEX, to choose its share of the work by.
		job.Spec.CompletionMode = new(batchv1.IndexedCompletion)
	}
	if spec.GetDeadline() != "" {
		job.Spec.ActiveDeadlineSeconds = new(int64(workload.Seconds(spec.GetDeadline())))
	}
	return job
}
