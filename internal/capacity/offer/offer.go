// Package offer says what the machines of node groups would be like, and cost. The loop that
// buys them and the plans that foretell it both ask here, so they agree. It calls nothing.
package offer

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/mix"
	"github.com/berth-ml/berth/internal/capacity/price"
)

// UnknownUSD stands in for a price that is not known. It is above any real one and any limit, so such a machine is the last resort.
const UnknownUSD = 1e6

// Takes is what a machine counts for against the limits.
func Takes(s price.Shape, usd *float64) grow.Budget {
	return grow.Budget{s.CPU, float64(s.MemoryMiB << 20), s.GPUs, ptr.Deref(usd, UnknownUSD)}
}

// Kind returns a machine as something to buy any number of.
func Kind(node *corev1.Node, s price.Shape, usd *float64) grow.Kind {
	return grow.Kind{Node: node, Price: ptr.Deref(usd, UnknownUSD+s.CPU), Takes: Takes(s, usd), Pool: mix.Unlimited}
}

// Price returns nil if it is not known. It has the boot disk in it, where the catalogue has a rate for that.
func Price(prices *price.Catalog, t cloud.Template, zone string) *float64 {
	o, found := prices.Find(t.Type, t.Market, zone)
	if !found {
		return nil
	}
	disk, _ := prices.Disk(t.DiskGiB)
	return new(price.Round(o.USDPerHour + disk))
}

// SoldIn reports whether a zone has the type, sold out or not.
func SoldIn(prices *price.Catalog, t cloud.Template, zone string) bool {
	// A catalogue that has no price in the market says nothing of the zones.
	_, sold := prices.Find(t.Type, t.Market, "")
	o, here := prices.Find(t.Type, t.Market, zone)
	return !sold || here && (zone != "" || o.Zone == "")
}

// BaseType is what the cloud calls a type, which leaves out attached GPUs.
func BaseType(name string) string {
	base, _, _ := price.SplitGPUs(name)
	return base
}

// KubeletLabels are those that a node gives itself.
func KubeletLabels(t cloud.Template) map[string]string {
	return map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: cmp.Or(t.Arch, "amd64")}
}

// Labels are those that a node is promised. It has no group if the cloud launches it.
func Labels(t cloud.Template, group, region, zone string) map[string]string {
	labels := map[string]string{corev1.LabelInstanceTypeStable: BaseType(t.Type), corev1.LabelTopologyRegion: region, corev1.LabelTopologyZone: zone}
	if group != "" {
		labels[capacityv1.LabelNodeGroup], labels[capacityv1.LabelMarket], labels[capacityv1.LabelGPUType] = group, string(t.Market), t.GPUType
	}
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
	maps.Copy(labels, t.Labels)
	return labels
}

// Of returns the offer of a group's machine, as yet in no zone.
func Of(group string, t cloud.Template, labels map[string]string, taints []corev1.Taint, allocatable corev1.ResourceList) capacityv1.Offer {
	return capacityv1.Offer{
		Group: group, MachineType: t.Type, Market: string(t.Market), CPU: t.CPU, MemoryMiB: t.MemoryMiB, GPUs: t.GPUs,
		Labels: labels, Taints: taints, Allocatable: allocatable,
	}
}

// Shape returns as much of an offer's as counts against the limits.
func Shape(o capacityv1.Offer) price.Shape {
	return price.Shape{Type: o.MachineType, CPU: o.CPU, MemoryMiB: o.MemoryMiB, GPUs: o.GPUs}
}

// Node returns what an offer's machine would be in a zone.
func Node(o capacityv1.Offer, zone string) *corev1.Node {
	name, labels := o.Group+" in "+zone, map[string]string{}
	if zone != "" {
		labels[corev1.LabelTopologyZone] = zone
	}
	maps.Copy(labels, o.Labels)
	labels[corev1.LabelHostname] = name
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, Spec: corev1.NodeSpec{Taints: o.Taints}, Status: corev1.NodeStatus{Allocatable: o.Allocatable},
	}
}
