package estimate

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cell/order"
	"github.com/berth-ml/berth/internal/capacity/price"
)

func wantsCell(spec *corev1.PodSpec) bool { return spec.NodeSelector[capacityv1.LabelCells] != "" }

// house gives equal pods their cells, if they want any.
func (w *world) house(pods []*corev1.Pod) *misfit {
	if !wantsCell(&pods[0].Spec) {
		return nil
	}
	o, machines, err := w.cellsFor(pods[0])
	if err != nil {
		return &misfit{"no cell can run the pod: " + err.Error(), true}
	}
	for range pods {
		c := machines[0]
		if spare, found := w.takeStandby(o, machines); found && spare.Status.Phase == capacityv1.CellStandby {
			continue
		} else if found {
			c = candidate{machineType: spare.Spec.Type, market: spare.Spec.Market, zone: spare.Spec.Zone, usd: spare.Spec.USDPerHour, booting: true}
		}
		w.cells = append(w.cells, c)
	}
	return nil
}

// cellsFor returns the machines that would be tried in turn. Without a catalog, there is one of which nothing is known.
func (m market) cellsFor(pod *corev1.Pod) (o order.Order, machines []candidate, err error) {
	if m.cellTerms == nil {
		return o, []candidate{{}}, nil
	}
	switch o, err = order.Read(pod, order.Allow(m.cellTerms.Allow)); {
	case err != nil:
		return o, nil, err
	case o.Task && !m.cellTerms.ContainerInstances:
		return o, nil, errors.New("the cluster has no container instances")
	case o.Task:
		return o, []candidate{{machineType: capacityv1.ContainerInstance, market: string(price.OnDemand)}}, nil
	}
	offers, err := order.ShopOf(m.cellTerms, m.cellPrices).Offers(o)
	disk, _ := m.cellPrices.Disk(o.Disk(m.cellTerms.DiskGiB))
	for _, offer := range offers {
		c := candidate{machineType: offer.Type, market: string(offer.Market), zone: offer.Zone}
		if !o.Dedicated && !m.cellTerms.Dedicated {
			c.usd = new(price.Round(offer.USDPerHour + disk))
		}
		machines = append(machines, c)
	}
	return o, machines, err
}

// takeStandby prefers a cell that has booted, and then the cheaper.
func (w *world) takeStandby(o order.Order, machines []candidate) (capacityv1.Cell, bool) {
	if o.Any() || o.Storage > 0 {
		return capacityv1.Cell{}, false
	}
	for _, phase := range []capacityv1.CellPhase{capacityv1.CellStandby, capacityv1.CellBooting, capacityv1.CellLaunching} {
		for _, m := range machines {
			i := slices.IndexFunc(w.standby, func(c capacityv1.Cell) bool {
				return c.Spec.Pod == nil && c.Status.Phase == phase && c.Spec.Type == m.machineType && c.Spec.Market == m.market && m.market == string(o.Markets[0])
			})
			if i >= 0 {
				taken := w.standby[i]
				w.standby = slices.Concat(w.standby[:i], w.standby[i+1:])
				return taken, true
			}
		}
	}
	return capacityv1.Cell{}, false
}
