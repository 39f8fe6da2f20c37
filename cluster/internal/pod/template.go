// Package pod renders the pod that every kind runs, and reads from live pods
// what is wrong with them.
package pod

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// Main is the name of the user's container.
const Main = "main"

var (
	tolerationOperators = map[string]corev1.TolerationOperator{
		"equal":  corev1.TolerationOpEqual,
		"exists": corev1.TolerationOpExists,
	}
	taintEffects = map[string]corev1.TaintEffect{
		"no_schedule":        corev1.TaintEffectNoSchedule,
		"prefer_no_schedule": corev1.TaintEffectPreferNoSchedule,
		"no_execute":         corev1.TaintEffectNoExecute,
	}
)

// Template renders the part of a pod that is the same for every kind. The
// user's container is the first.
func Template(w workload.Workload) corev1.PodTemplateSpec {
	spec, gpu := w.Spec(), w.Revision.GetGpuType()
	labels := w.Labels()
	labels[workload.LabelRevision] = strconv.Itoa(int(w.Revision.GetNumber()))

	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{
				Name:           Main,
				Image:          spec.GetImage(),
				Command:        spec.GetCommand(),
				Args:           spec.GetArgs(),
				Env:            env(spec.GetEnv()),
				Resources:      resources(spec.GetResources(), gpu),
				ReadinessProbe: probe(spec.GetProbes().GetReadiness()),
				LivenessProbe:  probe(spec.GetProbes().GetLiveness()),
				StartupProbe:   probe(spec.GetProbes().GetStartup()),
				// This puts a crash's last lines into the pod's status, so
				// naming the cause needs no call for logs.
				TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
			}},
			NodeSelector: gpu.GetNodeSelector(),
			Tolerations:  tolerations(gpu.GetTolerations()),
			// A deployment named redis would set REDIS_PORT=tcp://... for its neighbours.
			EnableServiceLinks: new(false),
		},
	}
	attachConfig(&template.Spec, w)
	return template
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
	limits := corev1.ResourceList{corev1.ResourceMemory: workload.Bytes(r.GetMemoryLimit())}
	if r.GetCpuLimit() != "" {
		limits[corev1.ResourceCPU] = resource.MustParse(r.GetCpuLimit())
	}
	if r.GetGpu() > 0 {
		limits[corev1.ResourceName(gpu.GetResource())] = *resource.NewQuantity(int64(r.GetGpu()), resource.DecimalSI)
	}
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse(r.GetCpu()),
			corev1.ResourceMemory: workload.Bytes(r.GetMemory()),
		},
		Limits: limits,
	}
}

func tolerations(list []*berthv1.Toleration) []corev1.Toleration {
	var rendered []corev1.Toleration
	for _, t := range list {
		rendered = append(rendered, corev1.Toleration{
			Key:      t.GetKey(),
			Operator: tolerationOperators[t.GetOperator()],
			Value:    t.GetValue(),
			Effect:   taintEffects[t.GetEffect()],
		})
	}
	return rendered
}
