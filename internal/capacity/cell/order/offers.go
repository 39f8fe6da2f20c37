package order

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/suggest"
)

// Shop is what may be bought.
type Shop struct {
	Catalog *price.Catalog
	// Types are patterns.
	Types    []string
	Arch     string
	Reserved corev1.ResourceList
	// Ceiling is how many times the price of the cheapest machine another may cost, when that one is not to be had.
	Ceiling float64
}

// ShopOf returns the shop that terms describe.
func ShopOf(terms *capacityv1.CellTerms, prices *price.Catalog) Shop {
	return Shop{Catalog: prices, Types: terms.Types, Arch: terms.Architecture, Reserved: terms.Reserved, Ceiling: terms.PriceCeiling}
}

// Offers returns the machines to try in turn, or why there is none.
func (s Shop) Offers(o Order) ([]price.Offering, error) {
	if offers := s.offers(o); len(offers) > 0 {
		return offers, nil
	}
	return nil, s.lack(o)
}

func (s Shop) offers(o Order) (offers []price.Offering) {
	need := cloud.NeedFor(o.CPU, o.Memory, s.Reserved)
	need.GPUs, need.GPUType, need.Arch = float64(o.GPUs), o.GPUType, s.Arch
	for _, market := range o.Markets {
		need.Market = market
		fitting := slices.DeleteFunc(s.Catalog.Fitting(need), func(offer price.Offering) bool { return !s.suits(o, offer) })
		// A custom type has a price, and is in no list.
		if named, sold := s.Catalog.Find(o.Type, market, ""); len(fitting) == 0 && sold && need.MetBy(named) && s.suits(o, named) {
			fitting = append(fitting, named)
		}
		for _, offer := range fitting {
			if offer.USDPerHour <= fitting[0].USDPerHour*s.Ceiling {
				offers = append(offers, offer)
			}
		}
	}
	return offers
}

// lack says what stands in the way of an order that has no offer.
func (s Shop) lack(o Order) error {
	types, models := sets.New[string](), sets.New[string]()
	for _, offer := range slices.Concat(s.Catalog.Offerings(), s.Catalog.Custom(price.Need{})) {
		if types.Insert(offer.Type); offer.GPUType != "" {
			models.Insert(offer.GPUType)
		}
	}
	_, sold := s.Catalog.Find(o.Type, price.OnDemand, "")
	if all := sets.List(types); o.Type != "" && !sold && !slices.ContainsFunc(all, func(name string) bool { return matches([]string{o.Type}, name) }) {
		return fmt.Errorf("there is no machine type %.80q in %s%s", o.Type, s.Catalog.Source, suggest.Hint(o.Type, all))
	}
	if o.GPUType != "" && !models.Has(o.GPUType) {
		return fmt.Errorf("there is no GPU model %.80q in %s; the models are %s", o.GPUType, s.Catalog.Source, cmp.Or(strings.Join(sets.List(models), ", "), "none"))
	}
	s.Types = []string{"*"}
	if others := s.offers(o); len(others) > 0 {
		return fmt.Errorf("cells.types leaves out each machine that would do, such as %s", others[0].Type)
	}
	return fmt.Errorf("in %s there is no %s, beside what the system keeps", s.Catalog.Source, s.describe(o))
}

func (s Shop) suits(o Order, offer price.Offering) bool {
	if !matches(s.Types, offer.Type) || !matches([]string{cmp.Or(o.Type, "*")}, offer.Type) {
		return false
	} else if o.GPUs == 0 {
		return offer.GPUs == 0 || o.Type != ""
	}
	return cloud.GPUResource(offer.GPUType) == o.GPUResource
}

func (s Shop) describe(o Order) string {
	has := []string{resource.NewMilliQuantity(o.CPU, resource.DecimalSI).String() + " cpu", resource.NewQuantity(o.Memory, resource.BinarySI).String() + " memory"}
	if o.GPUs > 0 {
		has = append(has, strings.TrimSpace(fmt.Sprintf("%d %s %s", o.GPUs, o.GPUResource, o.GPUType)))
	}
	return fmt.Sprintf("%s %s %s with room for %s", o.Markets[len(o.Markets)-1], s.Arch, cmp.Or(o.Type, "machine"), strings.Join(has, ", "))
}

// Disk returns the size of the boot disk. The usual one is for the system and the images, so what the pod asks for is added.
func (o Order) Disk(usual int64) int64 {
	// A kubelet evicts a pod once less than 15% of the disk is free.
	return cmp.Or(o.DiskGiB, usual+gibibytes(o.Storage+o.Storage/5))
}
