//go:build integration

package cluster_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/stretchr/testify/assert"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/berth-ml/berth/internal/cluster"
)

// example returns the objects of one kind in the file that admins apply.
func example[T any](s *clusterSuite, kind string) (objects []T) {
	text := must(os.ReadFile("../../examples/admin/rbac.yaml"))(s)
	for document := range strings.SplitSeq(string(text), "---\n") {
		if strings.Contains(document, "\nkind: "+kind+"\n") {
			var object T
			s.Require().NoError(yaml.UnmarshalStrict([]byte(document), &object))
			objects = append(objects, object)
		}
	}
	return objects
}

func (s *clusterSuite) TestTheExampleAccountHasEveryPermissionAndOneWithLessIsToldWhatItLacks() {
	roles, bindings := s.admin.RbacV1().ClusterRoles(), s.admin.RbacV1().ClusterRoleBindings()
	for _, role := range example[rbacv1.ClusterRole](s, "ClusterRole") {
		must(roles.Create(s.ctx(), &role, metav1.CreateOptions{}))(s)
	}
	for _, binding := range example[rbacv1.ClusterRoleBinding](s, "ClusterRoleBinding") {
		must(bindings.Create(s.ctx(), &binding, metav1.CreateOptions{}))(s)
	}
	config := rest.CopyConfig(s.config)
	config.Impersonate.UserName = "system:serviceaccount:berth-system:berth"
	controller := must(cluster.New(config, "ours", readSecret))(s)
	// The authorizer hears of a change a moment later.
	lacks := func(want ...string) {
		s.Require().EventuallyWithT(func(c *assert.CollectT) {
			missing, err := controller.MissingPermissions(s.ctx())
			assert.NoError(c, err)
			assert.Equal(c, fmt.Sprint(want), fmt.Sprint(missing))
		}, patience, tick)
	}
	lacks()
	must(controller.Discover(s.ctx()))(s)
	must(controller.IngressClasses(s.ctx()))(s)

	s.Require().NoError(bindings.Delete(s.ctx(), "berth-spark", metav1.DeleteOptions{}))
	role := must(roles.Get(s.ctx(), "berth", metav1.GetOptions{}))(s)
	for i, rule := range role.Rules {
		switch rule.Resources[0] {
		case "jobs", "pods/log":
			role.Rules[i].Verbs = []string{"list", "watch", "create", "patch"}
		case "customresourcedefinitions":
			role.Rules[i].ResourceNames = []string{"other"}
		}
	}
	must(roles.Update(s.ctx(), role, metav1.UpdateOptions{}))(s)
	lacks(
		"get on pods/log",
		"get, delete on jobs.batch",
		"get on customresourcedefinitions.apiextensions.k8s.io sparkapplications.sparkoperator.k8s.io",
		"get, create, update, deletecollection on pods",
		"update, deletecollection on services",
		"update, deletecollection on configmaps",
		"update, deletecollection on persistentvolumeclaims",
	)
}

func (s *clusterSuite) TestTheExampleRolesGrantNoMoreThanIsNeeded() {
	var granted, needed []string
	for _, role := range example[rbacv1.ClusterRole](s, "ClusterRole") {
		for _, rule := range role.Rules {
			for _, resource := range rule.Resources {
				granted = append(granted, fmt.Sprintln(role.Name, rule.APIGroups, resource, strings.Join(rule.ResourceNames, ","), rule.Verbs))
			}
		}
	}
	for _, p := range cluster.Permissions() {
		role := "berth"
		if p.Purpose == cluster.ForSparkDrivers {
			role = "berth-spark"
		}
		needed = append(needed, fmt.Sprintln(role, []string{p.Group}, strings.TrimSuffix(p.Resource+"/"+p.Subresource, "/"), p.Name, p.Verbs))
	}
	s.ElementsMatch(needed, granted)
}

func (s *clusterSuite) TestIngressClassesTellsTheDefault() {
	for name, isDefault := range map[string]string{"inner": "false", "outer": "true"} {
		must(s.admin.NetworkingV1().IngressClasses().Create(s.ctx(), &networkingv1.IngressClass{
			ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{networkingv1.AnnotationIsDefaultIngressClass: isDefault}},
			Spec:       networkingv1.IngressClassSpec{Controller: "example.com/ingress"},
		}, metav1.CreateOptions{}))(s)
	}
	s.Equal(map[string]bool{"inner": false, "outer": true}, must(s.controller.IngressClasses(s.ctx()))(s))
	// A default class would be given to other tests' Ingresses.
	s.NoError(s.admin.NetworkingV1().IngressClasses().DeleteCollection(s.ctx(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}
