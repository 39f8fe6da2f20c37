//go:build integration

package cluster_test

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// preview returns a plan, and checks that making it has written nothing.
func (s *clusterSuite) preview(w workload.Workload, run *berthv1.Run) (plan *berthv1.Plan) {
	s.T().Helper()
	s.Empty(s.traffic.writesDuring(func() { plan = must(s.controller.Preview(s.ctx(), w.Deployment, w.Revision, run))(s) }))
	return plan
}

func changes(plan *berthv1.Plan) (list []string) {
	for _, object := range plan.GetObjects() {
		list = append(list, object.GetAction()+" "+object.GetKind())
	}
	return list
}

func (s *clusterSuite) TestAPreviewWorksBeforeTheNamespaceExistsAndIsEmptyOnceApplied() {
	s.eachKind(func(w workload.Workload) {
		run, want := &berthv1.Run{Id: "example", Secrets: w.Revision.Secrets}, []string{"create Namespace"}
		for _, object := range s.render(w) {
			want = append(want, "create "+object.GetKind())
		}
		plan := s.preview(w, run)
		s.Equal(want, changes(plan))
		s.False(plan.RestartsPods)

		s.pass(w)
		s.Empty(changes(s.preview(w, nil)))
	})
}

func (s *clusterSuite) TestAPreviewListsWhatWouldChangeAndWhetherPodsRestart() {
	const budget = "disruption_budget: {min_available: 50%}"
	s.deploy(1, "{stateful: {}, "+budget+"}")
	for fields, want := range map[string]string{
		"stateful: {replicas: 2}, " + budget:      "[update StatefulSet] false",
		"stateful: {}, files: {/a: b}, " + budget: "[create ConfigMap update StatefulSet] true",
		"stateful: {}, " + withRoute:              "[create VirtualService delete PodDisruptionBudget] false",

		"stateful: {}, volumes: [{name: a, mount_path: /a, size: 1Gi}], " + budget: "[replace StatefulSet] true",
	} {
		plan := s.preview(s.workload(2, "{"+fields+"}"), nil)
		s.Equal(want, fmt.Sprint(changes(plan), plan.RestartsPods))
	}
}

func (s *clusterSuite) TestAPreviewOfARunLeavesEarlierRunsOut() {
	w := s.workload(1, "{job: {nodes: 2}, files: {/a: b}}")
	s.start(w, "one")

	s.Equal([]string{"create ConfigMap", "create Service", "create Job"}, changes(s.preview(w, &berthv1.Run{Id: "two"})))
}

func (s *clusterSuite) TestAPreviewGivesTheClustersRefusal() {
	refuses := func(spec, reason, saying string) {
		w := s.workload(2, spec)
		_, err := s.controller.Preview(s.ctx(), w.Deployment, w.Revision, nil)
		s.requireRefusal(err, reason, saying)
	}
	const bad = "pod_overrides: {spec: {dnsPolicy: Sometimes}}"

	refuses("{job: {}, "+bad+"}", "rejected", "dnsPolicy")
	s.deploy(1, plain)
	refuses("{stateful: {}, "+bad+"}", "rejected", "dnsPolicy")
	refuses("{stateful: {}, volumes: [{name: a, mount_path: /a, size: 1Gi}], "+bad+"}", "rejected", "dnsPolicy")
	s.createService("scorer", nil)
	refuses(withPort, "conflict", `Service "scorer"`)
}

func (s *clusterSuite) TestAPreviewOfSparkNeedsNoMoreThanBerthsPermissions() {
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: s.project}}
	for _, p := range cluster.Permissions() {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			APIGroups: []string{p.Group}, Resources: []string{strings.TrimSuffix(p.Resource+"/"+p.Subresource, "/")}, Verbs: p.Verbs,
		})
	}
	must(s.admin.RbacV1().ClusterRoles().Create(s.ctx(), role, metav1.CreateOptions{}))(s)
	must(s.admin.RbacV1().ClusterRoleBindings().Create(s.ctx(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: s.project},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: s.project}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.project}},
	}, metav1.CreateOptions{}))(s)
	config := rest.CopyConfig(s.config)
	config.Impersonate.UserName = s.project
	s.controller = must(cluster.New(config, "ours", readSecret))(s)
	s.Require().EventuallyWithT(func(c *assert.CollectT) { assert.NoError(c, s.controller.Ping(s.ctx())) }, patience, tick)

	w := s.workload(1, "spark: {}")
	s.Contains(changes(s.preview(w, &berthv1.Run{Id: "one"})), "create RoleBinding")
	s.start(w, "one")
}

func (s *clusterSuite) TestInvariant8NeitherRenderNorPreviewHasASecretsValues() {
	w := s.withSecret(1, "one")
	s.controller = must(cluster.New(s.config, "ours", nil))(s) // It has no way to read them.
	s.Contains(changes(s.preview(w, nil)), "create Secret")

	secret := s.render(w)[0]
	s.Equal("Secret", secret.GetKind())
	s.NotContains(secret.Object, "data")
	s.NotContains(secret.Object, "stringData")
}
