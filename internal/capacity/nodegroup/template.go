package nodegroup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/offer"
)

func (p *pass) launchTemplate(g *group) cloud.Template {
	t := cloud.NewTemplate(g.Spec.MachineType, g.market())
	t.DiskGiB, t.Reserved = p.Machines.DiskGiB, p.reserved
	return t
}

// completeTemplate adds what the catalogue and the spec say to what the cloud does.
func (p *pass) completeTemplate(ctx context.Context, g *group) {
	t := &g.cloud.Template
	if shape, known := p.prices.Shape(t.Type); t.CPU == 0 && known {
		t.Shape = shape
	} else if t.CPU == 0 {
		t.CPU, t.MemoryMiB = t.Resources.Cpu().AsApproximateFloat64(), t.Resources.Memory().Value()>>20
	}
	switch err := checkMarks(g.Spec); {
	case err != nil:
		g.unfit = fmt.Errorf("spec.%w", err)
	case g.launched() && !p.Machines.launches():
		g.unfit = errors.New("the configuration has no machines.user_data to launch with")
	case t.CPU == 0:
		g.unfit = fmt.Errorf("the type %q is not in %s", t.Type, p.prices.Source)
	case g.launched() && len(p.zonesFor(ctx, g)) == 0 && p.siteErr == nil:
		g.unfit = fmt.Errorf("spec.zones: none both sells the type and has a subnet; there are subnets in %q", p.zones(ctx))
	}
}

// priceOf returns nil if it is not known.
func (p *pass) priceOf(g *group, zone string) *float64 {
	return cmp.Or(g.Spec.USDPerHour, offer.Price(p.prices, g.cloud.Template, zone))
}

// placeLabels differ between the nodes of a group.
var placeLabels = regexp.MustCompile(`hostname$|zone$|zone-id$`)

// templateNode is what a new node of the group will be like. A cloud picks the zone
// of its own group's machine, so only a group of one zone can promise that.
func (p *pass) templateNode(g *group, zone string) *corev1.Node {
	t := g.cloud.Template
	if len(t.Zones) == 1 {
		zone = t.Zones[0]
	}
	name, labels := g.Name+" in "+zone, offer.KubeletLabels(t)
	capacity, allocatable := t.Room(p.Machines.MaxPods)
	if sample := p.samples[g.Name]; sample != nil && sample.Labels[corev1.LabelInstanceTypeStable] == offer.BaseType(t.Type) {
		capacity, allocatable = sample.Status.Capacity, sample.Status.Allocatable
		maps.Copy(labels, sample.Labels)
		maps.DeleteFunc(labels, func(key, _ string) bool { return placeLabels.MatchString(key) })
	}
	maps.Copy(labels, p.promisedLabels(g, zone))
	labels[corev1.LabelHostname] = name
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       corev1.NodeSpec{Taints: slices.Concat(t.Taints, g.Spec.Taints)},
		Status:     corev1.NodeStatus{Capacity: capacity, Allocatable: allocatable},
	}
}

func (p *pass) promisedLabels(g *group, zone string) map[string]string {
	launcher := ""
	if g.launched() {
		launcher = g.Name
	}
	labels := offer.Labels(g.cloud.Template, launcher, p.Region, zone)
	maps.Copy(labels, g.Spec.Labels)
	return labels
}
