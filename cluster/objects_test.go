//go:build integration

package cluster_test

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/cluster/internal/fixture"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// What an admin, or one of Kubernetes' controllers, does in the test's namespace.

func (s *clusterSuite) statefulSet() *appsv1.StatefulSet {
	return must(s.admin.AppsV1().StatefulSets(s.namespace).Get(s.ctx(), "scorer", metav1.GetOptions{}))(s)
}

func (s *clusterSuite) updateStatefulSet(change func(*appsv1.StatefulSet)) {
	set := s.statefulSet()
	change(set)
	must(s.admin.AppsV1().StatefulSets(s.namespace).Update(s.ctx(), set, metav1.UpdateOptions{}))(s)
}

func (s *clusterSuite) services() (names []string) {
	for _, item := range must(s.admin.CoreV1().Services(s.namespace).List(s.ctx(), metav1.ListOptions{}))(s).Items {
		names = append(names, item.Name)
	}
	return names
}

func (s *clusterSuite) createService(name string, labels map[string]string) *corev1.Service {
	return must(s.admin.CoreV1().Services(s.namespace).Create(s.ctx(), &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone},
	}, metav1.CreateOptions{}))(s)
}

func (s *clusterSuite) createNamespace(labels map[string]string) {
	must(s.admin.CoreV1().Namespaces().Create(s.ctx(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace, Labels: labels}}, metav1.CreateOptions{}))(s)
}

// createOurNamespace makes a namespace that an admin has handed over.
func (s *clusterSuite) createOurNamespace() {
	s.createNamespace(map[string]string{
		workload.LabelInstallation: "ours", workload.LabelProject: s.project, workload.LabelEnvironment: s.environment.Name,
	})
}

func (s *clusterSuite) createPod(name string, owner metav1.Object, kind string, template corev1.PodTemplateSpec, steps ...fixture.Step) *corev1.Pod {
	wanted, client := fixture.Pod(name, template, steps...), s.admin.CoreV1().Pods(s.namespace)
	wanted.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true)}}
	created := must(client.Create(s.ctx(), wanted, metav1.CreateOptions{}))(s)
	created.Status = wanted.Status
	return must(client.UpdateStatus(s.ctx(), created, metav1.UpdateOptions{}))(s)
}

// createMember makes the StatefulSet's first pod.
func (s *clusterSuite) createMember(steps ...fixture.Step) *corev1.Pod {
	set := s.statefulSet()
	return s.createPod("scorer-0", set, "StatefulSet", set.Spec.Template, steps...)
}

// createClaim makes the bound claim of the StatefulSet's first pod.
func (s *clusterSuite) createClaim() {
	wanted, client := s.statefulSet().Spec.VolumeClaimTemplates[0], s.admin.CoreV1().PersistentVolumeClaims(s.namespace)
	wanted.Name = "data-scorer-0"
	created := must(client.Create(s.ctx(), &wanted, metav1.CreateOptions{}))(s)
	created.Finalizers = nil // No controller is there to release it.
	created = must(client.Update(s.ctx(), created, metav1.UpdateOptions{}))(s)
	created.Status.Phase = corev1.ClaimBound
	must(client.UpdateStatus(s.ctx(), created, metav1.UpdateOptions{}))(s)
}

func (s *clusterSuite) claims() []corev1.PersistentVolumeClaim {
	return must(s.admin.CoreV1().PersistentVolumeClaims(s.namespace).List(s.ctx(), metav1.ListOptions{}))(s).Items
}

// createStorageClass makes a default class that can grow, for this test only.
func (s *clusterSuite) createStorageClass(name string) {
	client := s.admin.StorageV1().StorageClasses()
	must(client.Create(s.ctx(), &storagev1.StorageClass{
		ObjectMeta:  metav1.ObjectMeta{Name: name, Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
		Provisioner: "example.com/none", AllowVolumeExpansion: new(true),
	}, metav1.CreateOptions{}))(s)
	s.T().Cleanup(func() { s.NoError(client.Delete(context.Background(), name, metav1.DeleteOptions{})) })
}
