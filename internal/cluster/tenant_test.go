//go:build integration

package cluster_test

import (
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
)

// fence makes one pass with a cache that is up to date. The quota is YAML, or "" for none.
func (s *clusterSuite) fence(quota string, create bool) (requests []string, err error) {
	tenant := cluster.Tenant{Project: s.project, Namespace: s.namespace, Environment: s.environment}
	if quota != "" {
		tenant.Quota = fixture.Parse[berthv1.Quota](quota)
	}
	cache, _ := s.watch()
	requests = s.traffic.during(func() { err = s.controller.Fence(s.ctx(), cache, tenant, create) })
	return requests, err
}

func (s *clusterSuite) hardLimits() map[corev1.ResourceName]string {
	limits := map[corev1.ResourceName]string{}
	for name, amount := range must(s.admin.CoreV1().ResourceQuotas(s.namespace).Get(s.ctx(), "berth", metav1.GetOptions{}))(s).Spec.Hard {
		limits[name] = amount.String()
	}
	return limits
}

func (s *clusterSuite) networkPolicy() *networkingv1.NetworkPolicy {
	return must(s.admin.NetworkingV1().NetworkPolicies(s.namespace).Get(s.ctx(), "berth", metav1.GetOptions{}))(s)
}

func (s *clusterSuite) admitted() []string {
	return s.networkPolicy().Spec.Ingress[0].From[0].NamespaceSelector.MatchExpressions[0].Values
}

// tryPod returns a pod as the API server would admit it.
func (s *clusterSuite) tryPod(container corev1.Container) (*corev1.Pod, error) {
	container.Name, container.Image = "main", "hello:1"
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "try"}, Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
	return s.admin.CoreV1().Pods(s.namespace).Create(s.ctx(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
}

func (s *clusterSuite) TestAFenceClosesTheNamespaceAndASecondPassAsksNothing() {
	const quota = `{cpu: "0.5", memory: 1.1Gi, gpu: 0, deployments: 3}`
	must(s.fence(quota, true))(s)

	s.Equal(map[corev1.ResourceName]string{"requests.cpu": "500m", "requests.memory": "1181116007", "requests.nvidia.com/gpu": "0"}, s.hardLimits())
	policy := s.networkPolicy().Spec
	s.Empty(policy.PodSelector, "it is for all pods")
	s.Equal([]networkingv1.PolicyType{networkingv1.PolicyTypeIngress}, policy.PolicyTypes, "egress is open")
	s.Subset(s.admitted(), []string{s.namespace, "knative-serving", "monitoring"})

	_, err := s.tryPod(corev1.Container{SecurityContext: &corev1.SecurityContext{Privileged: new(true)}})
	s.ErrorContains(err, `violates PodSecurity "baseline`)
	// The API server learns of a LimitRange through a watch.
	s.Require().EventuallyWithT(func(c *assert.CollectT) {
		pod, err := s.tryPod(corev1.Container{})
		require.NoError(c, err)
		requests := pod.Spec.Containers[0].Resources.Requests
		assert.Equal(c, "25m 32Mi", fmt.Sprint(requests.Cpu(), requests.Memory()))
	}, patience, tick)

	s.Empty(must(s.fence(quota, true))(s))
	cache, _ := s.watch()
	s.True(cache.Fenced(s.namespace))
	s.False(cache.Fenced("default"))
}

func (s *clusterSuite) TestAFenceFollowsTheQuotaAndThePolicy() {
	must(s.fence(`{cpu: "4", gpu: 2}`, true))(s)
	must(s.fence(`{cpu: "2", memory: 1Gi}`, false))(s)
	s.Equal(map[corev1.ResourceName]string{"requests.cpu": "2", "requests.memory": "1Gi"}, s.hardLimits())

	s.environment.Policy = &berthv1.Policy{AdmittedNamespaces: []string{"gateway"}}
	must(s.fence(`{deployments: 3}`, false))(s)
	s.Equal([]string{s.namespace, "gateway"}, s.admitted())
	s.Empty(must(s.admin.CoreV1().ResourceQuotas(s.namespace).List(s.ctx(), metav1.ListOptions{}))(s).Items, "counts are Berth's alone to hold")
	s.Empty(must(s.admin.CoreV1().LimitRanges(s.namespace).List(s.ctx(), metav1.ListOptions{}))(s).Items)
	s.Empty(must(s.fence("", false))(s))
}

func (s *clusterSuite) TestAFenceIsRepairedAndOutlivesADeployment() {
	must(s.fence(`{cpu: "4"}`, true))(s)
	policy := s.networkPolicy()
	policy.Spec.Ingress = []networkingv1.NetworkPolicyIngressRule{{}}
	must(s.admin.NetworkingV1().NetworkPolicies(s.namespace).Update(s.ctx(), policy, metav1.UpdateOptions{}))(s)
	s.Require().NoError(s.admin.CoreV1().ResourceQuotas(s.namespace).Delete(s.ctx(), "berth", metav1.DeleteOptions{}))

	must(s.fence(`{cpu: "4"}`, false))(s)
	must(s.controller.Delete(s.ctx(), s.deploy(1, plain).Deployment, true))(s)
	s.Contains(s.admitted(), s.namespace)
	s.Len(s.hardLimits(), 1)
}

func (s *clusterSuite) TestAFenceMakesNoNamespaceUnaskedAndEntersNoOthers() {
	namespaces := s.admin.CoreV1().Namespaces()
	must(s.fence(`{cpu: "4"}`, false))(s)
	_, err := namespaces.Get(s.ctx(), s.namespace, metav1.GetOptions{})
	s.Require().True(apierrors.IsNotFound(err), err)

	theirs := must(namespaces.Create(s.ctx(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}, metav1.CreateOptions{}))(s)
	for _, create := range []bool{false, true} {
		s.Empty(s.traffic.writesDuring(func() { _, err = s.fence(`{cpu: "4"}`, create) }))
		s.requireRefusal(err, berthv1.ReasonConflict, "is not this project's")
	}
	s.Equal(theirs, must(namespaces.Get(s.ctx(), s.namespace, metav1.GetOptions{}))(s))
}

func (s *clusterSuite) TestInvariant4AnAdminsObjectStandsInForOnlyItsPartOfTheFence() {
	s.deploy(1, plain)
	ranges := s.admin.CoreV1().LimitRanges(s.namespace)
	theirs := must(ranges.Create(s.ctx(), &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Name: "berth"}}, metav1.CreateOptions{}))(s)

	_, err := s.fence(`{cpu: "4"}`, true)
	s.requireRefusal(err, berthv1.ReasonConflict, "berth")
	s.Len(s.hardLimits(), 1)
	s.Contains(s.admitted(), s.namespace)

	must(s.fence("", false))(s)
	s.Equal(theirs, must(ranges.Get(s.ctx(), "berth", metav1.GetOptions{}))(s))
}
