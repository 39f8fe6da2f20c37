package pod

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// FieldOverrides is the path of the spec's escape hatch.
const FieldOverrides = "spec.pod_overrides"

// The standard checks are valid, which is all that can fail.
var podSecurityStandards, _ = policy.NewEvaluator(policy.DefaultChecks(), nil)

// Check judges the whole pod, as its overrides leave the template. What a single field
// does wrong has been refused under that field's name.
func Check(w workload.Workload, template func(workload.Workload) corev1.PodTemplateSpec, limits *berthv1.Limits) (v workload.Violations) {
	for _, key := range slices.Sorted(maps.Keys(w.Spec().GetScheduling().GetNodeSelector())) {
		if needed, set := w.Revision.GetGpuType().GetNodeSelector()[key]; set && needed != w.Spec().GetScheduling().GetNodeSelector()[key] {
			v.Add(fmt.Sprintf("spec.scheduling.node_selector[%q]", key), "must be %q, which the gpu_type selects", needed)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(w.Spec().GetPodAnnotations())) {
		field := fmt.Sprintf("spec.pod_annotations[%q]", key)
		if name, ofCell := strings.CutPrefix(key, capacityv1.CellPrefix); ofCell {
			v.Add(field, "is reserved for spec.cell; for what that lacks, use %q", capacityv1.KipPrefix+name)
		} else if prefix, _, _ := strings.Cut(key, "/"); strings.HasSuffix(prefix, "berth.dev") || strings.HasSuffix(prefix, "knative.dev") {
			v.Add(field, "is reserved for Berth or Knative; pod_overrides can set one of Knative's")
		}
	}
	checkCell(&v, w)

	// These are not known yet, and a patch must not take their labels away unseen.
	w.Installation, w.Run = "?", "?"
	base := template(w)
	if problem := beyondBaseline(base); problem != "" {
		v.Add("spec.security", "%s", problem)
	}
	if container, problem := picksDevices(base); Shares(w) && problem != "" {
		v.Add(fieldOf(w, container)+".env", "%s", problem)
	}
	switch problem := beyondLimits(w, base, limits); {
	case problem != "" && len(w.Spec().GetSidecars()) > 0:
		v.Add("spec.sidecars", "%s", problem)
	case problem != "" && w.Spec().GetSpark() != nil:
		v.Add("spec.spark.conf", "%s", problem)
	}
	if v != nil || w.Spec().GetPodOverrides() == nil {
		return v
	}

	merged, err := override(w, base)
	if err != nil {
		v.Add(FieldOverrides, "is not a patch on a pod template, which has metadata and spec: %v", err)
		return v
	}
	for _, problem := range []string{breaks(base, merged), beyondBaseline(merged), beyondLimits(w, merged, limits)} {
		if problem != "" {
			v.Add(FieldOverrides, "%s", problem)
		}
	}
	if _, problem := picksDevices(merged); Shares(w) && problem != "" {
		v.Add(FieldOverrides, "%s", problem)
	}
	return v
}

// breaks says what an override has done that Berth or Kubernetes cannot work with.
func breaks(base, merged corev1.PodTemplateSpec) string {
	for _, key := range slices.Sorted(maps.Keys(merged.Labels)) {
		if _, had := base.Labels[key]; !had && strings.HasPrefix(key, "berth.dev/") {
			return fmt.Sprintf("must not add the label %s", key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(base.Labels)) {
		if strings.HasPrefix(key, "berth.dev/") && merged.Labels[key] != base.Labels[key] {
			return fmt.Sprintf("must not change the label %s", key)
		}
	}
	for _, key := range []string{capacityv1.AnnotationGPUShare, capacityv1.AnnotationGPUDevices, capacityv1.AnnotationReserve, capacityv1.AnnotationCell} {
		if _, has := merged.Annotations[key]; merged.Annotations[key] != base.Annotations[key] || has && base.Annotations[key] == "" {
			return fmt.Sprintf("must not touch the annotation %s", key)
		}
	}
	switch {
	case base.Spec.SchedulerName != "" && (merged.Spec.SchedulerName != base.Spec.SchedulerName || merged.Spec.NodeName != ""):
		return "must not set schedulerName or nodeName, as the environment has chosen its scheduler"
	case merged.Name+merged.GenerateName+merged.Namespace != "" || len(merged.OwnerReferences)+len(merged.Finalizers) > 0:
		return "can set only labels and annotations in metadata"
	case isNegative(merged.Spec.Resources) || len(merged.Spec.Overhead) > 0:
		return "must not set overhead, or a negative amount"
	case merged.Spec.RestartPolicy != "":
		return "must not set restartPolicy, which the kind decides"
	case named(merged.Spec.Containers, Main).Image != base.Spec.Containers[0].Image:
		return "must keep the container main, with spec.image"
	}
	for _, c := range slices.Concat(merged.Spec.InitContainers, merged.Spec.Containers) {
		if c.Image == "" {
			return fmt.Sprintf("adds a container %q with no image; the deployment's own is named main", c.Name)
		}
		if isNegative(&c.Resources) {
			return fmt.Sprintf("gives container %q a negative amount", c.Name)
		}
		for _, mount := range c.VolumeMounts {
			if !slices.ContainsFunc(merged.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }) {
				return fmt.Sprintf("mounts a volume %q that the pod does not have", mount.Name)
			}
		}
	}
	return ""
}

// isNegative finds what would offset other pods in a quota.
func isNegative(r *corev1.ResourceRequirements) bool {
	return r != nil && slices.ContainsFunc(slices.AppendSeq(slices.Collect(maps.Values(r.Requests)), maps.Values(r.Limits)), func(q resource.Quantity) bool { return q.Sign() < 0 })
}

// beyondBaseline asks what the namespace's Pod Security label will.
func beyondBaseline(template corev1.PodTemplateSpec) string {
	baseline := psa.LevelVersion{Level: psa.LevelBaseline, Version: psa.LatestVersion()}
	if result := policy.AggregateCheckResults(podSecurityStandards.EvaluatePod(baseline, &template.ObjectMeta, &template.Spec)); !result.Allowed {
		return "is beyond the baseline Pod Security Standard, which the namespace enforces: " + result.ForbiddenDetail()
	}
	return ""
}

func beyondLimits(w workload.Workload, template corev1.PodTemplateSpec, limits *berthv1.Limits) string {
	pod := &corev1.Pod{Spec: template.Spec}
	for _, amounts := range []corev1.ResourceList{
		podresource.PodRequests(pod, podresource.PodResourcesOptions{}), podresource.PodLimits(pod, podresource.PodResourcesOptions{}),
	} {
		gpus := GPUs(amounts)
		above := func(what string, amount *resource.Quantity, limit any) string {
			return fmt.Sprintf("the pod's %s comes to %s, above the limit of %v in environment %q", what, amount, limit, w.Deployment.GetEnvironment())
		}
		switch {
		case limits.GetCpu() != "" && amounts.Cpu().Cmp(resource.MustParse(limits.GetCpu())) > 0:
			return above("cpu", amounts.Cpu(), limits.GetCpu())
		case limits.GetMemory() != "" && amounts.Memory().Cmp(workload.Bytes(limits.GetMemory())) > 0:
			return above("memory", amounts.Memory(), limits.GetMemory())
		case limits != nil && limits.Gpu != nil && gpus.Value() > int64(limits.GetGpu()):
			return above("gpu", &gpus, limits.GetGpu())
		}
	}
	return ""
}

// GPUs adds up the extended resources, of which a GPU may be any.
func GPUs(amounts corev1.ResourceList) (gpus resource.Quantity) {
	for name, amount := range amounts {
		if strings.Contains(string(name), "/") {
			gpus.Add(amount)
		}
	}
	return gpus
}
