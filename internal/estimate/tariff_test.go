package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	. "github.com/berth-ml/berth/internal/capacity/objecttest" //nolint:revive // It is the tests' vocabulary.
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/estimate"
)

// read fills a message from YAML without its outer braces.
func read[M proto.Message](t *testing.T, message M, text string) M {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte("{" + text + "}"))
	require.NoError(t, err)
	require.NoError(t, protojson.Unmarshal(encoded, message))
	return message
}

func TestTariff(t *testing.T) {
	const room, unknown, rates = "cpu=4 memory=16Gi", -1, "cpu: 0.1, memory_gib: 0.01"
	typed := Labels("node.kubernetes.io/instance-type: c6i.xlarge")
	machines := cluster.Machines{
		Nodes: []corev1.Node{
			*Node("bought", room, typed), *Node("typed", room, typed), *Node("spot", room, typed, Labels("karpenter.sh/capacity-type: spot")),
			*Node("attached", room+" gpu=1", typed), *Node("own", room+" gpu=2", Labels("nvidia.com/gpu.product: Tesla-T4, pool: small")),
			*Node("cells", "cpu=1000", Labels(`berth.dev/cells: "true"`)),
		},
		Groups: []capacityv1.NodeGroup{*With(new(capacityv1.NodeGroup), "status: {machines: [{name: m, node: bought, usdPerHour: 2}]}")},
		Cells:  []capacityv1.Cell{*With(new(capacityv1.Cell), "spec: {pod: {uid: housed}, usdPerHour: 0.5}")},
	}
	for name, c := range map[string]struct {
		prices string
		pod    *corev1.Pod
		want   float64
	}{
		"berth-capacity's price comes first": {"machine_types: {c6i.xlarge: 8}", Pod("a", "cpu=1 memory=8Gi", On("bought")), 1},
		"a type's price comes before a list": {"cloud: aws, machine_types: {c6i.xlarge: 8}", Pod("a", "cpu=1 memory=1Gi", On("typed")), 2},
		"the list comes before the rates":    {"cloud: aws, " + rates, Pod("a", "cpu=2", On("typed")), 0.085},
		"the list has no spot price":         {"cloud: aws", Pod("a", "cpu=2", On("spot")), unknown},
		"nor one for GPUs that are attached": {"cloud: aws", Pod("a", "cpu=2", On("attached")), unknown},
		"no prices":                          {"", Pod("a", "cpu=1", On("own")), unknown},
		"rates add up":                       {rates, Pod("a", "cpu=2 memory=4Gi", On("own")), 0.24},
		"a GPU without a rate":               {rates, Pod("a", "gpu=1", On("own")), unknown},
		"a share of a GPU":                   {rates + ", gpu: 2", Pod("a", "", Share("0.25"), On("own")), 0.5},
		"a GPU by its model":                 {rates + ", gpu: 2, gpu_types: {Tesla-T4: 3}", Pod("a", "gpu=2", On("own")), 6},
		"a GPU by the environment's name":    {rates + ", gpu_types: {little: 4, other: 9}", Pod("a", "gpu=1", On("own")), 4},
		"a cell":                             {rates, Pod("housed", "cpu=1", On("cells")), 0.5},
		"a cell that has gone":               {"", Pod("a", "cpu=1", On("cells"), `metadata: {annotations: {berth.dev/cell: '{"usdPerHour": 0.7}'}}`), 0.7},
		"a pod that has yet to get its cell": {rates, Pod("a", "cpu=1", On("cells")), unknown},
		"a node that has joined in between":  {rates, Pod("a", "cpu=1", On("new")), unknown},
	} {
		t.Run(name, func(t *testing.T) {
			environment := read(t, new(berthv1.Environment), "gpu_types: {little: {node_selector: {pool: small}}}, prices: {"+c.prices+"}")
			usd, known := estimate.NewTariff(environment, machines).Pod(c.pod)
			assert.Equal(t, c.want != unknown, known)
			assert.InDelta(t, max(c.want, 0), usd, 1e-9)
		})
	}
}

func TestReservedCountsSidecarsAndShares(t *testing.T) {
	pod := Pod("a", "cpu=1 memory=1Gi", Share("0.5"), "spec: {initContainers: [{name: s, restartPolicy: Always, resources: {requests: {cpu: 250m}}}]}")
	assert.Equal(t, estimate.Reserved{Cores: 1.25, Bytes: 1 << 30, GPUs: 0.5}, estimate.ReservedBy(pod))
}
