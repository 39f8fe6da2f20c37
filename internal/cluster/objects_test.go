//go:build integration

package cluster_test

import (
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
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
	s.bind(must(client.Create(s.ctx(), &wanted, metav1.CreateOptions{}))(s))
}

func (s *clusterSuite) bind(claim *corev1.PersistentVolumeClaim) {
	client := s.admin.CoreV1().PersistentVolumeClaims(s.namespace)
	claim.Finalizers = nil // No controller is there to release it.
	claim = must(client.Update(s.ctx(), claim, metav1.UpdateOptions{}))(s)
	claim.Status.Phase = corev1.ClaimBound
	must(client.UpdateStatus(s.ctx(), claim, metav1.UpdateOptions{}))(s)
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

func (s *clusterSuite) clientFor(object *unstructured.Unstructured) dynamic.ResourceInterface {
	plural, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return s.objects.Resource(plural).Namespace(s.namespace)
}

// create makes an object from YAML.
func (s *clusterSuite) create(text string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	s.Require().NoError(yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), object))
	return must(s.clientFor(object).Create(s.ctx(), object, metav1.CreateOptions{FieldManager: "by-hand"}))(s)
}

// live returns the object as the cluster has it now.
func (s *clusterSuite) live(object *unstructured.Unstructured) *unstructured.Unstructured {
	return must(s.clientFor(object).Get(s.ctx(), object.GetName(), metav1.GetOptions{}))(s)
}

func (s *clusterSuite) deployment() *appsv1.Deployment {
	return must(s.admin.AppsV1().Deployments(s.namespace).Get(s.ctx(), "scorer", metav1.GetOptions{}))(s)
}

// observeStatefulSet says that the controller has seen the set as it is now.
func (s *clusterSuite) observeStatefulSet() {
	set := s.statefulSet()
	set.Status.ObservedGeneration = set.Generation
	must(s.admin.AppsV1().StatefulSets(s.namespace).UpdateStatus(s.ctx(), set, metav1.UpdateOptions{}))(s)
}
