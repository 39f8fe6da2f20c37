package addons

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// This is what fails when an upgrade of an add-on needs a new patch.
func TestRenderedAddonsNeedNoRegistryAndLittleCPU(t *testing.T) {
	objects, err := Config{Programs: "/cache/addons-1", Kubernetes: "/cache/kubernetes-1"}.render(t.Context())
	require.NoError(t, err)

	var milliCPU int64
	for _, object := range objects {
		content, err := object.MarshalJSON()
		require.NoError(t, err)
		for _, placeholder := range []string{"${image:", "-ip}", "ko://", `version":"devel`} {
			assert.NotContains(t, string(content), placeholder, describe(object))
		}
		if !isDeployment(object) {
			continue
		}
		var deployment appsv1.Deployment
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment))
		for _, container := range deployment.Spec.Template.Spec.Containers {
			assert.True(t, strings.HasPrefix(container.Image, "dev.local/berth/"), "%s uses %s", describe(object), container.Image)
			milliCPU += container.Resources.Requests.Cpu().MilliValue()
		}
	}
	assert.InDelta(t, 100, milliCPU, 50)
}

func TestAPatchMustFindItsObject(t *testing.T) {
	patches, err := decode("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: gone, namespace: ns}")
	require.NoError(t, err)
	assert.EqualError(t, customise(nil, patches), "there is no ConfigMap ns/gone to patch")
}

func TestReadinessFromThePreviousRunDoesNotCount(t *testing.T) {
	started := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	pod := &corev1.Pod{Status: corev1.PodStatus{
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		ContainerStatuses: []corev1.ContainerStatus{{
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(started)}},
		}},
	}}
	assert.NoError(t, readySince(pod, started.Add(-time.Minute)))
	assert.ErrorContains(t, readySince(pod, started.Add(time.Minute)), "has not started")
}
