package worker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster"
)

func TestGPUsAreCountedByShareAndNamedByType(t *testing.T) {
	a100 := map[string]string{"nvidia.com/gpu.product": "NVIDIA-A100"}
	environment := &berthv1.Environment{GpuTypes: map[string]*berthv1.GpuType{
		"a100": {NodeSelector: a100}, "a10-slice": {NodeSelector: a100, Resource: "nvidia.com/mig-1g.5gb"},
	}}
	node := func(name string, labels map[string]string) corev1.Node {
		return corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	}
	now := time.Now()
	prices := newPriceList(environment, cluster.Machines{Nodes: []corev1.Node{
		node("named", a100), node("unnamed", map[string]string{capacityv1.LabelGPUType: "l4"}), node("cells", map[string]string{capacityv1.LabelCells: "true"}),
	}}, now)

	for _, test := range []struct {
		node, resource string
		annotations    map[string]string
		gpus           float64
		gpuType        string
	}{
		{"named", "nvidia.com/gpu", nil, 2, "a100"},
		{"named", "nvidia.com/mig-1g.5gb", nil, 2, "a10-slice"},
		{"named", "cpu", map[string]string{capacityv1.AnnotationGPUShare: "0.25"}, 0.25, "a100"},
		{"named", "example.com/nic", nil, 0, ""},
		{"unnamed", "nvidia.com/gpu", nil, 2, "l4"},
		{"cells", "nvidia.com/gpu", map[string]string{capacityv1.CellPrefix + capacityv1.CellGPUType: "t4"}, 2, "t4"},
		{"gone", "nvidia.com/gpu", nil, 2, ""},
	} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Annotations: test.annotations}, Spec: corev1.PodSpec{NodeName: test.node, Containers: []corev1.Container{
			{Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceName(test.resource): resource.MustParse("2")}}},
		}}}
		readings, err := prices.read(t.Context(), &view{environment: environment}, []cluster.Stay{{Pod: pod}}, now)
		require.NoError(t, err)
		assert.Equal(t, []any{test.gpus, test.gpuType}, []any{readings[0].GPUs, readings[0].GPUType}, "%s on %s", test.resource, test.node)
		assert.Nil(t, readings[0].USDPerHour)
	}
}
