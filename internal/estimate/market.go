package estimate

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/offer"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/cluster"
)

// priceSource is what messages call a published price list.
const priceSource = "berth-capacity's price list"

// A market is what berth-capacity says it may buy.
type market struct {
	// Each is nil where it buys no such machines.
	terms     *capacityv1.GroupTerms
	cellTerms *capacityv1.CellTerms
	// groupPrices is set if groups may be created, and cellPrices with cellTerms.
	groupPrices, cellPrices *price.Catalog
	// doubt says why nodes may come that are not foreseen.
	doubt string
}

func newMarket(o *cluster.Occupancy, now time.Time) (m market) {
	switch {
	case o.Autoscaler != "":
		m.doubt = "the cluster has " + o.Autoscaler
	case o.Denied != nil || slices.Contains(o.Unread, capacityv1.Catalogs.Resource):
		m.doubt = "Berth may not read what berth-capacity buys"
	case len(o.Groups) > 0:
		m.doubt = "berth-capacity has not said lately what it may buy"
	}
	for _, catalog := range o.Catalogs {
		if now.After(catalog.Expires.Time) {
			continue
		}
		prices, err := price.Unpack(priceSource, catalog.Spec.Prices)
		if catalog.Spec.Cells != nil && err == nil {
			m.cellTerms, m.cellPrices = catalog.Spec.Cells, prices
		}
		if terms := catalog.Spec.NodeGroups; terms != nil && o.Denied == nil && (terms.Create == nil || err == nil) {
			if m.terms, m.groupPrices = terms, prices; o.Autoscaler == "" {
				m.doubt = terms.Doubt
			}
		}
	}
	return m
}

// A candidate is a machine that does not work yet.
type candidate struct {
	machineType, market, zone, group string
	usd                              *float64
	booting                          bool
	// node is nil for a cell.
	node *corev1.Node
	kind grow.Kind
}

func candidateOf(o capacityv1.Offer, zone string, usd *float64) candidate {
	node := offer.Node(o, zone)
	return candidate{machineType: o.MachineType, market: o.Market, zone: zone, group: o.Group, usd: usd, node: node, kind: offer.Kind(node, offer.Shape(o), usd)}
}

// offerOf returns false for a group that is newer than the catalog.
func (m market) offerOf(group string) (capacityv1.Offer, bool) {
	i := slices.IndexFunc(m.terms.Offers, func(o capacityv1.Offer) bool { return o.Group == group })
	if i < 0 {
		return capacityv1.Offer{}, false
	}
	return m.terms.Offers[i], true
}

// forSale returns the machines of the groups that there are, and of those that could be created for the pods.
func (w *world) forSale(pods []*fit.Pod) (all []candidate) {
	if w.terms == nil {
		return nil
	}
	offers := slices.Clone(w.terms.Offers)
	if create := w.terms.Create; create != nil {
		for _, o := range offer.Creatable(create, w.groupPrices, pods, w.daemons) {
			if _, exists := w.offerOf(offer.GroupFor(o)); !exists {
				offers = append(offers, offer.Created(create, w.groupPrices, o))
			}
		}
	}
	for _, o := range offers {
		pool := slices.IndexFunc(w.groups, func(g capacityv1.NodeGroup) bool { return g.Name == o.Group })
		for _, zone := range o.Zones {
			if zone.Paused && !w.hopeful {
				continue
			}
			c := candidateOf(o, zone.Name, zone.USDPerHour)
			if pool >= 0 {
				c.kind.Pool = pool
			}
			all = append(all, c)
		}
	}
	return all
}

// allowance returns how many more machines each group may have, and what the limits leave.
func (w *world) allowance() (pools []int, left grow.Budget) {
	for i, name := range capacityv1.LimitNames {
		limit, set := w.terms.Limits[name]
		if left[i] = limit; !set {
			left[i] = math.Inf(1)
		}
	}
	for _, g := range w.groups {
		o, _ := w.offerOf(g.Name)
		room := int(g.Spec.Max)
		for _, m := range g.Status.Machines {
			if left = left.Minus(offer.Takes(offer.Shape(o), m.USDPerHour)); m.Phase != capacityv1.MachineTerminating {
				room--
			}
		}
		pools = append(pools, room)
	}
	for _, c := range w.coming {
		if c.booting {
			continue
		}
		if left = left.Minus(c.kind.Takes); c.kind.Pool >= 0 {
			pools[c.kind.Pool]--
		}
	}
	return pools, left
}
