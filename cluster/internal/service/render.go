// Package service runs a deployment as a Knative Service.
package service

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"knative.dev/networking/pkg/apis/networking"
	"knative.dev/serving/pkg/apis/autoscaling"
	"knative.dev/serving/pkg/apis/serving"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/pod"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// Kind is the kind "service".
type Kind struct{}

var portNames = map[string]string{"http": "http1", "grpc": "h2c"}

// Plan renders the Knative Service, with traffic where the handover has got to.
func (Kind) Plan(w workload.Workload, live workload.Live) workload.Plan {
	template := revisionTemplate(w)
	h := newHandover(w, template.Name, live)
	template.Annotations[autoscaling.InitialScaleAnnotationKey] = strconv.Itoa(int(h.initialScale()))

	service := &servingv1.Service{ObjectMeta: w.Meta(w.Deployment.GetName())}
	service.Spec.Template = template
	service.Spec.Traffic = h.traffic()
	if w.Spec().GetService().GetVisibility() == "cluster_local" {
		service.Labels[networking.VisibilityLabelKey] = serving.VisibilityClusterLocal
	}
	return workload.Plan{Apply: []workload.Object{service}, Inherit: keepTemplate, Annotate: h.holds(), Evict: h.abandoned()}
}

// keepTemplate lets traffic move. An apply replaces the containers as a whole,
// Knative fills in its defaults only under a new name, and it would then refuse
// their absence as a change to an immutable revision.
func keepTemplate(object, live workload.Object) {
	wanted, have := &object.(*servingv1.Service).Spec.Template, &live.(*servingv1.Service).Spec.Template
	if wanted.Name == have.Name {
		have.DeepCopyInto(wanted)
	}
}

// revisionTemplate renders all but the initial scale, which depends on the cluster.
func revisionTemplate(w workload.Workload) servingv1.RevisionTemplateSpec {
	spec := w.Spec().GetService()
	base := pod.Template(w)
	base.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: portNames[spec.GetProtocol()], ContainerPort: spec.GetPort()}}

	template := servingv1.RevisionTemplateSpec{ObjectMeta: base.ObjectMeta, Spec: servingv1.RevisionSpec{PodSpec: base.Spec}}
	template.Annotations = scaling(w.Spec())
	template.Annotations[serving.ProgressDeadlineAnnotationKey] = w.Spec().GetProgressDeadline()
	// Knative refuses new content under an old name. With the hash, neither a
	// deployment of the same name nor a Berth that renders otherwise meets that.
	name := fmt.Sprintf("%s-%d-%.5s", w.Deployment.GetName(), w.Revision.GetNumber(), workload.Hash(template))
	template.Name = strings.TrimSuffix(name[:min(len(name), validation.DNS1035LabelMaxLength)], "-")
	return template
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
	return annotations
}

func scalesOnUsage(service *berthv1.Service) bool {
	metric := service.GetAutoscaling().GetMetric()
	return metric == autoscaling.CPU || metric == autoscaling.Memory
}
