// Package stateful runs a deployment as a StatefulSet with its Services.
package stateful

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Kind is the kind "stateful".
type Kind struct{}

// Check refuses nothing, as every cluster has StatefulSets.
func (Kind) Check(workload.Workload, *berthv1.Capabilities) workload.Violations { return nil }

// Render returns the Services and the StatefulSet.
func (Kind) Render(w workload.Workload, live workload.Live) []workload.Object {
	return append(services(w), statefulSet(w, live))
}

func statefulSet(w workload.Workload, live workload.Live) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		ObjectMeta: w.Meta(w.Deployment.GetName()),
		Spec: appsv1.StatefulSetSpec{
			Replicas:             new(w.Spec().GetStateful().GetReplicas()),
			ServiceName:          headlessName(w),
			Selector:             &metav1.LabelSelector{MatchLabels: w.Selector()},
			Template:             podTemplate(w, live),
			VolumeClaimTemplates: volume.Templates(w),
			PodManagementPolicy:  appsv1.ParallelPodManagement,
			MinReadySeconds:      pod.MinReadySeconds,
		},
	}
	if w.Step() > 0 {
		set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{
			Type: appsv1.RollingUpdateStatefulSetStrategyType, RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(partition(w))},
		}
	}
	return set
}

// partition returns the lowest ordinal that is to have the revision's template.
func partition(w workload.Workload) int32 {
	if w.Step() == 0 {
		return 0
	}
	return w.Spec().GetStateful().GetReplicas() - w.Step()
}

func podTemplate(w workload.Workload, live workload.Live) corev1.PodTemplateSpec {
	template := pod.Template(w)
	main := &template.Spec.Containers[0]
	for _, port := range w.Spec().GetStateful().GetPorts() {
		if targetName(w, port) == port.GetName() {
			main.Ports = append(main.Ports, corev1.ContainerPort{
				Name: port.GetName(), ContainerPort: port.GetTargetPort(), Protocol: protocol(port.GetProtocol()),
			})
		}
	}
	var current map[string]string
	if set := liveSet(w, live); set != nil {
		current = set.Spec.Template.Labels
	}
	template = pod.Override(w, template)
	for _, claim := range volume.Templates(w) {
		// The controller gives each pod its own in their place.
		template.Spec.Volumes = slices.DeleteFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
	}
	return pod.Stamp(template, current, live)
}

// services returns the headless Service that gives each pod a name, and, if
// there are ports, the one that balances over the ready pods.
func services(w workload.Workload) []workload.Object {
	var ports []corev1.ServicePort
	for _, port := range w.Spec().GetStateful().GetPorts() {
		ports = append(ports, corev1.ServicePort{
			Name: port.GetName(), Port: port.GetPort(), TargetPort: w.TargetPort(targetName(w, port), port.GetTargetPort()), Protocol: protocol(port.GetProtocol()),
		})
	}
	objects := []workload.Object{&corev1.Service{
		ObjectMeta: w.Meta(headlessName(w)),
		// Peers that must find each other to become ready need their names first.
		Spec: corev1.ServiceSpec{Selector: w.Selector(), Ports: ports, ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true},
	}}
	if len(ports) > 0 {
		objects = append(objects, &corev1.Service{
			ObjectMeta: w.Meta(w.Deployment.GetName()),
			Spec:       corev1.ServiceSpec{Selector: w.Selector(), Ports: ports},
		})
	}
	return objects
}

// targetName names a port of the container after the first that leads to it,
// as a container may list each number only once.
func targetName(w workload.Workload, port *berthv1.Port) string {
	ports := w.Spec().GetStateful().GetPorts()
	return ports[slices.IndexFunc(ports, func(p *berthv1.Port) bool {
		return p.GetTargetPort() == port.GetTargetPort() && p.GetProtocol() == port.GetProtocol()
	})].GetName()
}

func headlessName(w workload.Workload) string { return w.Deployment.GetName() + "-headless" }

func protocol(name string) corev1.Protocol { return corev1.Protocol(strings.ToUpper(name)) }

func liveSet(w workload.Workload, live workload.Live) *appsv1.StatefulSet {
	return workload.Find[*appsv1.StatefulSet](live, w.Deployment.GetName())
}
