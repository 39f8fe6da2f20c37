package estimate

import (
	"fmt"
	"math"

	"github.com/berth-ml/berth/internal/capacity/fit"
)

// shortage says how near the best node comes, if each that a pod may go to lacks
// room for it; or else "". The scheduler's own words also count the nodes that
// were never meant for the pod, such as those of another GPU type.
func shortage(c *fit.Cluster, pod *fit.Pod) string {
	var best *fit.Node
	rules := c.Rules(pod)
	for _, n := range c.Nodes() {
		switch {
		case !rules.Admit(n):
		case n.Lacks(pod) == "":
			return ""
		case best == nil || coverage(n, pod) > coverage(best, pod):
			best = n
		}
	}
	if best == nil {
		return ""
	}
	free, _ := best.Free()
	has := fmt.Sprintf("%.4g CPU and %.4gGi memory", float64(max(free.CPU, 0))/1000, float64(max(free.Memory, 0))/(1<<30))
	if pod.GPU > 0 {
		has = fmt.Sprintf("%.4g of its %d GPUs, %s", float64(free.GPU)/fit.WholeGPU, best.Capacity().GPU/fit.WholeGPU, has)
	}
	return fmt.Sprintf("no node fits %s: %s; the nearest that it may go to has %s free", pod.Asks(), best.Lacks(pod), has)
}

// coverage is the part of a pod that a node has room for, by what it is shortest of.
func coverage(n *fit.Node, pod *fit.Pod) float64 {
	free, _ := n.Free()
	least := math.Inf(1)
	for _, amount := range [][2]int64{{free.CPU, pod.CPU}, {free.Memory, pod.Memory}, {free.GPU, pod.GPU}} {
		if amount[1] > 0 {
			least = min(least, float64(amount[0])/float64(amount[1]))
		}
	}
	return least
}
