package pod

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

var (
	tolerationOperators = map[string]corev1.TolerationOperator{
		"equal":  corev1.TolerationOpEqual,
		"exists": corev1.TolerationOpExists,
	}
	taintEffects = map[string]corev1.TaintEffect{
		"no_schedule":        corev1.TaintEffectNoSchedule,
		"prefer_no_schedule": corev1.TaintEffectPreferNoSchedule,
		"no_execute":         corev1.TaintEffectNoExecute,
	}
	nodeOperators = map[string]corev1.NodeSelectorOperator{
		"in":             corev1.NodeSelectorOpIn,
		"not_in":         corev1.NodeSelectorOpNotIn,
		"exists":         corev1.NodeSelectorOpExists,
		"does_not_exist": corev1.NodeSelectorOpDoesNotExist,
		"gt":             corev1.NodeSelectorOpGt,
		"lt":             corev1.NodeSelectorOpLt,
	}
)

// schedule says which nodes the pod goes to.
func schedule(pod *corev1.PodSpec, w workload.Workload) {
	s, gpu := w.Spec().GetScheduling(), w.Revision.GetGpuType()
	pod.SchedulerName, pod.PriorityClassName = w.Revision.GetScheduler(), s.GetPriorityClass()
	if selector := labels.Merge(s.GetNodeSelector(), gpu.GetNodeSelector()); len(selector) > 0 {
		pod.NodeSelector = selector
	}
	for _, t := range slices.Concat(gpu.GetTolerations(), s.GetTolerations()) {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key: t.GetKey(), Operator: tolerationOperators[t.GetOperator()], Value: t.GetValue(), Effect: taintEffects[t.GetEffect()],
		})
	}
	for _, spread := range s.GetTopologySpread() {
		pod.TopologySpreadConstraints = append(pod.TopologySpreadConstraints, spreadConstraint(w, spread))
	}
	affinity := corev1.Affinity{
		NodeAffinity:    nodeAffinity(s.GetNodeAffinity()),
		PodAffinity:     podAffinity(w, s.GetPodAffinity(), false),
		PodAntiAffinity: (*corev1.PodAntiAffinity)(podAffinity(w, s.GetPodAntiAffinity(), w.Spec().GetService() != nil)),
	}
	if affinity != (corev1.Affinity{}) {
		pod.Affinity = &affinity
	}
}

func nodeAffinity(conditions []*berthv1.NodeAffinity) *corev1.NodeAffinity {
	if len(conditions) == 0 {
		return nil
	}
	affinity := &corev1.NodeAffinity{}
	var required corev1.NodeSelectorTerm
	for _, c := range conditions {
		requirement := corev1.NodeSelectorRequirement{Key: c.GetKey(), Operator: nodeOperators[c.GetOperator()], Values: c.GetValues()}
		if c.GetWeight() == 0 {
			required.MatchExpressions = append(required.MatchExpressions, requirement)
			continue
		}
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = append(affinity.PreferredDuringSchedulingIgnoredDuringExecution, corev1.PreferredSchedulingTerm{
			Weight: c.GetWeight(), Preference: corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}},
		})
	}
	if len(required.MatchExpressions) > 0 {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{required}}
	}
	return affinity
}

// podAffinity can count only the deployment's pods of the same revision. With a
// replica on every node, a service's next revision would else find no place.
func podAffinity(w workload.Workload, neighbours []*berthv1.PodAffinity, byRevision bool) *corev1.PodAffinity {
	if len(neighbours) == 0 {
		return nil
	}
	affinity := &corev1.PodAffinity{}
	for _, n := range neighbours {
		selector := w.Selector()
		selector[workload.LabelDeployment] = cmp.Or(n.GetDeployment(), w.Deployment.GetName())
		term := corev1.PodAffinityTerm{TopologyKey: n.GetTopologyKey(), LabelSelector: &metav1.LabelSelector{MatchLabels: selector}}
		if byRevision && selector[workload.LabelDeployment] == w.Deployment.GetName() {
			term.MatchLabelKeys = []string{workload.LabelRevision}
		}
		if n.GetWeight() == 0 {
			affinity.RequiredDuringSchedulingIgnoredDuringExecution = append(affinity.RequiredDuringSchedulingIgnoredDuringExecution, term)
			continue
		}
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = append(affinity.PreferredDuringSchedulingIgnoredDuringExecution,
			corev1.WeightedPodAffinityTerm{Weight: n.GetWeight(), PodAffinityTerm: term})
	}
	return affinity
}

func spreadConstraint(w workload.Workload, spread *berthv1.TopologySpread) corev1.TopologySpreadConstraint {
	constraint := corev1.TopologySpreadConstraint{
		TopologyKey: spread.GetTopologyKey(), MaxSkew: spread.GetMaxSkew(),
		WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: &metav1.LabelSelector{MatchLabels: w.Selector()},
	}
	if spread.GetRequired() {
		constraint.WhenUnsatisfiable = corev1.DoNotSchedule
	}
	// Counting pods that are about to go would leave the new ones skewed. A
	// stateful deployment replaces its own in place.
	switch {
	case w.Deployment.HasRuns():
		constraint.MatchLabelKeys = []string{workload.LabelRun}
	case w.Spec().GetService() != nil:
		constraint.MatchLabelKeys = []string{workload.LabelRevision}
	}
	return constraint
}
