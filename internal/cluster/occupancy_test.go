//go:build integration

package cluster_test

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/berth-ml/berth/internal/capacity/objecttest"
	"github.com/berth-ml/berth/internal/cluster"
)

func (s *clusterSuite) TestOccupancyNamesWhatItMayNotListAndAnotherAutoscaler() {
	whole := must(s.controller.Occupancy(s.ctx(), "default"))(s)
	s.Empty(whole.Unread)
	s.Empty(whole.Autoscaler)

	create := metav1.CreateOptions{}
	must(s.admin.CoreV1().ConfigMaps(metav1.NamespaceSystem).Create(s.ctx(), objecttest.With(new(corev1.ConfigMap), "metadata: {name: cluster-autoscaler-status}"), create))(s)
	must(s.admin.RbacV1().ClusterRoles().Create(s.ctx(), objecttest.With(new(rbacv1.ClusterRole),
		`metadata: {name: narrow}, rules: [{apiGroups: [""], resources: [nodes, pods, configmaps], verbs: [get, list]}]`), create))(s)
	must(s.admin.RbacV1().ClusterRoleBindings().Create(s.ctx(), objecttest.With(new(rbacv1.ClusterRoleBinding),
		"metadata: {name: narrow}, roleRef: {kind: ClusterRole, name: narrow}, subjects: [{kind: User, name: narrow}]"), create))(s)
	config := rest.CopyConfig(s.config)
	config.Impersonate.UserName = "narrow"
	controller := must(cluster.New(config, "ours", readSecret))(s)
	// The authorizer hears of a change a moment later.
	s.EventuallyWithT(func(c *assert.CollectT) {
		part, err := controller.Occupancy(s.ctx(), "default")
		require.NoError(c, err)
		assert.Subset(c, part.Unread, []string{"catalogs", "nodegroups", "persistentvolumes"})
		assert.NotContains(c, part.Unread, "pods")
		assert.Equal(c, "the cluster autoscaler", part.Autoscaler)
	}, patience, tick)
}
