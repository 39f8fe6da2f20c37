package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	podresource "k8s.io/component-helpers/resource"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/estimate"
	"github.com/berth-ml/berth/internal/store"
)

// The machines are read only when pods have changed, and the list has one of these ages.
const (
	// soonestPrices is for a pod on a machine that is not on the list.
	soonestPrices = time.Second
	latestPrices  = 5 * time.Minute
)

// A priceList is what a meter last learnt of a cluster's machines.
type priceList struct {
	readAt time.Time
	tariff *estimate.Tariff
	nodes  map[string]*corev1.Node
	// cells has the type of each one's GPUs, by the UID of its pod.
	cells map[types.UID]string
}

// read says what each of the pods reserves and costs.
func (l *priceList) read(ctx context.Context, current *view, stays []cluster.Stay, now time.Time) ([]store.Reading, error) {
	age := now.Sub(l.readAt)
	if age > latestPrices || age > soonestPrices && slices.ContainsFunc(stays, l.lacks) {
		machines, err := current.controller.Machines(ctx)
		switch {
		case err == nil:
			*l = newPriceList(current.environment, machines, now)
		// A pod that has ended is priced for good, so it waits for a machine that may yet be learnt.
		case slices.ContainsFunc(stays, l.lacks):
			return nil, err
		}
	}
	readings := make([]store.Reading, len(stays))
	for i, stay := range stays {
		reserved := estimate.ReservedBy(stay.Pod)
		r := store.Reading{
			Pod: string(stay.Pod.UID), Namespace: stay.Pod.Namespace, Deployment: stay.Deployment, Labels: stay.Labels, Start: stay.Start, End: stay.End,
			Rate: store.Rate{Cores: reserved.Cores, MemoryGiB: float64(reserved.Bytes) / (1 << 30)},
		}
		if usd, known := l.tariff.Pod(stay.Pod); known {
			r.USDPerHour = &usd
		}
		r.GPUs, r.GPUType = l.gpus(current.environment, stay.Pod, reserved.GPUs)
		readings[i] = r
	}
	return readings, nil
}

func newPriceList(environment *berthv1.Environment, machines cluster.Machines, now time.Time) priceList {
	l := priceList{readAt: now, tariff: estimate.NewTariff(environment, machines), nodes: map[string]*corev1.Node{}, cells: map[types.UID]string{}}
	for i := range machines.Nodes {
		l.nodes[machines.Nodes[i].Name] = &machines.Nodes[i]
	}
	for _, cell := range machines.Cells {
		if cell.Spec.Pod != nil {
			l.cells[cell.Spec.Pod.UID] = cell.Spec.GPUType
		}
	}
	return l
}

// lacks reports whether the pod's node or cell is not on the list.
func (l *priceList) lacks(stay cluster.Stay) bool {
	node := l.nodes[stay.Pod.Spec.NodeName]
	_, hasCell := l.cells[stay.Pod.UID]
	return node == nil || node.Labels[capacityv1.LabelCells] != "" && !hasCell
}

// gpus takes how many GPUs the scheduler counts for a pod, and returns how many it has and their type.
// That is by the environment's name for them if it has one, and else by the machine's.
func (l *priceList) gpus(environment *berthv1.Environment, pod *corev1.Pod, counted float64) (float64, string) {
	known, model := labels.Set(pod.Spec.NodeSelector), cmp.Or(pod.Annotations[capacityv1.CellPrefix+capacityv1.CellGPUType], l.cells[pod.UID])
	if node := l.nodes[pod.Spec.NodeName]; node != nil {
		known, model = labels.Merge(known, node.Labels), cmp.Or(cluster.GPUModel(node), model)
	}
	requests := podresource.PodRequests(pod, podresource.PodResourcesOptions{})
	for _, name := range slices.Sorted(maps.Keys(environment.GetGpuTypes())) {
		t := environment.GetGpuTypes()[name]
		switch units, asked := requests[corev1.ResourceName(t.GetResource())]; {
		case !labels.SelectorFromValidatedSet(t.GetNodeSelector()).Matches(known):
		case counted == 0 && asked: // Such as a MIG slice, which only the environment knows for a GPU.
			return units.AsApproximateFloat64(), name
		case counted > 0 && len(t.GetNodeSelector()) > 0 && (asked || t.GetResource() == ""):
			return counted, name
		}
	}
	if counted == 0 {
		return 0, ""
	}
	return counted, model
}
