package explain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/explain"
)

func TestEstimate(t *testing.T) {
	cost := func(least, most float64, change ...*float64) *berthv1.Cost {
		change = append(change, nil, nil)
		return &berthv1.Cost{MinUsdPerHour: &least, MaxUsdPerHour: &most, MinChangeUsdPerHour: change[0], MaxChangeUsdPerHour: change[1]}
	}
	for want, plan := range map[string]*berthv1.Plan{
		"":                            {},
		"It never fits: why.":         {Fit: &berthv1.Fit{Verdict: "never", Message: "why", MaxVerdict: "never"}},
		"Its cost is not known: why.": {Cost: &berthv1.Cost{MinUsdPerHour: new(0.0), Message: "why"}},
		"It fits now: room. With all 9 pods, it fits after a boot.":      {Fit: &berthv1.Fit{Verdict: "now", Message: "room", MaxPods: 9, MaxVerdict: "after_boot"}},
		"It costs $0.00 to $1.052 an hour.":                              {Action: "create", Cost: cost(0, 1.052, new(0.0), new(1.052))},
		"It costs $0.00002 an hour, as today.":                           {Action: "update", Cost: cost(0.00002, 0.00002, new(0.0), new(0.0))},
		"It costs $1.00 to $20.00 an hour (-$0.50 and +$3.00 on today).": {Action: "update", Cost: cost(1, 20, new(-0.5), new(3.0))},
		"It costs $1.00 an hour; today's cost is not known.":             {Action: "update", Cost: cost(1, 1)},
		"It fits after a boot: wait. It costs $1.50 an hour. That is its share; the rest of what is bought is room for other pods.": {
			Fit: &berthv1.Fit{Verdict: "after_boot", Message: "wait", Machines: []*berthv1.FitMachine{{Count: 1, UsdPerHour: new(12.0)}}}, Cost: cost(1.5, 1.5),
		},
	} {
		assert.Equal(t, want, strings.Join(explain.Estimate(plan), " "))
	}
}
