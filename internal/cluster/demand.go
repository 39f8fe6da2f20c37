package cluster

import (
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/service"
	"github.com/berth-ml/berth/internal/cluster/internal/spark"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Demand is what pods reserve on nodes.
type Demand struct{ Millicores, Memory, Milligpus int64 }

// What a container that names no amounts is counted as, and gets where there
// is a quota. Knative's sidecar is one, but for this very CPU.
const defaultMillicores, defaultMemory = 25, 32 << 20

// DemandOf returns the most that a revision's pods reserve at once, those that
// an update adds included. For a kind with runs it is that of one run.
func DemandOf(deployment *berthv1.Deployment, revision *berthv1.Revision) (demand Demand) {
	w := workload.Workload{Deployment: deployment, Revision: revision}
	add := func(of workload.Workload, pods int32) { demand.add(pod.Override(of, pod.Template(of)), pods) }
	switch spec := w.Spec(); {
	case spec.GetStateful() != nil:
		add(w, spec.GetStateful().GetReplicas())
	case spec.GetJob() != nil:
		add(w, max(spec.GetJob().GetNodes(), min(spec.GetJob().GetParallelism(), spec.GetJob().GetCompletions())))
	case spec.GetSpark() != nil:
		driver, executor := spark.Processes(w)
		add(driver, 1)
		add(executor, max(spec.GetSpark().GetExecutor().GetReplicas(), spec.GetSpark().GetDynamicAllocation().GetMaxExecutors()))
	case w.Recreates() && deployment.GetRuntime() == berthv1.RuntimeKubernetes:
		add(w, spec.GetService().GetMaxReplicas())
	case deployment.GetRuntime() == berthv1.RuntimeKubernetes:
		add(w, (spec.GetService().GetMaxReplicas()*5+3)/4)
	default:
		// The next revision starts beside this one, as large as it is.
		members := append(w.TrafficRevisions(), w)
		if !w.Recreates() {
			members = append(members, w)
		}
		for _, of := range members {
			demand.add(service.WithQueueProxy(of), of.Spec().GetService().GetMaxReplicas())
		}
	}
	return demand
}

func (d *Demand) add(template corev1.PodTemplateSpec, pods int32) {
	for _, containers := range [][]corev1.Container{template.Spec.InitContainers, template.Spec.Containers} {
		for i := range containers {
			// As the API server and the LimitRange fill them in.
			r := &containers[i].Resources
			r.Requests = merged(defaultRequests(), r.Limits, r.Requests)
		}
	}
	requests := podresource.PodRequests(&corev1.Pod{Spec: template.Spec}, podresource.PodResourcesOptions{})
	// The rules allow amounts whose product overflows, and a negative one would pass any quota.
	grow := func(total *int64, each float64) { *total = int64(min(float64(*total)+each*float64(pods), 1<<60)) }
	grow(&d.Millicores, math.Round(requests.Cpu().AsApproximateFloat64()*1000))
	grow(&d.Memory, requests.Memory().AsApproximateFloat64())
	grow(&d.Milligpus, math.Round((new(pod.GPUs(requests)).AsApproximateFloat64()+pod.AssignedGPUs(template))*1000))
}

func defaultRequests() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *apiresource.NewMilliQuantity(defaultMillicores, apiresource.DecimalSI),
		corev1.ResourceMemory: *apiresource.NewQuantity(defaultMemory, apiresource.BinarySI),
	}
}

// merged lets the later lists outrank the first, which it changes.
func merged(first corev1.ResourceList, later ...corev1.ResourceList) corev1.ResourceList {
	for _, list := range later {
		maps.Copy(first, list)
	}
	return first
}
