package job

import (
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const (
	// rendezvousPort is torchrun's default.
	rendezvousPort = "29500"
	// maxEvictions bounds the retries that Kubernetes makes while Berth is not there to count.
	maxEvictions = 100
)

// distribute makes a Job's pods the nodes of one training.
func distribute(job *batchv1.Job, w workload.Workload) {
	nodes := w.Spec().GetJob().GetNodes()
	job.Spec.Completions, job.Spec.Parallelism, job.Spec.CompletionMode = &nodes, &nodes, new(batchv1.IndexedCompletion)
	// When a node is evicted its peers crash, and Kubernetes would count that. So Berth counts: see setbacks.
	job.Spec.BackoffLimit, job.Spec.MaxFailedIndexes = nil, new(int32(0))
	job.Spec.BackoffLimitPerIndex = new(w.Spec().GetJob().GetRetries() + maxEvictions)

	if w.Revision.GetScheduler() == capacityv1.SchedulerName {
		job.Spec.Template.Labels[capacityv1.LabelPodGroup] = job.Name
		job.Spec.Template.Labels[capacityv1.LabelMinAvailable] = strconv.Itoa(int(nodes))
	}

	pod := &job.Spec.Template.Spec
	pod.Subdomain = job.Name
	// The spec's own variables outrank these.
	own := pod.Containers[0].Env
	pod.Containers[0].Env = append(slices.DeleteFunc(rendezvous(job.Name, w), func(v corev1.EnvVar) bool {
		return slices.ContainsFunc(own, func(o corev1.EnvVar) bool { return o.Name == v.Name })
	}), own...)
}

// rendezvous returns torchrun's options, which it reads as PET_ variables, and
// those that torch.distributed reads in a process that was started without it.
func rendezvous(name string, w workload.Workload) []corev1.EnvVar {
	rank := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{
		APIVersion: "v1", FieldPath: fmt.Sprintf("metadata.annotations['%s']", batchv1.JobCompletionIndexAnnotation),
	}}
	nodes, master := strconv.Itoa(int(w.Spec().GetJob().GetNodes())), name+"-0."+name
	return []corev1.EnvVar{
		{Name: "PET_NNODES", Value: nodes},
		{Name: "PET_NODE_RANK", ValueFrom: rank},
		{Name: "PET_NPROC_PER_NODE", Value: strconv.Itoa(int(max(w.Spec().GetResources().GetGpu(), 1)))},
		{Name: "PET_MASTER_ADDR", Value: master},
		{Name: "PET_MASTER_PORT", Value: rendezvousPort},
		{Name: "WORLD_SIZE", Value: nodes},
		{Name: "RANK", ValueFrom: rank},
		{Name: "NODE_RANK", ValueFrom: rank},
		{Name: "MASTER_ADDR", Value: master},
		{Name: "MASTER_PORT", Value: rendezvousPort},
	}
}

// Companions returns the headless Service by which a training's nodes find each other.
func (Kind) Companions(w workload.Workload) []workload.Object {
	if w.Spec().GetJob().GetNodes() == 0 {
		return nil
	}
	service := &corev1.Service{ObjectMeta: meta(w)}
	service.Spec = corev1.ServiceSpec{
		Selector: map[string]string{batchv1.JobNameLabel: service.Name}, ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true,
	}
	return []workload.Object{service}
}

// setbacks returns the most times that one node has failed, and how often any
// was evicted. Kubernetes keeps a node's failed pod until it has put both
// counts on the next, so neither is lost while Berth is away.
func setbacks(w workload.Workload, live workload.Live) (failures, evictions int32) {
	evicted := map[string]int32{}
	for _, p := range workload.All[*corev1.Pod](live) {
		if p.Labels[workload.LabelRun] != w.Run {
			continue
		}
		failed := workload.Int(p.Annotations[batchv1.JobIndexFailureCountAnnotation])
		ignored := workload.Int(p.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation])
		if disrupted(p) {
			ignored++
		} else if p.Status.Phase == corev1.PodFailed {
			failed++
		}
		node := p.Annotations[batchv1.JobCompletionIndexAnnotation]
		failures, evicted[node] = max(failures, failed), max(evicted[node], ignored)
	}
	for _, n := range evicted {
		evictions += n
	}
	return failures, evictions
}

func disrupted(p *corev1.Pod) bool {
	return slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue
	})
}
