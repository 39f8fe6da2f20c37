package nodegroup

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/place"
)

// model puts the machines that boot into the cluster as the nodes that they will be.
func (p *pass) model() {
	var booting []*fit.Node
	for _, g := range p.groups {
		for _, m := range g.machines() {
			starting := m.Phase == capacityv1.MachineLaunching || m.Phase == capacityv1.MachineBooting
			if starting {
				booting = append(booting, p.expect(g, m))
			} else if m.Holds != nil && m.Node != "" {
				p.holds[p.cluster.Node(m.Node)] = m.Holds
			}
			if m.Node != "" && m.Phase != capacityv1.MachineReady {
				p.closed[p.cluster.Node(m.Node)] = true
			}
		}
	}
	grow.AddDaemons(p.cluster, booting, p.daemons)
}

func (p *pass) expect(g *group, m *machine) *fit.Node {
	n := grow.Join(p.cluster, grow.Renamed(p.templateNode(g, m.Zone), "booting "+m.Name))
	p.coming[n], p.holds[n] = fmt.Sprintf("a %s is booting in the group %s", g.describe(m), g.Name), m.Holds
	return n
}

// keepMinimums grows the groups that are too small, as far as the limits allow.
func (p *pass) keepMinimums(ctx context.Context) {
	for _, g := range p.groups {
		for lacking := int(g.Spec.Min) - g.staying(); lacking > 0 && p.mayGrow(g) && g.size() < int(g.Spec.Max); lacking-- {
			choices := p.choices(ctx, g)
			if len(choices) == 0 {
				break
			} else if !p.budget().Affords(choices[0].Takes) {
				p.sayOnce(g, "Limited", "staying below the minimum of %d, as a %s would exceed a limit%s", g.Spec.Min, choices[0].describe(), p.ceilings())
				break
			}
			if m := p.buy(choices[0], nil, fmt.Sprintf("to reach the minimum of %d", g.Spec.Min)); m != nil {
				grow.AddDaemons(p.cluster, []*fit.Node{p.expect(g, m)}, p.daemons)
			}
		}
	}
}

// grow buys for the pods that a scheduler has found no node for, and reports whether it did.
func (p *pass) grow(ctx context.Context) bool {
	needs := slices.DeleteFunc(p.placer.Needs(p.now), func(need place.Need) bool {
		return !slices.ContainsFunc(need.Pods, func(pod *fit.Pod) bool {
			return conditionOf(pod.Pod, corev1.PodScheduled).Reason == corev1.PodReasonUnschedulable && grow.BuysFor(pod)
		})
	})
	plan, choices := p.plan(ctx, needs)
	refusals := map[*fit.Node]string{}
	for _, bought := range plan.Purchases {
		c := choices[bought.Kind]
		if m := p.buy(c, bought.Holds(), "for "+listed(bought.Pods)); m != nil {
			p.coming[bought.Node] = fmt.Sprintf("a %s is booting in the group %s", c.group.describe(m), c.group.Name)
		} else {
			refusals[bought.Node] = fmt.Sprintf("in this dry run, a %s would be bought", c.describe())
		}
	}
	for _, need := range needs {
		coming := ""
		for _, pod := range need.Pods {
			coming = cmp.Or(coming, p.coming[pod.Node]) // All of a gang waits for any one's machine.
		}
		for _, pod := range need.Pods {
			if why := cmp.Or(plan.Refused[pod], refusals[pod.Node]); why != "" {
				p.outlooks[pod.Pod] = outlook(corev1.ConditionFalse, "NoMachine", why+p.hindrance(ctx, why))
			} else if coming != "" {
				p.outlooks[pod.Pod] = outlook(corev1.ConditionTrue, "Booting", cmp.Or(p.coming[pod.Node], coming))
			}
		}
	}
	return len(plan.Purchases) > 0
}

func (p *pass) plan(ctx context.Context, needs []place.Need) (_ grow.Plan, choices []choice) {
	var pools []int
	for _, g := range p.groups {
		pools = append(pools, int(g.Spec.Max)-g.size())
	}
	plan := grow.Decide(grow.Problem{
		Cluster: p.cluster, Needs: needs, Holds: p.holds, Closed: p.closed, Daemons: p.daemons, Storage: p.storage, Pools: pools, Budget: p.budget(),
		Kinds: func(pods []*fit.Pod) (kinds []grow.Kind) {
			choices = p.allChoices(ctx, pods)
			for _, c := range choices {
				kinds = append(kinds, c.Kind)
			}
			return kinds
		},
	})
	return plan, choices
}

// buy puts a machine on record, and returns it unless this is a dry run.
func (p *pass) buy(c choice, holds map[string]int32, why string) *machine {
	g := c.group
	if p.say(g, corev1.EventTypeNormal, "Buying", "buying a %s %s", c.describe(), why); p.DryRun {
		return nil
	}
	if !slices.Contains(p.groups, g) {
		p.groups = append(p.groups, g)
	}
	g.add(machine{Phase: capacityv1.MachineLaunching, Zone: c.zone, USDPerHour: c.usd, Holds: holds}, p.now)
	return &g.Status.Machines[len(g.Status.Machines)-1]
}

func listed(pods []*fit.Pod) string {
	i := slices.IndexFunc(pods, func(pod *fit.Pod) bool { return pod.Name != "" })
	switch {
	case i < 0:
		return fmt.Sprintf("%d pods to come", len(pods))
	case len(pods) == 1:
		return pods[i].Namespace + "/" + pods[i].Name
	}
	return fmt.Sprintf("%s/%s and %d more", pods[i].Namespace, pods[i].Name, len(pods)-1)
}
