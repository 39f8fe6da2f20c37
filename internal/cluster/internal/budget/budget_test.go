package budget_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-ml/berth/internal/cluster/internal/budget"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
)

func TestRender(t *testing.T) {
	fixture.AssertGolden(t, "budget", budget.Render(fixture.Workload(1, `{stateful: {replicas: 3}, disruption_budget: {min_available: "2"}}`))...)
	assert.Empty(t, budget.Render(fixture.Workload(1, "stateful: {}")))
}

func TestADrainIsBlockedOnlyIfThatIsAskedFor(t *testing.T) {
	// The pods that may go out of 1, 3 and 10.
	for field, want := range map[string][]int{
		`min_available: 67%`:   {1, 1, 4},
		`min_available: 99%`:   {1, 1, 1},
		`min_available: 0%`:    {1, 3, 10},
		`max_unavailable: 1%`:  {1, 1, 1},
		`max_unavailable: "1"`: {1, 1, 1},
		`min_available: 100%`:  {0, 0, 0},
		`max_unavailable: 0%`:  {0, 0, 0},
		`max_unavailable: "0"`: {0, 0, 0},
	} {
		for i, replicas := range []int{1, 3, 10} {
			w := fixture.Workload(1, fmt.Sprintf("{stateful: {replicas: %d}, disruption_budget: {%s}}", replicas, field))
			// Kubernetes' controller rounds up.
			mayGo, err := intstr.GetScaledValueFromIntOrPercent(budget.Render(w)[0].(*policyv1.PodDisruptionBudget).Spec.MaxUnavailable, replicas, true)
			require.NoError(t, err)
			assert.Equal(t, want[i], mayGo, "%s of %d", field, replicas)
			assert.Empty(t, budget.Check(w))
		}
	}
}

func TestANumberThatLeavesNoPodToDrainIsRefused(t *testing.T) {
	const refused = "spec.disruption_budget.min_available: 2 would block every drain at "
	for kind, want := range map[string][]string{
		"stateful: {replicas: 3}":    nil,
		"stateful: {replicas: 2}":    {refused + "2 replicas"},
		"service: {min_replicas: 3}": nil,
		"service: {min_replicas: 0}": {refused + "1"},
	} {
		fixture.AssertViolations(t, want, budget.Check(fixture.Workload(1, "{"+kind+`, disruption_budget: {min_available: "2"}}`)))
	}
}
