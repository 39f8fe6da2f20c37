// Package stateful runs a deployment as a StatefulSet with its Services.
package stateful

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/pod"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// Kind is the kind "stateful".
type Kind struct{}

const (
	// labelTemplate tells which pods match the spec. The revision cannot,
	// because a revision that only changes the replicas restarts no pod.
	labelTemplate = "berth.dev/template"

	// minReadySeconds keeps a container that has no probe and exits at once
	// from counting as ready, and the rollout from going on to the next pod.
	minReadySeconds = 3
)

func statefulSet(w workload.Workload, live workload.Live) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: w.Meta(w.Deployment.GetName()),
		Spec: appsv1.StatefulSetSpec{
			Replicas:             new(w.Spec().GetStateful().GetReplicas()),
			ServiceName:          headlessName(w),
			Selector:             &metav1.LabelSelector{MatchLabels: w.Selector()},
			Template:             podTemplate(w, live),
			VolumeClaimTemplates: claimTemplates(w),
			PodManagementPolicy:  appsv1.ParallelPodManagement,
			MinReadySeconds:      minReadySeconds,
		},
	}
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
	for _, volume := range w.Spec().GetVolumes() {
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: volume.GetName(), MountPath: volume.GetMountPath()})
	}

	if restarts := w.Revision.GetRestarts(); restarts > 0 {
		template.Annotations = map[string]string{"berth.dev/restarts": strconv.Itoa(int(restarts))}
	}

	// Pods keep the number of the revision that brought their template, or any
	// new revision would restart them for the sake of a label.
	revision := template.Labels[workload.LabelRevision]
	delete(template.Labels, workload.LabelRevision)
	hash := workload.Hash(template)
	if set := liveSet(w, live); set != nil && set.Spec.Template.Labels[labelTemplate] == hash {
		revision = set.Spec.Template.Labels[workload.LabelRevision]
	} else if pods := live.Pods(labelTemplate, hash); len(pods) > 0 {
		revision = pods[0].Labels[workload.LabelRevision]
	}
	template.Labels[labelTemplate], template.Labels[workload.LabelRevision] = hash, revision
	return template
}

func claimTemplates(w workload.Workload) []corev1.PersistentVolumeClaim {
	var claims []corev1.PersistentVolumeClaim
	for _, volume := range w.Spec().GetVolumes() {
		claim := corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Name: volume.GetName(), Labels: w.Selector()},
			Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources: corev1.VolumeResourceRequirements{
					Requests: corev1.ResourceList{corev1.ResourceStorage: workload.Bytes(volume.GetSize())},
				},
			},
		}
		if class := volume.GetStorageClass(); class != "" {
			claim.Spec.StorageClassName = &class
		}
		claims = append(claims, claim)
	}
	return claims
}

// services returns the headless Service that gives each pod a name, and, if
// there are ports, the one that balances over the ready pods.
func services(w workload.Workload) []workload.Object {
	var ports []corev1.ServicePort
	for _, port := range w.Spec().GetStateful().GetPorts() {
		ports = append(ports, corev1.ServicePort{
			Name: port.GetName(), Port: port.GetPort(), TargetPort: intstr.FromString(targetName(w, port)), Protocol: protocol(port.GetProtocol()),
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
