// Package price knows what machines there are, what they cost, and which are sold out.
package price

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// Market is how a machine is paid for.
type Market string

// A spot machine is cheaper, and the cloud may take it back.
const (
	OnDemand Market = "on-demand"
	Spot     Market = "spot"
)

// Shape is a type of machine.
type Shape struct {
	Type      string  `json:"type"`
	CPU       float64 `json:"vcpu"`
	MemoryMiB int64   `json:"memory_mib"`
	Arch      string  `json:"arch"`
	// GPUs is below 1 for a slice of one, which Kubernetes cannot hand out.
	GPUs    float64 `json:"gpu"`
	GPUType string  `json:"gpu_type,omitempty"`
}

// Offering is a shape at a price, which is never zero.
type Offering struct {
	Shape
	Market Market `json:"market"`
	// Zone is empty if it is the same in all.
	Zone       string  `json:"zone,omitempty"`
	USDPerHour float64 `json:"usd_per_hour"`
}

// Rate names what is sold by the unit: "n2-custom/vcpu", "n2-custom/gib", "t4/gpu" or [DiskRate].
type Rate struct {
	Name   string
	Market Market
}

// DiskRate is a GiB of a boot disk.
var DiskRate = Rate{"disk/gib", OnDemand}

// HoursPerMonth is how the clouds turn a monthly price into an hourly one.
const HoursPerMonth = 730

// Catalog is the prices of one region. It does not change, so it may be shared.
type Catalog struct {
	// Source says where the prices are from, and AsOf when, if that is known.
	Source string
	AsOf   time.Time

	offerings []Offering
	byType    map[string][]Offering
	// rates are in dollars an hour.
	rates  map[Rate]float64
	packed func() []byte
}

// NewCatalog leaves out what has no price.
func NewCatalog(source string, asOf time.Time, offerings []Offering, rates map[Rate]float64) *Catalog {
	c := &Catalog{Source: source, AsOf: asOf, byType: map[string][]Offering{}, rates: rates}
	c.packed = sync.OnceValue(c.pack)
	c.offerings = slices.DeleteFunc(slices.Clone(offerings), func(o Offering) bool { return o.USDPerHour <= 0 })
	slices.SortFunc(c.offerings, Cheaper)
	for _, o := range c.offerings {
		c.byType[o.Type] = append(c.byType[o.Type], o)
	}
	return c
}

// Cheaper orders offerings by price, and then so that the order is always the same.
func Cheaper(a, b Offering) int {
	return cmp.Or(cmp.Compare(a.USDPerHour, b.USDPerHour), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Market, b.Market), cmp.Compare(a.Zone, b.Zone))
}

// Offerings returns those of the listed types, cheapest first. It must not be changed.
func (c *Catalog) Offerings() []Offering { return c.offerings }

// Find prices a type. Without a zone, it gives the price of the dearest.
func (c *Catalog) Find(machineType string, market Market, zone string) (found Offering, ok bool) {
	for _, o := range c.byType[machineType] {
		switch {
		case o.Market != market:
		case zone != "" && o.Zone == zone:
			return o, true
		case zone == "" || o.Zone == "":
			found, ok = o, true
		}
	}
	if len(c.byType[machineType]) == 0 {
		return c.compose(machineType, market, zone)
	}
	return found, ok
}

// Shape describes a type, whatever its market.
func (c *Catalog) Shape(machineType string) (Shape, bool) {
	if listed := c.byType[machineType]; len(listed) > 0 {
		return listed[0].Shape, true
	}
	o, ok := c.compose(machineType, OnDemand, "")
	return o.Shape, ok
}

// Disk returns the price of a boot disk for an hour.
func (c *Catalog) Disk(gib int64) (usd float64, known bool) {
	return c.rates[DiskRate] * float64(gib), c.rates[DiskRate] > 0
}

// Need is the least that a machine must have. Its texts narrow the choice if they are set.
type Need struct {
	CPU           float64
	MemoryMiB     int64
	GPUs          float64
	GPUType, Arch string
	Market        Market
}

// MetBy reports whether the offering will do.
func (n Need) MetBy(o Offering) bool {
	return o.CPU >= n.CPU && o.MemoryMiB >= n.MemoryMiB && o.GPUs >= n.GPUs &&
		cmp.Or(n.GPUType, o.GPUType) == o.GPUType && cmp.Or(n.Arch, o.Arch) == o.Arch && cmp.Or(n.Market, o.Market) == o.Market
}

// Fitting returns the offerings that meet a need, cheapest first, with the smallest custom shape of each family.
func (c *Catalog) Fitting(need Need) []Offering {
	fitting := slices.DeleteFunc(append(c.Custom(need), c.offerings...), func(o Offering) bool { return !need.MetBy(o) })
	slices.SortFunc(fitting, Cheaper)
	return fitting
}
