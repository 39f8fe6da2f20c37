//go:build integration

package kubetest_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/berth-ml/berth/internal/sandbox/kubetest"
)

func TestDataSurvivesAnOutage(t *testing.T) {
	server := kubetest.Start(t)
	config, err := clientcmd.RESTConfigFromKubeConfig(server.Kubeconfig())
	require.NoError(t, err)
	byKubeconfig := corev1client.NewForConfigOrDie(config).Namespaces()
	byToken := corev1client.NewForConfigOrDie(&rest.Config{
		Host:            server.Server(),
		BearerToken:     server.Token(),
		TLSClientConfig: rest.TLSClientConfig{CAData: server.CA()},
	}).Namespaces()

	_, err = byKubeconfig.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "kept"}}, metav1.CreateOptions{})
	require.NoError(t, err)

	server.Stop()
	_, err = byToken.Get(t.Context(), "kept", metav1.GetOptions{})
	require.ErrorContains(t, err, "connection refused")

	server.Restart(t)
	_, err = byToken.Get(t.Context(), "kept", metav1.GetOptions{})
	require.NoError(t, err)
}
