//go:build integration

package addons

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// This is what fails when an upgrade of an add-on needs a new patch.
func TestRenderedAddonsNeedNoRegistryAndLittleCPU(t *testing.T) {
	objects, err := Config{Programs: "/cache/addons-1", Kubernetes: "/cache/kubernetes-1"}.render(t.Context())
	require.NoError(t, err)

	var milliCPU int64
	for _, object := range objects {
		content, err := object.MarshalJSON()
		require.NoError(t, err)
		for _, placeholder := range []string{"${image:", "-ip}", "ko://", `version":"devel`} {
			assert.NotContains(t, string(content), placeholder, describe(object))
		}
		if !isDeployment(object) {
			continue
		}
		var deployment appsv1.Deployment
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment))
		for _, container := range deployment.Spec.Template.Spec.Containers {
			assert.True(t, strings.HasPrefix(container.Image, "dev.local/berth/"), "%s uses %s", describe(object), container.Image)
			milliCPU += container.Resources.Requests.Cpu().MilliValue()
		}
	}
	assert.InDelta(t, 100, milliCPU, 50)
}
