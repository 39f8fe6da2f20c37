package estimate

import (
	"cmp"
	"fmt"
	"slices"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/place"
)

// buy does as a pass over the node groups, and reports whether all new pods then have a node. If not, it may say why.
func (w *world) buy() (refusal string, ok bool) {
	w.expectBooting()
	placer := w.placer(w.forAll())
	c := placer.Cluster()
	problem := grow.Problem{
		Cluster: c, Daemons: w.daemons, Storage: slices.Concat(w.storage, w.created), Holds: map[*fit.Node]map[string]int32{}, Closed: map[*fit.Node]bool{},
		Needs: slices.DeleteFunc(placer.Needs(w.Now), func(need place.Need) bool { return !slices.ContainsFunc(need.Pods, grow.BuysFor) }),
	}
	problem.Pools, problem.Budget = w.allowance()
	for name, holds := range w.holds {
		problem.Holds[c.Node(name)] = holds
	}
	for _, g := range w.groups {
		for _, m := range g.Status.Machines {
			problem.Closed[c.Node(m.Node)] = m.Phase != capacityv1.MachineReady
		}
	}
	var candidates []candidate
	problem.Kinds = func(pods []*fit.Pod) (kinds []grow.Kind) {
		candidates = w.forSale(pods)
		for _, c := range candidates {
			kinds = append(kinds, c.kind)
		}
		return kinds
	}
	plan := grow.Decide(problem)

	// Each plan numbers its nodes from one.
	names := map[*fit.Node]string{}
	for _, bought := range plan.Purchases {
		names[bought.Node] = w.expect(candidates[bought.Kind])
	}
	var bindings []place.Binding
	for _, need := range problem.Needs {
		ours := planned(need.Pods[0].Pod)
		for _, pod := range need.Pods {
			if pod.Node == nil {
				if ours {
					refusal = cmp.Or(refusal, plan.Refused[pod])
				}
				continue
			}
			name := cmp.Or(names[pod.Node], pod.Node.Name)
			if bindings = append(bindings, place.Binding{Pod: pod.Pod, Node: name, Devices: pod.Devices}); ours && w.coming[name].node != nil {
				w.awaited[name], ok = true, true
			}
		}
	}
	w.bind(bindings)
	// Pods that fit the nodes that there are get no machine, although their scheduler keeps that room for others.
	return refusal, ok && w.left() == 0
}

// expectBooting adds the machines that are on their way, once.
func (w *world) expectBooting() {
	if w.holds != nil {
		return
	}
	w.holds = map[string]map[string]int32{}
	for _, g := range w.groups {
		o, known := w.offerOf(g.Name)
		for _, m := range g.Status.Machines {
			if known && (m.Phase == capacityv1.MachineLaunching || m.Phase == capacityv1.MachineBooting) {
				c := candidateOf(o, m.Zone, m.USDPerHour)
				c.booting = true
				w.holds[w.expect(c)] = m.Holds
			} else if m.Holds != nil && m.Node != "" {
				w.holds[m.Node] = m.Holds
			}
		}
	}
}

// expect adds a machine as the node that it will be, and returns that one's name.
func (w *world) expect(c candidate) string {
	c.node = grow.Renamed(c.node, fmt.Sprintf("coming %06d", len(w.coming)))
	w.nodes, w.coming[c.node.Name] = append(w.nodes, c.node), c
	return c.node.Name
}
