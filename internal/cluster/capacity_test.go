package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/encoding/protojson"
	corev1 "k8s.io/api/core/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/objecttest"
)

func TestCapacityCountsWhatBootsAndTakesNoUnknownPriceForZero(t *testing.T) {
	const ready = "status: {conditions: [{type: Ready, status: 'True'}]}"
	nodes := []corev1.Node{*objecttest.Node("a", "gpu=2", ready), *objecttest.Node("own", "gpu=1"), *objecttest.Node("cells", "gpu=32", objecttest.Labels(`berth.dev/cells: "true"`))}
	group := objecttest.With(&capacityv1.NodeGroup{}, `metadata: {name: g}, spec: {max: 3}, status: {machineType: t, gpus: 2, size: 2, ready: 1, machines: [
		{name: first, node: a, phase: Ready, usdPerHour: 0.1}, {name: b, phase: Booting, zone: z, usdPerHour: 0.2}]}`)
	cell := objecttest.With(&capacityv1.Cell{}, `metadata: {name: cell}, spec: {type: u, zone: z, gpus: 1, gpuType: t4, usdPerHour: 0.5}, status: {phase: Running}`)
	machines := Machines{Nodes: nodes, Groups: []capacityv1.NodeGroup{*group}, Cells: []capacityv1.Cell{*cell}}
	assert.JSONEq(t, `{"gpus": 6, "usdPerHour": 0.8, "unpricedNodes": 1,
		"groups": [{"name": "g", "machineType": "t", "maxSize": 3, "size": 2, "ready": 1}],
		"nodes": [
			{"name": "a", "group": "g", "phase": "ready", "machineType": "t", "gpus": 2, "usdPerHour": 0.1},
			{"name": "b", "group": "g", "phase": "booting", "machineType": "t", "zone": "z", "gpus": 2, "usdPerHour": 0.2},
			{"name": "cell", "phase": "ready", "machineType": "u", "zone": "z", "gpus": 1, "gpuType": "t4", "usdPerHour": 0.5},
			{"name": "own", "phase": "not_ready", "gpus": 1}]}`, protojson.Format(machines.Capacity(func(*corev1.Node) *float64 { return nil })))
}
