package estimate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/utils/ptr"

	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/place"
)

// scheduleAsBerth makes its passes, for as long as pods make way for the new ones. Where machines may come, those are tried first.
func (w *world) scheduleAsBerth(grows bool) *misfit {
	config := place.DefaultConfig()
	config.Grows = grows
	for {
		placer := w.placer(config)
		decisions := placer.Pass(w.Now)
		w.bind(slices.Concat(decisions.Bindings...))
		waits := slices.DeleteFunc(decisions.Waits, func(wait place.Wait) bool { return !planned(wait.Pod) })
		if w.left() == 0 {
			return nil
		} else if len(waits) == 0 {
			return &misfit{"it has a scheduling gate", true}
		}
		var victims []*corev1.Pod
		for _, eviction := range decisions.Evictions {
			victims = append(victims, eviction.Pods...)
		}
		if len(victims) == 0 || slices.ContainsFunc(victims, planned) || !slices.ContainsFunc(waits, func(wait place.Wait) bool { return wait.Node != "" }) {
			if waits[0].Position == 0 {
				return &misfit{waits[0].Text, true}
			}
			return &misfit{cmp.Or(shortage(placer.Cluster(), fit.NewPod(waits[0].Pod)), waits[0].Text), false}
		}
		w.evict(victims)
		w.preempted += int32(len(victims))
	}
}

// scheduleAsKubernetes does as kube-scheduler: one pod at a time, by priority and then by age.
func (w *world) scheduleAsKubernetes() *misfit {
	berths := place.DefaultConfig()
	c := w.placer(berths).Cluster()
	queue := slices.DeleteFunc(slices.Clone(w.pods), func(pod *corev1.Pod) bool {
		return !waits(pod) || slices.Contains(berths.Names, pod.Spec.SchedulerName)
	})
	slices.SortStableFunc(queue, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(priority(b), priority(a)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	var bindings []place.Binding
	defer func() { w.bind(bindings) }()
	full, left := map[fit.Shape]bool{}, w.left()
	for _, object := range queue {
		pod := fit.NewPod(object)
		if left == 0 || full[pod.Shape] && !planned(object) {
			continue
		}
		q := c.Query(pod)
		node := roomiest(c, q, pod)
		if node == nil && planned(object) && ptr.Deref(pod.Spec.PreemptionPolicy, "") != corev1.PreemptNever {
			node = w.preempt(c, q, pod)
		}
		switch {
		case node != nil:
			c.Add(pod, q.Spot(node))
			if bindings = append(bindings, place.Binding{Pod: object, Node: node.Name}); planned(object) {
				left--
			}
		case planned(object) && q.Obstacle != "":
			return &misfit{q.Obstacle, true}
		case planned(object):
			return &misfit{cmp.Or(shortage(c, pod), q.Explain().Text), false}
		case c.Plain(pod):
			full[pod.Shape] = true
		}
	}
	return nil
}

var priority = schedulinghelper.PodPriority

// roomiest follows kube-scheduler's default scores closely enough to leave the same room for the next pod.
func roomiest(c *fit.Cluster, q *fit.Query, pod *fit.Pod) (best *fit.Node) {
	var bestPreference int64
	var bestRoom float64
	for _, n := range c.Nodes() {
		if q.Check(n) != "" {
			continue
		}
		has, preference := n.Capacity(), q.Preference(n)
		room := float64(n.CPU-pod.CPU)/float64(max(has.CPU, 1)) + float64(n.Memory-pod.Memory)/float64(max(has.Memory, 1))
		if best == nil || cmp.Or(cmp.Compare(preference, bestPreference), cmp.Compare(room, bestRoom)) > 0 {
			best, bestPreference, bestRoom = n, preference, room
		}
	}
	return best
}

// preempt clears the node where the fewest pods of a lower priority have to go. kube-scheduler overrides a disruption budget if it must.
func (w *world) preempt(c *fit.Cluster, q *fit.Query, pod *fit.Pod) (best *fit.Node) {
	var fewest []*fit.Pod
	for _, n := range c.Nodes() {
		if victims := victimsOn(n, q, pod); len(victims) > 0 && (best == nil || len(victims) < len(fewest)) {
			best, fewest = n, victims
		}
	}
	var gone []*corev1.Pod
	for _, victim := range fewest {
		q.Remove(victim)
		gone = append(gone, victim.Pod)
	}
	w.evict(gone)
	w.preempted += int32(len(gone))
	return best
}

// victimsOn returns none if preemption would not help there. It leaves the node as it was.
func victimsOn(n *fit.Node, q *fit.Query, pod *fit.Pod) (victims []*fit.Pod) {
	if !q.Admit(n) {
		return nil
	}
	lower := slices.DeleteFunc(slices.Clone(n.Pods()), func(other *fit.Pod) bool { return other.UID == "" || priority(other.Pod) >= priority(pod.Pod) })
	slices.SortStableFunc(lower, func(a, b *fit.Pod) int { return cmp.Compare(priority(b.Pod), priority(a.Pod)) })
	spots := map[*fit.Pod]fit.Spot{}
	for _, other := range lower {
		spots[other] = q.Remove(other)
	}
	helps := q.Check(n) == ""
	for _, other := range lower {
		if q.Add(other, spots[other]); helps && q.Check(n) != "" {
			q.Remove(other)
			victims = append(victims, other)
		}
	}
	for _, victim := range victims {
		q.Add(victim, spots[victim])
	}
	return victims
}

// ahead counts the other pods that wait for a node which the new ones could use too, and come first.
func (w *world) ahead() (count int32) {
	i := slices.IndexFunc(w.pods, func(pod *corev1.Pod) bool { return planned(pod) && waits(pod) })
	if i < 0 {
		return 0
	}
	c, ours := w.cluster(), fit.NewPod(w.pods[i])
	for _, node := range w.nodes {
		c.Set(node)
	}
	rules := c.Rules(ours)
	usable := slices.DeleteFunc(slices.Clone(c.Nodes()), func(n *fit.Node) bool { return !rules.Admit(n) || n.Lacks(ours) != "" })
	for _, object := range w.pods {
		if !waits(object) || planned(object) || priority(object) < priority(ours.Pod) {
			continue
		}
		pod := fit.NewPod(object)
		if rules := c.Rules(pod); slices.ContainsFunc(usable, func(n *fit.Node) bool { return rules.Admit(n) && n.Lacks(pod) == "" }) {
			count++
		}
	}
	return count
}
