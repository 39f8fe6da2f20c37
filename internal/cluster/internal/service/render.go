// Package service runs a deployment as a Knative Service.
package service

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"knative.dev/networking/pkg/apis/networking"
	"knative.dev/serving/pkg/apis/autoscaling"
	"knative.dev/serving/pkg/apis/serving"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Kind is the kind "service".
type Kind struct{}

var portNames = map[string]string{"http": "http1", "grpc": "h2c"}

// Render returns the Knative Service as it is once the handover is over.
func (Kind) Render(w workload.Workload, live workload.Live) []workload.Object {
	h := newHandover(w, live)
	return []workload.Object{h.render(h.own(), h.wanted)}
}

// Plan renders the Knative Service as far as the handover has got.
func (Kind) Plan(w workload.Workload, live workload.Live) workload.Plan {
	h := newHandover(w, live)
	plan := workload.Plan{NewPods: h.service != nil && h.own().revision == nil}
	// Knative keeps a revision until the next is ready, so only deleting the whole service frees its GPUs.
	if !h.makingRoom() {
		plan.Apply, plan.Inherit = []workload.Object{h.render(h.next(), h.traffic())}, keepTemplate
		plan.Annotate, plan.Evict = h.holds(), h.abandoned()
	}
	return plan
}

func (h handover) render(m member, traffic []servingv1.TrafficTarget) *servingv1.Service {
	service := &servingv1.Service{ObjectMeta: h.w.Meta(h.w.Deployment.GetName())}
	service.Spec.Template, service.Spec.Traffic = *m.template.DeepCopy(), traffic
	service.Spec.Template.Annotations[autoscaling.InitialScaleAnnotationKey] = strconv.Itoa(int(h.initialScale(m)))
	if h.w.Spec().GetService().GetVisibility() == "cluster_local" {
		service.Labels[networking.VisibilityLabelKey] = serving.VisibilityClusterLocal
	}
	return service
}

// keepTemplate lets traffic move. An apply replaces the containers as a whole,
// Knative fills in its defaults only under a new name, and it would then refuse
// their absence as a change to an immutable revision.
func keepTemplate(object, live workload.Object) {
	wanted, ok := object.(*servingv1.Service)
	if have, _ := live.(*servingv1.Service); ok && wanted.Spec.Template.Name == have.Spec.Template.Name {
		have.Spec.Template.DeepCopyInto(&wanted.Spec.Template)
	}
}

// revisionTemplate renders all but the initial scale, which depends on the cluster.
func revisionTemplate(w workload.Workload) servingv1.RevisionTemplateSpec {
	spec := w.Spec().GetService()
	merged := pod.Override(w, PodTemplate(w))
	template := servingv1.RevisionTemplateSpec{ObjectMeta: merged.ObjectMeta, Spec: servingv1.RevisionSpec{PodSpec: merged.Spec}}
	if timeout := spec.GetRequestTimeout(); timeout != "" {
		template.Spec.TimeoutSeconds = new(int64(workload.Seconds(timeout)))
	}
	if spec.ConcurrencyLimit != nil {
		template.Spec.ContainerConcurrency = new(int64(spec.GetConcurrencyLimit()))
	}
	// The handover depends on these, so no override may take them away.
	template.Annotations = labels.Merge(template.Annotations, scaling(w.Spec()))
	// Knative refuses new content under an old name. With the hash, neither a
	// deployment of the same name nor a Berth that renders otherwise meets that.
	name := fmt.Sprintf("%s-%d-%.5s", w.Deployment.GetName(), workload.RevisionOf(&template), workload.Hash(template))
	template.Name = strings.TrimSuffix(name[:min(len(name), validation.DNS1035LabelMaxLength)], "-")
	return template
}

// PodTemplate returns the pod that pod_overrides patch.
func PodTemplate(w workload.Workload) corev1.PodTemplateSpec {
	spec, template := w.Spec().GetService(), pod.Template(w)
	main := &template.Spec.Containers[0]
	main.Ports = []corev1.ContainerPort{{Name: portNames[spec.GetProtocol()], ContainerPort: spec.GetPort()}}
	template.Annotations = labels.Merge(template.Annotations, queueProxy(main.Resources.Requests, int64(spec.GetQueueProxyPercent())))
	template.Annotations[serving.ProgressDeadlineAnnotationKey] = w.Spec().GetProgressDeadline()

	// Knative knows sidecars only as further containers.
	inits := len(w.Spec().GetInitContainers())
	for _, sidecar := range template.Spec.InitContainers[inits:] {
		sidecar.RestartPolicy = nil
		template.Spec.Containers = append(template.Spec.Containers, sidecar)
	}
	template.Spec.InitContainers = append([]corev1.Container(nil), template.Spec.InitContainers[:inits]...)
	return template
}

// WithQueueProxy returns the pod as Knative runs it, as far as its resources go.
func WithQueueProxy(w workload.Workload) corev1.PodTemplateSpec {
	template, requests := pod.Override(w, PodTemplate(w)), corev1.ResourceList{}
	for name, key := range map[corev1.ResourceName]string{
		corev1.ResourceCPU: serving.QueueSidecarCPUResourceRequestAnnotationKey, corev1.ResourceMemory: serving.QueueSidecarMemoryResourceRequestAnnotationKey,
	} {
		if amount, err := resource.ParseQuantity(template.Annotations[key]); err == nil && amount.Sign() > 0 {
			requests[name] = amount
		}
	}
	template.Spec.Containers = append(template.Spec.Containers, corev1.Container{Resources: corev1.ResourceRequirements{Requests: requests}})
	return template
}

// queueProxy works out the amounts, as Knative's annotation for a percentage is deprecated.
func queueProxy(main corev1.ResourceList, percent int64) map[string]string {
	if percent == 0 {
		return nil
	}
	return map[string]string{
		serving.QueueSidecarCPUResourceRequestAnnotationKey:    fmt.Sprintf("%dm", max(main.Cpu().MilliValue()*percent/100, 1)),
		serving.QueueSidecarMemoryResourceRequestAnnotationKey: fmt.Sprintf("%dMi", max(main.Memory().Value()*percent/100>>20, 1)),
	}
}

func scaling(spec *berthv1.Spec) map[string]string {
	service := spec.GetService()
	goal := service.GetAutoscaling()
	class, target := autoscaling.KPA, goal.GetTarget()
	if scalesOnUsage(service) {
		class = autoscaling.HPA
	}
	if goal.GetMetric() == autoscaling.Memory {
		// Knative wants whole mebibytes where the spec has a percentage.
		reserved := workload.Bytes(spec.GetResources().GetMemory())
		target = math.Ceil(target / 100 * reserved.AsApproximateFloat64() / (1 << 20))
	}
	annotations := map[string]string{
		autoscaling.ClassAnnotationKey:    class,
		autoscaling.MetricAnnotationKey:   goal.GetMetric(),
		autoscaling.TargetAnnotationKey:   strconv.FormatFloat(target, 'f', -1, 64),
		autoscaling.MinScaleAnnotationKey: strconv.Itoa(int(service.GetMinReplicas())),
		annotationMinReplicas:             strconv.Itoa(int(service.GetMinReplicas())),
		autoscaling.MaxScaleAnnotationKey: strconv.Itoa(int(service.GetMaxReplicas())),
	}
	if goal.GetWindow() != "" {
		annotations[autoscaling.WindowAnnotationKey] = goal.GetWindow()
	}
	if service.GetScaleDownDelay() != "" {
		annotations[autoscaling.ScaleDownDelayAnnotationKey] = service.GetScaleDownDelay()
	}
	return annotations
}

func scalesOnUsage(service *berthv1.Service) bool {
	metric := service.GetAutoscaling().GetMetric()
	return metric == autoscaling.CPU || metric == autoscaling.Memory
}
