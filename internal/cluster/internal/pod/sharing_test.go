package pod_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
)

func TestOnlyTheMainContainerSeesASharedGPU(t *testing.T) {
	w := fixture.Workload(1, "{job: {}, resources: {gpu: 2}, pod_overrides: {spec: {initContainers: [{name: added, image: cuda}]}}}")
	w.Revision.Scheduler, w.Revision.GpuType = "berth", &berthv1.GpuType{Resource: "nvidia.com/gpu", Shared: true}
	got := pod.Override(w, pod.Template(w))

	assert.Equal(t, "berth", got.Spec.SchedulerName)
	assert.Equal(t, "2", got.Annotations["berth.dev/gpu-share"])
	assert.Equal(t, map[string]string{"berth.dev/gpu-sharing": "true"}, got.Spec.NodeSelector)
	assert.NotContains(t, got.Spec.Containers[0].Resources.Limits, corev1.ResourceName("nvidia.com/gpu"))
	require.Equal(t, pod.VisibleDevices, got.Spec.Containers[0].Env[0].Name)
	assert.Equal(t, "metadata.annotations['berth.dev/gpu-devices']", got.Spec.Containers[0].Env[0].ValueFrom.FieldRef.FieldPath)
	assert.Equal(t, []corev1.EnvVar{{Name: pod.VisibleDevices, Value: "void"}}, got.Spec.InitContainers[0].Env)
}
