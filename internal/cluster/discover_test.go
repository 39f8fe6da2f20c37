//go:build integration

package cluster_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
)

func (s *clusterSuite) TestDiscover() {
	s.createStorageClass("elastic")
	for _, name := range []string{"a", "b"} {
		must(s.admin.CoreV1().Nodes().Create(s.ctx(), &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{"cpu": resource.MustParse("4"), "nvidia.com/gpu": resource.MustParse("2")}},
		}, metav1.CreateOptions{}))(s)
	}
	var found *berthv1.Capabilities
	// Nodes are read from the API server's cache, which may lag.
	s.Require().Eventually(func() bool {
		found, _ = s.controller.Discover(s.ctx())
		return found.GetExtendedResources()["nvidia.com/gpu"] == 4
	}, patience, tick)

	want := fixture.Parse[berthv1.Capabilities](`{storage_classes: [{name: elastic, is_default: true, expandable: true}], extended_resources: {nvidia.com/gpu: 4},
		istio: true, spark: {suspend: true}, knative: {features: [kubernetes.podspec-volumes-emptydir, multi-container]}}`)
	want.KubernetesVersion = must(s.admin.ServerVersion())(s).GitVersion
	fixture.AssertMessage(s.T(), want, found)
}

// This has its own server, as it installs other add-ons and then stops it.
func TestDiscoverReadsTheAddonsSettingsWhileTheClusterAnswers(t *testing.T) {
	server, ctx := kubetest.Start(t), t.Context()
	config, err := clientcmd.RESTConfigFromKubeConfig(server.Kubeconfig())
	require.NoError(t, err)
	controller, err := cluster.New(config, "ours", readSecret)
	require.NoError(t, err)
	w := fixture.Workload(1, "service: {}")
	snapshot, err := controller.Read(ctx, w.Deployment)
	require.NoError(t, err)
	_, err = controller.Converge(ctx, nil, w.Deployment, w.Revision, snapshot, fixture.Now)
	require.ErrorAs(t, err, new(*cluster.Refusal), "a kind that the cluster lacks")
	installAddons(t, config)

	var found *berthv1.Capabilities
	require.Eventually(t, func() bool {
		found, _ = controller.Discover(ctx)
		return found.GetKnative() != nil && found.GetSpark() != nil
	}, patience, tick)
	fixture.AssertMessage(t, fixture.Parse[berthv1.KnativeCapabilities](`{
		features: [kubernetes.podspec-nodeselector, kubernetes.podspec-tolerations, kubernetes.podspec-volumes-emptydir],
		hpa: true, zero_initial_scale: true, max_scale_limit: 50, domain_template: "{{.Name}}.{{.Domain}}"}`), found.Knative)
	fixture.AssertMessage(t, &berthv1.SparkCapabilities{Webhook: true}, found.Spark)
	assert.False(t, found.Istio)
	require.NoError(t, controller.Ping(ctx))

	server.Stop()
	_, discovering := controller.Discover(ctx)
	_, reading := controller.Read(ctx, fixture.Workload(1, plain).Deployment)
	for _, err := range []error{controller.Ping(ctx), discovering, reading} {
		assert.True(t, cluster.Unreachable(err), err)
	}
}

func installAddons(t *testing.T, config *rest.Config) {
	t.Helper()
	text, err := os.ReadFile("testdata/addons.yaml")
	require.NoError(t, err)
	for document := range strings.SplitSeq(string(text), "---\n") {
		var object unstructured.Unstructured
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		plural := object.GroupVersionKind().GroupVersion().WithResource(strings.ToLower(object.GetKind()) + "s")
		_, err := dynamic.NewForConfigOrDie(config).Resource(plural).Namespace(object.GetNamespace()).Create(t.Context(), &object, metav1.CreateOptions{})
		require.NoError(t, err)
	}
}
