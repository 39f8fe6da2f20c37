package cell

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cell/order"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/capacity/site"
)

func (c *Controller) offers(o order.Order) ([]price.Offering, error) {
	if o.Task {
		return []price.Offering{{Shape: price.Shape{Type: capacityv1.ContainerInstance}, Market: price.OnDemand}}, nil
	}
	return order.ShopOf(c.terms(), c.Prices()).Offers(o)
}

// choose settles all about the first of the offers that is not known to be sold out.
func (c *Controller) choose(ctx context.Context, o order.Order, offers []price.Offering) (spec capacityv1.CellSpec, _ error) {
	options, err := c.site.LaunchOptions(ctx)
	if err != nil {
		return spec, err
	}
	spec = capacityv1.CellSpec{
		PublicAddress: options.PublicAddress && !o.Private, Profile: cmp.Or(o.Profile, options.Profile), Routes: o.Routes,
		SecurityGroups: slices.Compact(slices.Sorted(slices.Values(slices.Concat(options.Firewalls, o.Firewalls)))),
	}
	subnets, err := c.site.SubnetsFor(ctx, spec.PublicAddress)
	if err != nil {
		return spec, err
	}
	// Where they cost the same, cells spread over the zones.
	zones := site.Zones(subnets)
	mathrand.Shuffle(len(zones), func(i, j int) { zones[i], zones[j] = zones[j], zones[i] })
	for _, offer := range offers {
		for _, zone := range zones {
			subnet := cloud.PickSubnet(subnets, zone, spec.PublicAddress, func(id string) bool {
				return cmp.Or(offer.Zone, zone) == zone && !c.soldOut.Has(price.Stock{Type: offer.Type, Market: offer.Market, Zone: zone, Subnet: id}, time.Now())
			})
			if subnet == nil {
				continue
			}
			if spec.Type, spec.Market, spec.Zone, spec.Subnet = offer.Type, string(offer.Market), zone, subnet.ID; o.Task {
				return spec, nil
			}
			return c.equip(ctx, spec, o, offer)
		}
	}
	return spec, fmt.Errorf("each machine that would do is sold out, over the account's quota, or in no zone with a free address; the first is %s (%s)", offers[0].Type, offers[0].Market)
}

// equip adds what only a machine has.
func (c *Controller) equip(ctx context.Context, spec capacityv1.CellSpec, o order.Order, offer price.Offering) (_ capacityv1.CellSpec, err error) {
	spec.DiskGiB, spec.DedicatedHost = o.Disk(c.DiskGiB), c.Host
	if o.GPUs > 0 {
		spec.GPUs, spec.GPUType = int64(offer.GPUs), offer.GPUType
	}
	if o.Dedicated {
		spec.DedicatedHost = cmp.Or(c.Host, cloud.AnyHost)
	}
	if spec.DedicatedHost == "" { // What a host costs is not known.
		catalog := c.Prices()
		here, _ := catalog.Find(offer.Type, offer.Market, spec.Zone)
		disk, _ := catalog.Disk(spec.DiskGiB)
		spec.USDPerHour = new(price.Round(cmp.Or(here.USDPerHour, offer.USDPerHour) + disk))
	}
	spec.Image, err = c.site.ImageFor(ctx, offer.Shape)
	return spec, err
}

func newRecord(spec capacityv1.CellSpec) capacityv1.Cell {
	return capacityv1.Cell{
		ObjectMeta: metav1.ObjectMeta{Name: "cell-" + strings.ToLower(rand.Text()[:12])},
		Spec:       spec, Status: capacityv1.CellStatus{Phase: capacityv1.CellLaunching, Since: metav1.Now()},
	}
}

// describe writes "a g5.xlarge (spot, us-east-1a) at $0.41 an hour".
func describe(spec capacityv1.CellSpec) string {
	text := fmt.Sprintf("a %s (%s)", spec.Type, strings.TrimSuffix(spec.Market+", "+spec.Zone, ", "))
	if spec.USDPerHour != nil {
		text += " at " + price.Dollars(*spec.USDPerHour) + " an hour"
	}
	return text
}
