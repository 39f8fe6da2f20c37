// Package plain runs a service without Knative, as a Deployment with its
// Service, Ingress and HorizontalPodAutoscaler.
package plain

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Kind is the kind "service" with the runtime "kubernetes".
type Kind struct{}

const (
	portName = "http"
	// drainSeconds lets proxies hear that a pod is going before it stops listening.
	drainSeconds = 5
)

// Plan has nothing to add to the rollout of Kubernetes' own controller.
func (k Kind) Plan(w workload.Workload, live workload.Live) workload.Plan {
	have := liveDeployment(w, live)
	return workload.Plan{Apply: k.Render(w, live), Inherit: keepReplicas, NewPods: have != nil && templateHash(have) != templateHash(deployment(w, live))}
}

// keepReplicas leaves the number as the autoscaler has it. An apply without one would reset it to 1.
func keepReplicas(object, live workload.Object) {
	if wanted, ok := object.(*appsv1.Deployment); ok && wanted.Spec.Replicas == nil {
		wanted.Spec.Replicas = live.(*appsv1.Deployment).Spec.Replicas
	}
}

// Render returns the objects.
func (Kind) Render(w workload.Workload, live workload.Live) []workload.Object {
	objects := []workload.Object{deployment(w, live), service(w, live)}
	if autoscales(w) {
		objects = append(objects, autoscaler(w))
	}
	if isPublic(w) {
		objects = append(objects, ingress(w))
	}
	return objects
}

func deployment(w workload.Workload, live workload.Live) *appsv1.Deployment {
	wanted := &appsv1.Deployment{ObjectMeta: w.Meta(w.Deployment.GetName()), Spec: appsv1.DeploymentSpec{
		Selector:        &metav1.LabelSelector{MatchLabels: w.Selector()},
		MinReadySeconds: pod.MinReadySeconds,
		// No old pod goes until a new one is ready in its place.
		Strategy: appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxUnavailable: new(intstr.FromInt32(0)), MaxSurge: new(intstr.FromString("25%")),
		}},
	}}
	if w.Recreates() {
		wanted.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	}
	var current map[string]string
	var replicas int32
	if have := liveDeployment(w, live); have != nil {
		current, replicas = have.Spec.Template.Labels, ptr.Deref(have.Spec.Replicas, 0)
	}
	// The autoscaler takes its time over a new Deployment, and ignores one at zero.
	if least := w.Spec().GetService().GetMinReplicas(); !autoscales(w) || replicas < least {
		wanted.Spec.Replicas = &least
	}
	wanted.Spec.Template = pod.Stamp(podTemplate(w), current, live)
	return wanted
}

// podTemplate does for the container what Knative would.
func podTemplate(w workload.Workload) corev1.PodTemplateSpec {
	template, port := pod.Template(w), w.Spec().GetService().GetPort()
	main := &template.Spec.Containers[0]
	main.Ports = []corev1.ContainerPort{{Name: portName, ContainerPort: port, Protocol: corev1.ProtocolTCP}}
	main.Env = append(main.Env, corev1.EnvVar{Name: "PORT", Value: strconv.Itoa(int(port))})

	// After the overrides, as a probe or hook of theirs would merge with these into one with two actions.
	template = pod.Override(w, template)
	main = &template.Spec.Containers[slices.IndexFunc(template.Spec.Containers, func(c corev1.Container) bool { return c.Name == pod.Main })]
	if main.ReadinessProbe == nil {
		main.ReadinessProbe = &corev1.Probe{PeriodSeconds: 2, ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}}}
	}
	if main.Lifecycle = cmp.Or(main.Lifecycle, &corev1.Lifecycle{}); main.Lifecycle.PreStop == nil {
		main.Lifecycle.PreStop = &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: drainSeconds}}
		// The sleep counts towards the grace, which the spec promises from SIGTERM on.
		grace := ptr.Deref(template.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
		template.Spec.TerminationGracePeriodSeconds = new(grace + drainSeconds)
	}
	return template
}

func service(w workload.Workload, live workload.Live) *corev1.Service {
	port := corev1.ServicePort{Name: portName, Port: berthv1.ServicePort, TargetPort: w.TargetPort(portName, w.Spec().GetService().GetPort()), Protocol: corev1.ProtocolTCP}
	// An adopted port keeps its name. Proxies match endpoints by that, and would have none for a moment.
	if have := workload.Find[*corev1.Service](live, w.Deployment.GetName()); have != nil {
		if i := slices.IndexFunc(have.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port.Port }); i >= 0 {
			port.Name = have.Spec.Ports[i].Name
		}
	}
	if w.Spec().GetService().GetProtocol() == "grpc" {
		port.AppProtocol = new("kubernetes.io/h2c")
	}
	return &corev1.Service{ObjectMeta: w.Meta(w.Deployment.GetName()), Spec: corev1.ServiceSpec{Selector: w.Selector(), Ports: []corev1.ServicePort{port}}}
}

func autoscaler(w workload.Workload) *autoscalingv2.HorizontalPodAutoscaler {
	spec := w.Spec().GetService()
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(math.Ceil(spec.GetAutoscaling().GetTarget())))}
	hpa := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: w.Meta(w.Deployment.GetName()), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: "Deployment", Name: w.Deployment.GetName()},
		MinReplicas:    new(spec.GetMinReplicas()),
		MaxReplicas:    spec.GetMaxReplicas(),
		Metrics: []autoscalingv2.MetricSpec{{
			Type:              autoscalingv2.ContainerResourceMetricSourceType,
			ContainerResource: &autoscalingv2.ContainerResourceMetricSource{Container: pod.Main, Name: corev1.ResourceName(spec.GetAutoscaling().GetMetric()), Target: target},
		}},
	}}
	if delay := spec.GetScaleDownDelay(); delay != "" {
		hpa.Spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{
			ScaleDown: &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(workload.Seconds(delay))},
		}
	}
	return hpa
}

func ingress(w workload.Workload) *networkingv1.Ingress {
	backend := networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{
		Name: w.Deployment.GetName(), Port: networkingv1.ServiceBackendPort{Number: berthv1.ServicePort},
	}}
	paths := []networkingv1.HTTPIngressPath{{Path: "/", PathType: new(networkingv1.PathTypePrefix), Backend: backend}}
	rendered := &networkingv1.Ingress{ObjectMeta: w.Meta(w.Deployment.GetName()), Spec: networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{{
		Host: host(w), IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{Paths: paths}},
	}}}}
	rendered.Annotations = maps.Clone(w.Revision.GetIngress().GetAnnotations())
	if class := w.Revision.GetIngress().GetClassName(); class != "" {
		rendered.Spec.IngressClassName = &class
	}
	return rendered
}

func host(w workload.Workload) string {
	domain := "svc" // Without the cluster's own, which the API does not tell and pods search anyway.
	if isPublic(w) {
		domain = w.Revision.GetIngress().GetDomain()
	}
	return w.Deployment.GetName() + "." + w.Namespace() + "." + domain
}

func isPublic(w workload.Workload) bool { return w.Spec().GetService().GetVisibility() == "public" }

func autoscales(w workload.Workload) bool {
	return w.Spec().GetService().GetMinReplicas() < w.Spec().GetService().GetMaxReplicas()
}

func liveDeployment(w workload.Workload, live workload.Live) *appsv1.Deployment {
	return workload.Find[*appsv1.Deployment](live, w.Deployment.GetName())
}

func templateHash(d *appsv1.Deployment) string { return d.Spec.Template.Labels[pod.LabelTemplate] }
