// Package pod renders the pod that every kind runs, and reads from live pods
// what is wrong with them.
package pod

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Main is the name of the user's container.
const Main = berthv1.MainContainer

var pullPolicies = map[string]corev1.PullPolicy{"always": corev1.PullAlways, "if_not_present": corev1.PullIfNotPresent, "never": corev1.PullNever}

// Template renders the part of a pod that is the same for every kind. The
// user's container is the first. A kind adds its own part, and then calls Override.
func Template(w workload.Workload) corev1.PodTemplateSpec {
	spec := w.Spec()
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: w.Labels(), Annotations: maps.Clone(spec.GetPodAnnotations())},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{container(w, mainOf(spec))},
			Volumes:    slices.Concat(volume.Sources(w), configVolumes(w)),
			// A deployment named redis would set REDIS_PORT=tcp://... for its neighbours.
			EnableServiceLinks: new(false),
			SecurityContext:    podSecurity(spec.GetSecurity()),
			ImagePullSecrets:   pullSecrets(w),
		},
	}
	template.Labels[workload.LabelRevision] = strconv.Itoa(int(cmp.Or(w.Revision.GetPodsRevision(), w.Revision.GetNumber())))
	if w.Run != "" {
		template.Labels[workload.LabelRun] = w.Run
		// An injected proxy never exits, so the pod would never finish.
		template.Labels["sidecar.istio.io/inject"] = "false"
	}
	for _, c := range spec.GetInitContainers() {
		template.Spec.InitContainers = append(template.Spec.InitContainers, container(w, c))
	}
	for _, c := range spec.GetSidecars() {
		// In this form Kubernetes stops it after the main container, so a job can finish.
		sidecar := container(w, c)
		sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		template.Spec.InitContainers = append(template.Spec.InitContainers, sidecar)
	}
	if grace := spec.GetTerminationGrace(); grace != "" {
		template.Spec.TerminationGracePeriodSeconds = new(int64(workload.Seconds(grace)))
	}
	if restarts := w.Revision.GetRestarts(); restarts > 0 {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "berth.dev/restarts", strconv.Itoa(int(restarts)))
	}
	schedule(&template.Spec, w)
	askScheduler(&template, w)
	askCell(&template, w)
	identify(&template, w)
	return template
}

func mainOf(spec *berthv1.Spec) *berthv1.Container {
	main := &berthv1.Container{
		Name: Main, Command: spec.GetCommand(), Args: spec.GetArgs(), WorkingDir: spec.GetWorkingDir(),
		Env: spec.GetEnv(), SecretEnv: spec.GetSecretEnv(), Resources: spec.GetResources(), Probes: spec.GetProbes(),
	}
	for _, v := range spec.GetVolumes() {
		if v.GetMountPath() != "" {
			main.Mounts = append(main.Mounts, &berthv1.Mount{Volume: v.GetName(), MountPath: v.GetMountPath(), SubPath: v.GetSubPath(), ReadOnly: v.GetReadOnly()})
		}
	}
	return main
}

func container(w workload.Workload, c *berthv1.Container) corev1.Container {
	rendered := corev1.Container{
		Name:            c.GetName(),
		Image:           cmp.Or(c.GetImage(), w.Spec().GetImage()),
		ImagePullPolicy: pullPolicies[w.Spec().GetImagePullPolicy()],
		Command:         c.GetCommand(),
		Args:            c.GetArgs(),
		WorkingDir:      c.GetWorkingDir(),
		Env:             slices.Concat(env(c.GetEnv()), secretEnv(w, c.GetSecretEnv())),
		VolumeMounts:    configMounts(w),
		Resources:       resources(c.GetResources(), w.Revision.GetGpuType()),
		SecurityContext: containerSecurity(w.Spec().GetSecurity()),
		ReadinessProbe:  probe(c.GetProbes().GetReadiness()),
		LivenessProbe:   probe(c.GetProbes().GetLiveness()),
		StartupProbe:    probe(c.GetProbes().GetStartup()),
		// This puts a crash's last lines into the pod's status, so naming the
		// cause needs no call for logs.
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
	for _, m := range c.GetMounts() {
		rendered.VolumeMounts = append(rendered.VolumeMounts, corev1.VolumeMount{
			Name: m.GetVolume(), MountPath: m.GetMountPath(), SubPath: m.GetSubPath(), ReadOnly: m.GetReadOnly(),
		})
	}
	return rendered
}

func env(values map[string]string) []corev1.EnvVar {
	var vars []corev1.EnvVar
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// The kubelet expands $(NAME) in values and reduces $$ to $.
		vars = append(vars, corev1.EnvVar{Name: name, Value: strings.ReplaceAll(values[name], "$", "$$")})
	}
	return vars
}

func resources(r *berthv1.Resources, gpu *berthv1.GpuType) corev1.ResourceRequirements {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(r.GetCpu()), corev1.ResourceMemory: workload.Bytes(r.GetMemory())}
	limits := corev1.ResourceList{corev1.ResourceMemory: workload.Bytes(r.GetMemoryLimit())}
	if r.GetCpuLimit() != "" {
		limits[corev1.ResourceCPU] = resource.MustParse(r.GetCpuLimit())
	}
	if size := r.GetEphemeralStorage(); size != "" {
		requests[corev1.ResourceEphemeralStorage], limits[corev1.ResourceEphemeralStorage] = workload.Bytes(size), workload.Bytes(size)
	}
	if r.GetGpu() > 0 && !gpu.GetShared() {
		limits[corev1.ResourceName(gpu.GetResource())] = *resource.NewQuantity(int64(r.GetGpu()), resource.DecimalSI)
	}
	return corev1.ResourceRequirements{Requests: requests, Limits: limits}
}
