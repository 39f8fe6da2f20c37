package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Machines are a cluster's nodes and, if berth-capacity keeps any, its node groups and cells.
type Machines struct {
	// Nodes has that of the cells too.
	Nodes  []corev1.Node
	Groups []capacityv1.NodeGroup
	Cells  []capacityv1.Cell
	// Denied is set if Berth may not list the groups or the cells, which are then missing.
	Denied error
}

// Machines reads them.
func (c *Controller) Machines(ctx context.Context) (m Machines, err error) {
	if m.Nodes, err = c.nodes(ctx, ""); err != nil {
		return m, err
	}
	var groupsErr, cellsErr error
	m.Groups, groupsErr = listCustom[capacityv1.NodeGroup](ctx, c, capacityv1.NodeGroups)
	m.Cells, cellsErr = listCustom[capacityv1.Cell](ctx, c, capacityv1.Cells)
	for _, err := range []error{groupsErr, cellsErr} {
		if err != nil && !apierrors.IsForbidden(err) {
			return m, err
		}
	}
	m.Denied = cmp.Or(groupsErr, cellsErr)
	return m, nil
}

// machines returns the nodes but for that of the cells, whose capacity is only a limit.
func (c *Controller) machines(ctx context.Context) ([]corev1.Node, error) {
	return c.nodes(ctx, "!"+capacityv1.LabelCells)
}

func (c *Controller) nodes(ctx context.Context, selector string) ([]corev1.Node, error) {
	// Version 0 is answered from the API server's cache, sparing etcd a large read.
	nodes, err := c.typed.CoreV1().Nodes().List(ctx, metav1.ListOptions{ResourceVersion: "0", LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("list the nodes: %w", err)
	}
	return nodes.Items, nil
}

// listCustom returns none where the resource is not defined.
func listCustom[T any](ctx context.Context, c *Controller, resource schema.GroupVersionResource) ([]T, error) {
	list, err := c.objects.Resource(resource).List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("list the %s: %w", resource.Resource, err)
	}
	objects := make([]T, len(list.Items))
	for i, item := range list.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &objects[i]); err != nil {
			return nil, fmt.Errorf("read %s/%s: %w", resource.Resource, item.GetName(), err)
		}
	}
	return objects, nil
}

// Capacity sums the machines up. The function prices a node that berth-capacity does not, or returns nil.
func (m Machines) Capacity(priceOf func(*corev1.Node) *float64) *berthv1.Capacity {
	capacity, byName := &berthv1.Capacity{}, map[string]*berthv1.Node{}
	for i := range m.Nodes {
		if node := &m.Nodes[i]; node.Labels[capacityv1.LabelCells] == "" {
			byName[node.Name] = nodeOf(node)
			byName[node.Name].UsdPerHour = priceOf(node)
		}
	}
	for _, g := range m.Groups {
		s := g.Status
		capacity.Groups = append(capacity.Groups, &berthv1.NodeGroup{
			Name: g.Name, MachineType: s.MachineType, Market: workload.Market(s.Market), MinSize: g.Spec.Min, MaxSize: g.Spec.Max,
			Size: s.Size, Ready: s.Ready, UsdPerHour: s.USDPerHour, Message: s.Message,
		})
		for _, machine := range s.Machines {
			name := cmp.Or(machine.Node, machine.Name)
			n := cmp.Or(byName[name], &berthv1.Node{Name: name, Phase: notReady})
			n.Group, n.MachineType, n.UsdPerHour = g.Name, s.MachineType, cmp.Or(machine.USDPerHour, n.UsdPerHour)
			n.Zone, n.Gpus, n.GpuType = cmp.Or(n.Zone, machine.Zone), cmp.Or(n.Gpus, s.GPUs), cmp.Or(s.GPUType, n.GpuType)
			if byName[name] = n; machine.Phase != capacityv1.MachineReady {
				n.Phase = strings.ToLower(string(machine.Phase))
			}
		}
	}
	for _, c := range m.Cells {
		byName[c.Name] = &berthv1.Node{
			Name: c.Name, Phase: cellPhases[c.Status.Phase], MachineType: c.Spec.Type, Zone: c.Spec.Zone, Gpus: int32(c.Spec.GPUs), GpuType: c.Spec.GPUType, UsdPerHour: c.Spec.USDPerHour,
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		n := byName[name]
		capacity.Nodes, capacity.Gpus = append(capacity.Nodes, n), capacity.Gpus+n.Gpus
		if capacity.UsdPerHour = math.Round((capacity.UsdPerHour+n.GetUsdPerHour())*1e6) / 1e6; n.UsdPerHour == nil {
			capacity.UnpricedNodes++
		}
	}
	return capacity
}

const notReady = "not_ready"

var cellPhases = map[capacityv1.CellPhase]string{
	capacityv1.CellLaunching: "launching", capacityv1.CellBooting: "booting", capacityv1.CellStandby: berthv1.PhaseReady,
	capacityv1.CellRunning: berthv1.PhaseReady, capacityv1.CellFinished: "draining", capacityv1.CellEnding: "terminating",
}

// GPUModel returns what a node's labels call its GPUs.
func GPUModel(node *corev1.Node) string {
	return cmp.Or(node.Labels[capacityv1.LabelGPUType], node.Labels["nvidia.com/gpu.product"], node.Labels["cloud.google.com/gke-accelerator"])
}

func nodeOf(node *corev1.Node) *berthv1.Node {
	labels := node.Labels
	n := &berthv1.Node{
		Name: node.Name, Phase: notReady, MachineType: labels[corev1.LabelInstanceTypeStable], Zone: labels[corev1.LabelTopologyZone],
		GpuType: GPUModel(node),
	}
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue {
			n.Phase = berthv1.PhaseReady
		}
	}
	for name, amount := range node.Status.Allocatable {
		if strings.HasSuffix(string(name), "/gpu") {
			n.Gpus += int32(amount.Value())
		}
	}
	return n
}
