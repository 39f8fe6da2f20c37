// Package budget renders a deployment's PodDisruptionBudget.
package budget

import (
	"fmt"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Render returns the budget, if the spec has one.
func Render(w workload.Workload) []workload.Object {
	spec := w.Spec().GetDisruptionBudget()
	if spec == nil {
		return nil
	}
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: w.Meta(w.Deployment.GetName()), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: w.Selector()},
		// A pod that crashes protects nothing, and would block a drain for ever.
		UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
	}}
	switch percent, isShare := strings.CutSuffix(spec.GetMinAvailable(), "%"); {
	case isShare:
		// Kubernetes rounds up, so that 67% of 3 pods would have to stay: all of them.
		budget.Spec.MaxUnavailable = new(intstr.FromString(fmt.Sprintf("%d%%", 100-workload.Int(percent))))
	case spec.GetMinAvailable() != "":
		budget.Spec.MinAvailable = new(intstr.Parse(spec.GetMinAvailable()))
	default:
		budget.Spec.MaxUnavailable = new(intstr.Parse(spec.GetMaxUnavailable()))
	}
	return []workload.Object{budget}
}

// Check refuses a budget that would block drains without saying so.
func Check(w workload.Workload) (v workload.Violations) {
	replicas := max(w.Spec().GetService().GetMinReplicas(), w.Spec().GetStateful().GetReplicas(), 1)
	if stay := workload.Int(w.Spec().GetDisruptionBudget().GetMinAvailable()); stay >= replicas {
		v.Add("spec.disruption_budget.min_available", "%d would block every drain at %d replicas; if that is meant, write max_unavailable: 0", stay, replicas)
	}
	return v
}
