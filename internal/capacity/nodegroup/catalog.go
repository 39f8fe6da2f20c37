package nodegroup

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/offer"
	"github.com/berth-ml/berth/internal/capacity/price"
)

// catalogName is that of the catalog in which the groups tell Berth's plans what they may buy.
const catalogName = "node-groups"

func (p *pass) publishCatalog(ctx context.Context) error {
	spec := capacityv1.CatalogSpec{NodeGroups: &capacityv1.GroupTerms{}}
	switch {
	case p.Passive:
		spec.NodeGroups.Doubt = "the cluster autoscaler decides which machines are bought"
	case !p.DryRun:
		if spec.NodeGroups = p.terms(ctx); p.Create != nil {
			spec.Prices = p.prices.Packed()
		}
	}
	return p.catalog.Publish(ctx, spec, p.now)
}

func (p *pass) terms(ctx context.Context) *capacityv1.GroupTerms {
	terms := &capacityv1.GroupTerms{Limits: map[string]float64{}}
	for i, name := range capacityv1.LimitNames {
		if !math.IsInf(p.limits[i], 1) {
			terms.Limits[name] = p.limits[i]
		}
	}
	// A group that this pass has created is the last, and the next pass would move it.
	for _, g := range slices.SortedFunc(slices.Values(p.groups), func(a, b *group) int { return cmp.Compare(a.Name, b.Name) }) {
		if terms.Offers = append(terms.Offers, p.offerOf(ctx, g)); g.unread != nil {
			terms.Doubt = fmt.Sprintf("the cloud has not said what the group %s has", g.Name)
		}
	}
	if p.Create != nil {
		terms.Create = p.creation()
		terms.Create.Paused = p.now.Before(p.createAfter) || p.unlisted
		terms.Create.Zones = slices.DeleteFunc(p.zones(ctx), func(zone string) bool { return len(p.Create.Zones) > 0 && !slices.Contains(p.Create.Zones, zone) })
	}
	if p.siteErr != nil {
		terms.Doubt = "the cloud has not said where machines can go"
	}
	return terms
}

func (p *pass) offerOf(ctx context.Context, g *group) capacityv1.Offer {
	node := p.templateNode(g, "")
	delete(node.Labels, corev1.LabelHostname)
	o := offer.Of(g.Name, g.cloud.Template, node.Labels, node.Spec.Taints, node.Status.Allocatable)
	if g.unread != nil || g.unfit != nil || g.DeletionTimestamp != nil {
		return o
	}
	for _, c := range p.choices(ctx, g) {
		o.Zones = append(o.Zones, capacityv1.OfferZone{Name: c.zone, USDPerHour: c.usd, Paused: g.backingOff(p.now)})
	}
	if !g.launched() {
		return o
	}
	for _, zone := range p.zonesFor(ctx, g) {
		if p.subnetFor(ctx, g, zone) == nil {
			o.Zones = append(o.Zones, capacityv1.OfferZone{Name: zone, USDPerHour: p.priceOf(g, zone), Paused: true})
		}
	}
	return o
}

// creation has all that the configuration says of the groups to create. The zones are for the cloud to say.
func (c *Controller) creation() *capacityv1.Creation {
	spec, _ := c.Create.spec(price.Offering{}) // The settings have been checked.
	creation := &capacityv1.Creation{
		Types: c.Create.Types, Architectures: orElse(c.Create.Architectures, "amd64"), Region: c.Region,
		Labels: spec.Labels, Taints: spec.Taints, Reserved: c.reserved, DiskGiB: c.Machines.DiskGiB, MaxPods: c.Machines.MaxPods,
	}
	for _, market := range orElse(c.Create.Markets, price.OnDemand) {
		creation.Markets = append(creation.Markets, string(market))
	}
	return creation
}
