package service

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	"knative.dev/serving/pkg/apis/config"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// The flags that Knative has no constants for.
const (
	featureSidecars      = "multi-container"
	featureSidecarProbes = "multi-container-probing"
	featureClaimWrites   = "kubernetes.podspec-persistent-volume-write"
)

// A need is something in a spec that Knative accepts only with a flag on.
type need struct {
	flag string
	// what describes it to an admin, who has no spec at hand.
	what   string
	fields locator
}

// A locator returns the paths in a workload's spec at which something is used.
type locator func(workload.Workload) []string

var needs = []need{
	set(config.FeaturePodSpecNodeSelector, "scheduling.node_selector"),
	set(config.FeaturePodSpecTolerations, "scheduling.tolerations"),
	set(config.FeaturePodSpecAffinity, "scheduling.node_affinity"),
	set(config.FeaturePodSpecAffinity, "scheduling.pod_affinity"),
	set(config.FeaturePodSpecAffinity, "scheduling.pod_anti_affinity"),
	set(config.FeaturePodSpecTopologySpreadConstraints, "scheduling.topology_spread"),
	set(config.FeaturePodSpecPriorityClassName, "scheduling.priority_class"),
	{config.FeaturePodSpecSchedulerName, "all services, with the scheduler berth", at("service", func(w workload.Workload) bool {
		return w.Revision.GetScheduler() != ""
	})},
	{config.FeaturePodSpecNodeSelector, "a gpu_type that is shared or has a node_selector", gpuType(func(gpu *berthv1.GpuType) bool {
		return gpu.GetShared() || len(gpu.GetNodeSelector()) > 0
	})},
	{config.FeaturePodSpecTolerations, "a gpu_type that is shared or has tolerations", gpuType(func(gpu *berthv1.GpuType) bool {
		return gpu.GetShared() || len(gpu.GetTolerations()) > 0
	})},
	{config.FeaturePodSpecFieldRef, "a shared gpu_type", gpuType((*berthv1.GpuType).GetShared)},
	set(config.FeaturePodSpecNodeSelector, "cell"),
	set(config.FeaturePodSpecTolerations, "cell"),
	{config.FeaturePodSpecSecurityContext, "security.run_as_user, run_as_group, run_as_non_root, fs_group and seccomp", at("security", func(w workload.Workload) bool {
		return pod.Template(w).Spec.SecurityContext != nil
	})},
	set(config.FeatureContainerSpecAddCapabilities, "security.add_capabilities"),
	set(config.FeaturePodSpecInitContainers, "init_containers"),
	set(featureSidecars, "sidecars"),
	{featureSidecarProbes, "the probes of sidecars", sidecarProbes},
	{config.FeaturePodSpecEmptyDir, "volumes with scratch or shared_memory", volumes(func(c *claim) bool { return c == nil })},
	{config.FeaturePodSpecPVClaim, "persistent volumes, new or by claim", volumes(func(c *claim) bool { return c != nil })},
	{featureClaimWrites, "persistent volumes that are not read_only", volumes(func(c *claim) bool { return c != nil && !c.ReadOnly })},
}

// Features returns what each of Knative's flags rules out while it is off.
func Features() map[string][]string {
	ruledOut := map[string][]string{}
	for _, need := range needs {
		ruledOut[need.flag] = append(ruledOut[need.flag], need.what)
	}
	return ruledOut
}

// set is the need of a field that takes the flag whenever it is set.
func set(flag, path string) need {
	return need{flag, path, at(path, func(w workload.Workload) bool {
		message := w.Spec().ProtoReflect()
		parent, name, nested := strings.Cut(path, ".")
		field := message.Descriptor().Fields().ByTextName(parent)
		if nested {
			message, field = message.Get(field).Message(), field.Message().Fields().ByTextName(name)
		}
		return message.Has(field)
	})}
}

func at(path string, used func(workload.Workload) bool) locator {
	return func(w workload.Workload) []string {
		if used(w) {
			return []string{path}
		}
		return nil
	}
}

func gpuType(matches func(*berthv1.GpuType) bool) locator {
	return at("resources.gpu_type", func(w workload.Workload) bool { return matches(w.Revision.GetGpuType()) })
}

func sidecarProbes(w workload.Workload) (paths []string) {
	for i, sidecar := range w.Spec().GetSidecars() {
		if proto.Size(sidecar.GetProbes()) > 0 {
			paths = append(paths, fmt.Sprintf("sidecars[%d].probes", i))
		}
	}
	return paths
}

type claim = corev1.PersistentVolumeClaimVolumeSource

func volumes(matches func(*claim) bool) locator {
	return func(w workload.Workload) (paths []string) {
		for i, source := range volume.Sources(w) {
			if matches(source.PersistentVolumeClaim) {
				paths = append(paths, fmt.Sprintf("volumes[%d]", i))
			}
		}
		return paths
	}
}
