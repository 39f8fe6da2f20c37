//go:build integration

package cluster_test

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func readSecret(_ context.Context, versionID string) (map[string][]byte, error) {
	return map[string][]byte{"password": []byte("that of " + versionID)}, nil
}

func (s *clusterSuite) withSecret(revision int32, versionID string) workload.Workload {
	w := s.workload(revision, "{stateful: {replicas: 0}, secret_env: {PASSWORD: {secret: db, key: password}}}")
	w.Revision.Secrets = map[string]*berthv1.SecretVersion{"db": {Id: versionID}}
	return w
}

func (s *clusterSuite) secrets() []corev1.Secret {
	return must(s.admin.CoreV1().Secrets(s.namespace).List(s.ctx(), metav1.ListOptions{}))(s).Items
}

func (s *clusterSuite) TestAnOldSecretStaysUntilTheNewRevisionHasTakenOver() {
	s.Require().NoError(s.converge(s.withSecret(1, "one")))
	rotated := s.withSecret(2, "two")
	s.Require().NoError(s.converge(rotated))
	s.Len(s.secrets(), 2)
	s.Empty(s.traffic.writesDuring(func() { s.NoError(s.converge(rotated)) }))

	s.observeStatefulSet()
	s.Require().NoError(s.converge(rotated))
	s.Require().Len(s.secrets(), 1)
	s.Equal("that of two", string(s.secrets()[0].Data["password"]))
	s.Equal(s.secrets()[0].Name, s.statefulSet().Spec.Template.Spec.Containers[0].Env[0].ValueFrom.SecretKeyRef.Name)
}

func (s *clusterSuite) TestInvariant8NoNameOrMarkOfASecretDependsOnItsValues() {
	w := s.withSecret(1, "one")
	s.Require().NoError(s.converge(w))
	before := s.secrets()[0]
	s.Require().NoError(s.admin.CoreV1().Secrets(s.namespace).Delete(s.ctx(), before.Name, metav1.DeleteOptions{}))

	s.controller = must(cluster.New(s.config, "ours", func(context.Context, string) (map[string][]byte, error) {
		return map[string][]byte{"password": []byte("another")}, nil
	}))(s)
	s.Require().NoError(s.converge(w))
	after := s.secrets()[0]
	s.NotEqual(before.Data, after.Data)
	s.Equal([]any{before.Name, before.Labels, before.Annotations}, []any{after.Name, after.Labels, after.Annotations})
}
