package nodegroup

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/offer"
)

// candidate is a ready machine that nothing forbids removing.
type candidate struct {
	group *group
	// name is that of the machine, as buying moves the entries.
	name   string
	node   *fit.Node
	guests []*fit.Pod
	usd    *float64
}

func (c candidate) machine() *machine {
	return &c.group.Status.Machines[slices.IndexFunc(c.group.Status.Machines, func(m machine) bool { return m.Name == c.name })]
}

// shrink tries each removal on the cluster and leaves it there, so that no two count on the same room.
// Only one node at a time has its pods moved, and any number of empty ones go.
func (p *pass) shrink(ctx context.Context, calm bool) {
	moving := p.followLeavers()
	spare := map[*group]int{}
	for _, g := range p.groups {
		spare[g] = g.staying() - int(g.Spec.Min)
	}
	var kept []candidate
	for _, c := range p.candidates() {
		m, broken := c.machine(), !isReady(c.node.Object)
		// Pods may have been moved onto it since.
		if c.guests = p.staying(c.node); p.pinned(c.node, c.guests) || spare[c.group] <= 0 && !broken {
			m.UnneededSince = nil
			continue
		}
		if len(c.guests) > 0 && utilization(c.node, c.guests) >= p.Utilization && !broken || !p.relocate(c.node, c.guests, false) {
			m.UnneededSince, kept = nil, append(kept, c)
			continue
		}
		if spare[c.group]--; m.UnneededSince == nil {
			m.UnneededSince = new(metav1.NewTime(p.now))
		}
		if p.now.Sub(m.UnneededSince.Time) >= p.UnneededAfter && (len(c.guests) == 0 || !moving) {
			moving = moving || len(c.guests) > 0
			p.move(c.group, m, capacityv1.MachineDraining, corev1.EventTypeNormal, "Removing", "removing %s, a %s: %s", m.Node, c.group.describe(m), unneeded(c.guests))
		}
	}
	if calm && !moving && p.ReplaceCostly {
		p.replaceOne(ctx, slices.DeleteFunc(kept, func(c candidate) bool { return spare[c.group] <= 0 }))
	}
}

func unneeded(guests []*fit.Pod) string {
	if len(guests) == 0 {
		return "it is idle"
	}
	return "other nodes have room for " + listed(guests)
}

// candidates has the empty nodes first, so that no pods are moved onto those, and then the dearest.
func (p *pass) candidates() (all []candidate) {
	for _, g := range p.groups {
		for _, m := range g.machines(capacityv1.MachineReady) {
			switch n := p.cluster.Node(m.Node); {
			case g.unread != nil || g.DeletionTimestamp != nil:
			case n.Object == nil && p.now.Sub(m.Since.Time) >= p.BootTimeout:
				p.move(g, m, capacityv1.MachineTerminating, corev1.EventTypeWarning, "Lost", "the node of %s, a %s, was deleted", m.Name, g.describe(m))
			case n.Object != nil:
				all = append(all, candidate{g, m.Name, n, p.staying(n), m.USDPerHour})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		return cmp.Or(min(len(a.guests), 1)-min(len(b.guests), 1), cmp.Compare(ptr.Deref(b.usd, offer.UnknownUSD), ptr.Deref(a.usd, offer.UnknownUSD)))
	})
	return all
}

// staying returns the guests of a node that are not on their way out anyway.
func (p *pass) staying(n *fit.Node) []*fit.Pod {
	return slices.DeleteFunc(p.guests(n.Name), func(pod *fit.Pod) bool { return pod.DeletionTimestamp != nil })
}

// pinned reports whether a node has to stay, however little it is used.
func (p *pass) pinned(n *fit.Node, guests []*fit.Pod) bool {
	return n.Object.Annotations[capacityv1.AnnotationScaleDownDisabled] == "true" || slices.ContainsFunc(guests, func(pod *fit.Pod) bool {
		// One that is not bound to it is expected there.
		return pod.Spec.NodeName != n.Name || p.placer.Guarded(pod) || !p.evictable(pod)
	})
}

// evictable reports whether a pod loses nothing by starting again elsewhere.
func (p *pass) evictable(pod *fit.Pod) bool {
	switch said := strings.ToLower(pod.Annotations[capacityv1.AnnotationSafeToEvict]); {
	case said == "false" || p.placer.InGang(pod):
		return false
	case said == "true":
		return true
	}
	hasFiles := slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.HostPath != nil || v.EmptyDir != nil && v.EmptyDir.Medium != corev1.StorageMediumMemory
	})
	runsToAnEnd := pod.Spec.RestartPolicy == corev1.RestartPolicyNever || pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
	return metav1.GetControllerOfNoCopy(pod) != nil && !hasFiles && !runsToAnEnd && pod.Namespace != metav1.NamespaceSystem
}

// utilization goes by the GPUs alone of a node that has some, as those are what it costs.
func utilization(n *fit.Node, guests []*fit.Pod) float64 {
	var used fit.Size
	for _, pod := range guests {
		used.CPU, used.Memory, used.GPU = used.CPU+pod.CPU, used.Memory+pod.Memory, used.GPU+pod.GPU
	}
	room := n.Capacity()
	if room.GPU > 0 {
		return float64(used.GPU) / float64(room.GPU)
	}
	return max(float64(used.CPU)/float64(max(room.CPU, 1)), float64(used.Memory)/float64(max(room.Memory, 1)))
}

// relocate moves all of the pods to other nodes and closes theirs, or changes nothing.
func (p *pass) relocate(from *fit.Node, pods []*fit.Pod, ontoBooting bool) bool {
	closed := p.closed
	if !ontoBooting && len(pods) > 0 && len(p.coming) > 0 {
		closed = maps.Clone(p.closed)
		for n := range p.coming {
			closed[n] = true
		}
	}
	was := p.closed[from]
	closed[from], p.closed[from] = true, true
	spots := make([]fit.Spot, len(pods))
	for i, pod := range pods {
		spots[i] = p.cluster.Remove(pod)
	}
	seater := grow.NewSeater(p.cluster, closed)
	if !slices.ContainsFunc(largestFirst(pods), func(pod *fit.Pod) bool { return !seater.Seat(pod) }) {
		return true
	}
	grow.Lift(p.cluster, pods)
	for i, pod := range pods {
		p.cluster.Add(pod, spots[i])
	}
	p.closed[from] = was
	return false
}

func largestFirst(pods []*fit.Pod) []*fit.Pod {
	return slices.SortedStableFunc(slices.Values(pods), func(a, b *fit.Pod) int {
		return cmp.Or(cmp.Compare(b.GPU, a.GPU), cmp.Compare(b.CPU, a.CPU), cmp.Compare(b.Memory, a.Memory))
	})
}

// followLeavers moves on the machines that are to go, keeps those that no longer can, and reports whether pods are being moved.
func (p *pass) followLeavers() (moving bool) {
	for _, g := range p.groups {
		for _, m := range g.machines(capacityv1.MachineReplacing, capacityv1.MachineDraining) {
			n := p.cluster.Node(m.Node)
			if n.Object == nil || g.unread != nil || g.forces(m) {
				continue
			}
			guests, age := p.staying(n), p.now.Sub(m.Since.Time)
			keep := func(why string) {
				p.move(g, m, capacityv1.MachineReady, corev1.EventTypeWarning, "Kept", "keeping %s, a %s: %s", m.Node, g.describe(m), why)
			}
			switch replacing := m.Phase == capacityv1.MachineReplacing; {
			case n.Object.Annotations[capacityv1.AnnotationScaleDownDisabled] == "true" || slices.ContainsFunc(guests, func(pod *fit.Pod) bool { return !p.evictable(pod) }):
				keep("it has a pod that may not be moved, or is marked to stay")
			case !replacing && age >= p.DrainTimeout && len(guests) > 0:
				keep("its pods could not be evicted within " + p.DrainTimeout.String())
			case p.relocate(n, guests, false):
				if moving = moving || len(guests) > 0; replacing {
					p.move(g, m, capacityv1.MachineDraining, corev1.EventTypeNormal, "Removing", "removing %s, a %s: its replacement is ready", m.Node, g.describe(m))
				}
			case replacing && p.relocate(n, guests, true):
				moving = true
			default:
				keep("no other node has room for its pods any more")
			}
		}
	}
	return moving
}

// forces reports whether a machine goes whatever its pods say: the cloud takes it, or an admin has deleted its group.
func (g *group) forces(m *machine) bool {
	return g.listed[m.ID].Interrupted || g.DeletionTimestamp != nil
}
