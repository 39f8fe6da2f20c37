package nodegroup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/offer"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/capacity/site"
)

// choice is a machine of a group in a zone.
type choice struct {
	grow.Kind
	group *group
	zone  string
	usd   *float64
}

func (c choice) describe() string { return c.group.describe(&machine{Zone: c.zone, USDPerHour: c.usd}) }

// budget is what the limits leave.
func (p *pass) budget() grow.Budget {
	left := p.limits
	for _, g := range p.groups {
		shape := g.cloud.Template.Shape
		if shape.CPU == 0 { // The cloud did not answer, and its machines still count.
			shape, _ = p.prices.Shape(g.Status.MachineType)
		}
		for _, m := range g.Status.Machines {
			left = left.Minus(offer.Takes(shape, m.USDPerHour))
		}
	}
	return left
}

// mayGrow does not look at its size, so that a pod can be told that the group is full.
func (p *pass) mayGrow(g *group) bool {
	return g.unread == nil && g.unfit == nil && g.DeletionTimestamp == nil && !g.backingOff(p.now)
}

// ceilings names the limits that are set, and a group that is full.
func (p *pass) ceilings() string {
	all := p.Limits.describe()
	if i := slices.IndexFunc(p.groups, func(g *group) bool { return g.size() >= int(g.Spec.Max) }); i >= 0 {
		all = append(all, fmt.Sprintf("the group %s is at its max of %d", p.groups[i].Name, p.groups[i].Spec.Max))
	}
	if len(all) == 0 {
		return ""
	}
	return " (" + strings.Join(all, ", ") + ")"
}

// hindrance adds to why a pod gets no machine what an admin could mend.
func (p *pass) hindrance(ctx context.Context, why string) string {
	if strings.HasSuffix(why, grow.OverLimit) {
		return p.ceilings()
	}
	if c := p.Create; c != nil && len(c.Zones) > 0 {
		if zones := p.zones(ctx); p.siteErr == nil && !slices.ContainsFunc(zones, func(zone string) bool { return slices.Contains(c.Zones, zone) }) {
			return "; none of node_groups.create.zones has a subnet"
		}
	}
	if p.siteErr != nil {
		return "; " + p.siteErr.Error()
	}
	for _, g := range p.groups {
		if g.unread != nil || g.unfit != nil || g.backingOff(p.now) {
			return fmt.Sprintf("; the group %s cannot grow now, and its status says why", g.Name)
		}
	}
	return ""
}

// allChoices are those of the groups that there are, and of those that could be created for the pods.
func (p *pass) allChoices(ctx context.Context, pods []*fit.Pod) (all []choice) {
	taken := map[string]bool{}
	for i, g := range p.groups {
		if taken[g.Name] = true; !p.mayGrow(g) {
			continue
		}
		for _, c := range p.choices(ctx, g) {
			c.Pool = i
			all = append(all, c)
		}
	}
	if p.Create == nil || p.now.Before(p.createAfter) || p.unlisted {
		return all
	}
	for _, o := range offer.Creatable(p.creation(), p.prices, pods, p.daemons) {
		name := offer.GroupFor(o)
		if taken[name] {
			continue
		}
		spec, _ := p.Create.spec(o)
		g := plannedGroup(name, originCreated, spec)
		g.cloud.Template = p.launchTemplate(g)
		g.cloud.Template.Shape = o.Shape
		all = append(all, p.choices(ctx, g)...)
	}
	return all
}

// choices has the cheapest first, and among equals the zone where the group has the fewest machines.
func (p *pass) choices(ctx context.Context, g *group) (all []choice) {
	zones := []string{""}
	if g.launched() {
		zones = slices.DeleteFunc(p.zonesFor(ctx, g), func(zone string) bool { return p.subnetFor(ctx, g, zone) == nil })
	} else if t := g.cloud.Template; len(t.Zones) == 1 {
		zones = t.Zones
	}
	for _, zone := range zones {
		usd := p.priceOf(g, zone)
		all = append(all, choice{group: g, zone: zone, usd: usd, Kind: offer.Kind(p.templateNode(g, zone), g.cloud.Template.Shape, usd)})
	}
	crowd := map[string]int{}
	for _, m := range g.Status.Machines {
		crowd[m.Zone]++
	}
	slices.SortStableFunc(all, func(a, b choice) int { return cmp.Or(cmp.Compare(a.Price, b.Price), crowd[a.zone]-crowd[b.zone]) })
	return all
}

// zonesFor returns those of a group's zones that sell its type and have a subnet, sold out or not.
func (p *pass) zonesFor(ctx context.Context, g *group) []string {
	return slices.DeleteFunc(p.zones(ctx), func(zone string) bool {
		return !offer.SoldIn(p.prices, g.cloud.Template, zone) || len(g.Spec.Zones) > 0 && !slices.Contains(g.Spec.Zones, zone)
	})
}

// zones returns those that have a subnet.
func (p *pass) zones(ctx context.Context) []string { return site.Zones(p.subnets(ctx)) }

func (p *pass) subnetFor(ctx context.Context, g *group, zone string) *cloud.Subnet {
	return cloud.PickSubnet(p.subnets(ctx), zone, p.Machines.PublicAddress, func(id string) bool {
		return !p.soldOut.Has(price.Stock{Type: g.Spec.MachineType, Market: g.market(), Zone: zone, Subnet: id}, p.now)
	})
}

func (p *pass) subnets(ctx context.Context) (subnets []cloud.Subnet) {
	if p.siteErr != nil {
		return nil
	}
	subnets, p.siteErr = p.site.SubnetsFor(ctx, p.Machines.PublicAddress)
	return subnets
}
