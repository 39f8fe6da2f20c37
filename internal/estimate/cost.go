package estimate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/cluster"
)

// cost prices today's pods in the same way as the new ones, so that no change is a change of 0.
func (s *scene) cost(awaited []candidate) *berthv1.Cost {
	tariff, cost := NewTariff(s.Environment, s.Occupancy.Machines), &berthv1.Cost{}
	cost.MinUsdPerHour, cost.MaxUsdPerHour, cost.Message = s.bounds(s.Lineup, tariff, awaited)
	least, most, _ := s.bounds(s.Today, tariff, awaited)
	cost.MinChangeUsdPerHour, cost.MaxChangeUsdPerHour = plus(cost.MinUsdPerHour, least, -1), plus(cost.MaxUsdPerHour, most, -1)
	return cost
}

// plus adds so many of b to a. What is not known stays so, unless none of it is added.
func plus(a, b *float64, times int32) *float64 {
	switch {
	case times == 0:
		return a
	case a == nil || b == nil:
		return nil
	}
	return new(price.Round(*a + *b*float64(times)))
}

func (s *scene) bounds(l cluster.Lineup, tariff *Tariff, awaited []candidate) (least, most *float64, why string) {
	least, most = new(0.0), new(0.0)
	for i, set := range l.Sets {
		if set.Max == 0 {
			continue
		}
		var low, high *float64
		if prices, err := s.pricesOf(l, i, tariff, awaited); err != nil {
			why = cmp.Or(why, err.Error())
		} else {
			low, high = new(slices.Min(prices)), new(slices.Max(prices))
		}
		least, most = plus(least, low, set.Min), plus(most, high, set.Max)
	}
	return least, most, why
}

// pricesOf returns what one pod of a set costs on each node that could take it, were that empty.
func (s *scene) pricesOf(l cluster.Lineup, set int, tariff *Tariff, awaited []candidate) (prices []float64, _ error) {
	w := s.emptied()
	w.mend()
	w.pods = slices.DeleteFunc(w.pods, func(pod *corev1.Pod) bool { return s.Lineup.Owns(pod) || waits(pod) })
	pods, err := w.create(l, set, 1)
	if err != nil {
		return nil, err
	} else if wantsCell(&pods[0].Spec) {
		return s.cellPricesOf(pods[0])
	}
	pod := fit.NewPod(pods[0])
	for _, c := range append(w.cheapest(pod), awaited...) {
		if c.node != nil {
			w.expect(c)
		}
	}
	c := w.placer(w.forAll()).Cluster()
	q, unpriced := c.Query(pod), int32(0)
	for _, n := range c.Nodes() {
		if q.Check(n) != "" {
			continue
		}
		if usd := tariff.part(reservedOf(pod.Shape.Size), n.Object, cmp.Or(w.coming[n.Name].usd, tariff.bought[n.Name])); usd != nil {
			prices = append(prices, *usd)
		} else {
			unpriced++
		}
	}
	switch {
	case unpriced > 0:
		return nil, fmt.Errorf("the environment's prices leave out %s that could take a pod", plural(unpriced, "node"))
	case len(prices) == 0:
		return nil, errors.New("no node could take a pod")
	}
	return prices, nil
}

// cheapest returns the machine that would be bought for the pod alone, if there is one.
func (w *world) cheapest(pod *fit.Pod) []candidate {
	c, all := w.cluster(), w.forSale([]*fit.Pod{pod})
	for _, claim := range w.created {
		c.Set(claim)
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(a.kind.Price, b.kind.Price) })
	var nodes []*fit.Node
	for _, machine := range all {
		nodes = append(nodes, grow.Join(c, machine.node))
	}
	grow.AddDaemons(c, nodes, w.daemons)
	q := c.Query(pod)
	if i := slices.IndexFunc(nodes, func(n *fit.Node) bool { return q.Check(n) == "" }); i >= 0 {
		return []candidate{all[i]}
	}
	return nil
}

// cellPricesOf has the first choice in each market that the pod accepts.
func (s *scene) cellPricesOf(pod *corev1.Pod) (prices []float64, _ error) {
	_, machines, err := s.cellsFor(pod)
	for _, c := range slices.CompactFunc(machines, func(a, b candidate) bool { return a.market == b.market }) {
		if c.usd == nil {
			return nil, errors.New("the price of its cells is not known")
		}
		prices = append(prices, *c.usd)
	}
	return prices, err
}
