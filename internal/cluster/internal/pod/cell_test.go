package pod_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/capacity/cell/order"
	"github.com/berth-ml/berth/internal/capacity/objecttest"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func TestACellIsAskedForInWordsThatTheControllerReads(t *testing.T) {
	w := fixture.Workload(1, "{job: {}, resources: {gpu: 2, gpu_type: t4}, cell: {spot: true, or_on_demand: true, machine_type: g4*, disk: 200Gi}}")
	w.Revision.GpuType.NodeSelector = map[string]string{"nvidia.com/gpu.product": "Tesla-T4"}
	template := pod.Template(w)
	assert.Equal(t, map[string]string{"berth.dev/cells": "true"}, template.Spec.NodeSelector)
	got, err := order.Read(&corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}, order.Allow{})
	assert.NoError(t, err)
	assert.Equal(t, order.Order{
		CPU: 100, Memory: 256 << 20, GPUs: 2, GPUResource: "nvidia.com/gpu", GPUType: "t4", Type: "g4*",
		Markets: []price.Market{price.Spot, price.OnDemand}, Extras: order.Extras{DiskGiB: 200},
	}, got)
}

func TestCheckRefusesWhatNoCellHas(t *testing.T) {
	for fields, want := range map[string][]string{
		`cell: {}, volumes: [{name: a, scratch: true}, {name: b, claim: c}]`: {"spec.volumes[1]: cannot be mounted in a cell"},
		`cell: {disk: 100Mi}`: {"spec.cell.disk: 100Mi is not from 1Gi"},
		`cell: {}, scheduling: {topology_spread: [{topology_key: a}]}`: {"spec.scheduling.topology_spread: has no meaning in a cell"},
	} {
		fixture.AssertViolations(t, want, pod.Check(fixture.Workload(1, "{job: {}, "+fields+"}"), pod.Template, nil))
	}
}

func TestAPodSaysWhatBecomesOfItsCell(t *testing.T) {
	describe := func(patch string) *berthv1.Pod {
		return pod.Describe(objecttest.Pod("pod", "", `spec: {nodeName: cells, nodeSelector: {berth.dev/cells: "true"}}`, patch), workload.Live{}, fixture.Now)
	}
	for condition, want := range map[string]string{
		`status: "True", message: a`:                       "booting: waiting for a cell: a",
		`status: "False", reason: NoMachine, message: b`:   "unschedulable: waiting for a cell: b",
		`status: "False", reason: CellRefused, message: c`: "cannot_start: no cell can run the pod: c",
	} {
		got := describe("status: {conditions: [{type: berth.dev/MachineComing, " + condition + "}]}")
		assert.Equal(t, want, got.GetReason()+": "+got.GetMessage())
	}
	cell := describe(`metadata: {annotations: {berth.dev/cell: '{"instance": "i-1", "zone": "z", "usdPerHour": 0.5}'}}`).GetCell()
	assert.Equal(t, []any{"i-1", "z", 0.5}, []any{cell.GetInstance(), cell.GetZone(), cell.GetUsdPerHour()})
}
