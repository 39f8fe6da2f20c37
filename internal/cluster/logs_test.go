//go:build integration

package cluster_test

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
)

func (s *clusterSuite) TestAMissingPreviousLogIsExplained() {
	w := s.own(fixture.Plain(1, "{service: {}}"))
	s.pass(w)
	template, pods := s.deployment().Spec.Template, s.admin.CoreV1().Pods(s.namespace)
	template.Name = "scorer-0"
	pod := must(pods.Create(s.ctx(), &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}, metav1.CreateOptions{}))(s)

	for restarts, why := range []string{"no container of the deployment's pods has restarted", "the node has already removed the container"} {
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{
			{Name: "main", RestartCount: int32(restarts), State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
		}
		pod = must(pods.UpdateStatus(s.ctx(), pod, metav1.UpdateOptions{}))(s)
		s.ErrorContains(s.controller.Logs(s.ctx(), w.Deployment, cluster.LogOptions{Previous: true}, nil), why)
	}
}
