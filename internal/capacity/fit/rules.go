package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
)

// What the soft constraints weigh. A preferred term has its own weight, from 1 to 100.
const (
	softTaintWeight  = 100
	softSpreadWeight = 100
	avoidWeight      = 100_000
)

// mostRules bounds the memory that pods take which each ask for a node by name.
const mostRules = 256

// Rules is what each node's labels and taints mean to a pod. It holds for an epoch.
type Rules struct {
	misfits []Misfit
	// preferences has barred for each misfit, and is dense, as it is read for every node and size.
	preferences []int32
}

const barred = math.MinInt32

// Admit reports whether the pod could go to the node if that had room.
func (r *Rules) Admit(n *Node) bool { return r.preferences[n.Index] != barred }

// Preference is higher for a node that the pod would rather have.
func (r *Rules) Preference(n *Node) int64 { return int64(r.preferences[n.Index]) }

// RulesKey is quick to compare, as it is for every pod.
type RulesKey = unique.Handle[string]

func rulesKey(p *Pod) RulesKey {
	spec := corev1.PodSpec{NodeSelector: p.Spec.NodeSelector, Tolerations: p.Spec.Tolerations}
	if a := p.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		spec.Affinity = &corev1.Affinity{NodeAffinity: a.NodeAffinity}
	}
	key, _ := spec.Marshal() // It has no way to fail, and sorts its maps.
	switch {
	case p.Assigned:
		key = append(key, 'a')
	case p.GPU > 0:
		key = append(key, 'g')
	}
	return unique.Make(string(key))
}

// Rules judges every node once for all pods that have the same rules.
func (c *Cluster) Rules(p *Pod) *Rules {
	if r := c.rules[p.Rules]; r != nil {
		return r
	}
	if len(c.rules) >= mostRules {
		clear(c.rules)
	}
	required, preferred := nodeaffinity.GetRequiredNodeAffinity(p.Pod), preferredNodes(p.Pod)
	r := &Rules{make([]Misfit, len(c.nodes)), make([]int32, len(c.nodes))}
	for i, n := range c.nodes {
		misfit, preference := p.meetTaints(n)
		if selected, _ := required.Match(n.Object); !selected { // A term that cannot be read selects nothing.
			misfit = "not selected by its node selector or affinity"
			if p.Assigned {
				misfit = cmp.Or(p.meetSharing(n), misfit) // The selector may be for that very label.
			}
		}
		if r.misfits[i], r.preferences[i] = cmp.Or(misfit, p.meetSharing(n)), barred; r.misfits[i] == "" {
			r.preferences[i] = int32(preference + preferred.Score(n.Object))
		}
	}
	c.rules[p.Rules] = r
	return r
}

func preferredNodes(p *corev1.Pod) *nodeaffinity.PreferredSchedulingTerms {
	if a := p.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		if terms, err := nodeaffinity.NewPreferredSchedulingTerms(a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution); err == nil {
			return terms
		}
	}
	return new(nodeaffinity.PreferredSchedulingTerms)
}

var ailments = map[string]Misfit{
	corev1.TaintNodeUnschedulable:      "cordoned",
	corev1.TaintNodeNotReady:           "not ready",
	corev1.TaintNodeUnreachable:        "unreachable",
	corev1.TaintNodeMemoryPressure:     "running out of memory",
	corev1.TaintNodeDiskPressure:       "running out of disk",
	corev1.TaintNodePIDPressure:        "running out of process ids",
	corev1.TaintNodeNetworkUnavailable: "without a network",
}

// Mended returns a node as it is once it is healthy and not cordoned, and whether it is otherwise now.
func Mended(node *corev1.Node) (_ *corev1.Node, ails bool) {
	ailment := func(t corev1.Taint) bool { return ailments[t.Key] != "" }
	if !slices.ContainsFunc(taintsOf(node), ailment) {
		return node, false
	}
	mended := *node
	mended.Spec.Unschedulable, mended.Spec.Taints, mended.Status.Conditions = false, slices.DeleteFunc(slices.Clone(node.Spec.Taints), ailment), nil
	return &mended, true
}

func (p *Pod) meetTaints(n *Node) (_ Misfit, preference int64) {
	for i := range n.taints {
		switch taint := &n.taints[i]; {
		case schedulinghelper.TolerationsTolerateTaint(klog.Background(), p.Spec.Tolerations, taint, true):
		case taint.Effect == corev1.TaintEffectPreferNoSchedule:
			preference -= softTaintWeight
		case ailments[taint.Key] != "":
			return ailments[taint.Key], 0
		default:
			return Misfit(fmt.Sprintf("the taint %s is not tolerated", taint.ToString())), 0
		}
	}
	return "", preference
}

// meetSharing keeps the kubelet and the scheduler from handing out the same device.
func (p *Pod) meetSharing(n *Node) Misfit {
	switch {
	case p.GPU == 0 || p.Assigned == n.sharesGPUs():
		return ""
	case p.Assigned:
		return "not labelled " + capacityv1.LabelGPUSharing + "=true"
	}
	return "GPUs there are shared, which takes a shared gpu_type or, without Berth, the annotation " + capacityv1.AnnotationGPUShare
}

// avoidedController returns the pod's controller if some node would rather not have its pods.
func (c *Cluster) avoidedController(p *Pod) types.UID {
	if c.avoided == nil {
		c.avoided = map[types.UID]bool{}
		for _, n := range c.nodes {
			for _, uid := range n.avoids {
				c.avoided[uid] = true
			}
		}
	}
	if controller := metav1.GetControllerOfNoCopy(p); controller != nil && c.avoided[controller.UID] {
		return controller.UID
	}
	return ""
}
