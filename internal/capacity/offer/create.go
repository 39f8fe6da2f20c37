package offer

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/price"
)

// mostCustomShapes is how many sizes of pods get custom machines cut for them.
const mostCustomShapes = 50

// Creatable returns one offering for each group that could be created for the pods.
func Creatable(c *capacityv1.Creation, prices *price.Catalog, pods, daemons []*fit.Pod) (offerings []price.Offering) {
	wantsGPU, taken := slices.ContainsFunc(pods, func(pod *fit.Pod) bool { return pod.GPU > 0 }), map[price.Stock]bool{}
	for _, o := range slices.Concat(prices.Offerings(), customFor(c, prices, pods, daemons)) {
		if stock := (price.Stock{Type: o.Type, Market: o.Market}); !taken[stock] && (o.GPUs == 0 || wantsGPU) && allows(c, o) {
			offerings, taken[stock] = append(offerings, o), true
		}
	}
	return offerings
}

func allows(c *capacityv1.Creation, o price.Offering) bool {
	return slices.Contains(c.Markets, string(o.Market)) && slices.Contains(c.Architectures, o.Arch) &&
		slices.ContainsFunc(c.Types, func(pattern string) bool { matches, _ := path.Match(pattern, o.Type); return matches })
}

// customFor cuts a custom shape for one pod of each size, with room for what the node and its daemons keep.
func customFor(c *capacityv1.Creation, prices *price.Catalog, pods, daemons []*fit.Pod) (offerings []price.Offering) {
	var kept fit.Size
	for _, d := range daemons {
		kept.CPU, kept.Memory = kept.CPU+d.CPU, kept.Memory+d.Memory
	}
	seen := map[fit.Size]bool{}
	for _, pod := range pods {
		if seen[pod.Shape.Size] || pod.GPU > 0 || len(seen) == mostCustomShapes {
			continue
		}
		seen[pod.Shape.Size] = true
		offerings = append(offerings, prices.Custom(cloud.NeedFor(pod.CPU+kept.CPU, pod.Memory+kept.Memory, c.Reserved))...)
	}
	return offerings
}

// Created returns the offer that the group of an offering would have.
func Created(c *capacityv1.Creation, prices *price.Catalog, o price.Offering) capacityv1.Offer {
	t := cloud.Template{Shape: o.Shape, Market: o.Market, DiskGiB: c.DiskGiB, Reserved: c.Reserved, Labels: c.Labels}
	name, labels := GroupFor(o), KubeletLabels(t)
	maps.Copy(labels, Labels(t, name, c.Region, ""))
	_, allocatable := t.Room(c.MaxPods)
	offer := Of(name, t, labels, c.Taints, allocatable)
	for _, zone := range c.Zones {
		if SoldIn(prices, t, zone) {
			offer.Zones = append(offer.Zones, capacityv1.OfferZone{Name: zone, USDPerHour: Price(prices, t, zone), Paused: c.Paused})
		}
	}
	return offer
}

// GroupFor names the group that is created for an offering.
func GroupFor(o price.Offering) string {
	return Name(o.Type+"-"+string(o.Market), o.Type+" "+string(o.Market))
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// Name returns a legal name for a group that is like the words, and that only the same key gives.
func Name(words, key string) string {
	hash := fnv.New32a()
	fmt.Fprint(hash, key)
	name := strings.TrimLeft(notInNames.ReplaceAllString(strings.ToLower(words), "-"), "-0123456789")
	return fmt.Sprintf("%s-%05x", cmp.Or(strings.TrimRight(fmt.Sprintf("%.44s", name), "-"), "group"), hash.Sum32()>>12)
}
