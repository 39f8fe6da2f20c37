package pod_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
)

func TestAPodEndsWithItsLastContainerOrElseItsLastCondition(t *testing.T) {
	second := func(n int64) metav1.Time { return metav1.Unix(1e9+n, 0) }
	ended := func(at metav1.Time) []corev1.ContainerStatus {
		return []corev1.ContainerStatus{{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: at}}}}
	}
	for name, test := range map[string]struct {
		phase      corev1.PodPhase
		main, init []corev1.ContainerStatus
		want       time.Time
	}{
		"between restarts":     {corev1.PodRunning, ended(second(20)), nil, time.Time{}},
		"finished":             {corev1.PodSucceeded, ended(second(20)), ended(second(12)), second(20).Time},
		"with a sidecar":       {corev1.PodSucceeded, ended(second(20)), ended(second(25)), second(25).Time},
		"refused by a kubelet": {corev1.PodFailed, nil, nil, second(30).Time},
		"lost with its node":   {corev1.PodFailed, []corev1.ContainerStatus{{}}, ended(second(12)), second(30).Time},
		"at an unknown time":   {corev1.PodFailed, ended(metav1.Unix(0, 0)), nil, second(30).Time},
	} {
		p := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "a"}, Status: corev1.PodStatus{
			Phase: test.phase, ContainerStatuses: test.main, InitContainerStatuses: test.init,
			Conditions: []corev1.PodCondition{
				{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: second(30)},
				{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: second(10)},
			},
		}}
		assert.Equal(t, second(10).Time, pod.BoundAt(p), name)
		assert.Equal(t, test.want, pod.EndedAt(p), name)
	}
}

func TestAPodThatWaitsForANodeOrACellIsNotBound(t *testing.T) {
	p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.Now()}}
	assert.Zero(t, pod.BoundAt(p))
	p.Spec.NodeName, p.Spec.NodeSelector = "cells", map[string]string{capacityv1.LabelCells: "true"}
	assert.Zero(t, pod.BoundAt(p))
	p.Status.StartTime = new(metav1.Unix(1e9, 0))
	assert.Equal(t, p.Status.StartTime.Time, pod.BoundAt(p))
}

func TestOwnLabelsLeaveOutWhatProgramsAdd(t *testing.T) {
	own := map[string]string{"team": "risk", "app.kubernetes.io/name": "a", "example.com/b": "", "spark-role": "executor"}
	all := map[string]string{"app": "a-00001", "serving.knative.dev/revision": "a-00001"}
	for _, key := range []string{
		"berth.dev/run", "job-name", "batch.kubernetes.io/controller-uid", "statefulset.kubernetes.io/pod-name", "spark-exec-id",
		"spark-app-selector", "sparkoperator.k8s.io/submission-id", "scheduling.x-k8s.io/pod-group", "service.istio.io/canonical-revision",
	} {
		all[key] = "a"
	}
	maps.Copy(all, own)
	assert.Equal(t, own, pod.OwnLabels(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: all}}))
}
