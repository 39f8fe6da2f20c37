package addons

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
