package platform

import (
	"context"
	"errors"
	"fmt"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/guard"
)

// guardWarnings says what a guard would make of a planned change. It has Prometheus
// try each gate's query, as a mistake in one would else show only as a rollback.
func (p *Platform) guardWarnings(ctx context.Context, plan *berthv1.Plan, d *berthv1.Deployment, revision *berthv1.Revision) (warnings []string) {
	g, changes := revision.GetSpec().GetRollout().GetGuard(), plan.GetAction() != berthv1.ActionNone
	switch rollout := revision.GetRollout(); {
	case !changes && rollout.Failed():
		warnings = append(warnings, "this spec was rolled back, and applying it again changes nothing; `berth rollout retry` tries it anew")
	case changes && rollout != nil:
		warnings = append(warnings, fmt.Sprintf("the update is guarded, and each of its %d steps takes at least %s", rollout.GetStepCount(), g.GetStepDuration()))
	}
	if !changes || len(g.GetGates()) == 0 {
		return warnings
	}
	prometheus, err := p.Prometheus(ctx, d.GetEnvironment())
	if err != nil {
		return append(warnings, "the gates' queries were not tried: "+err.Error())
	}
	ctx, cancel := context.WithTimeout(ctx, metricsPatience)
	defer cancel()
	for i, answer := range prometheus.Checker(ctx, d, revision, []string{"none"})(time.Minute) {
		switch name := g.GetGates()[i].GetName(); {
		case errors.Is(answer.Err, guard.ErrBadQuery):
			warnings = append(warnings, fmt.Sprintf("gate %s would fail, as %v", name, answer.Err))
		case answer.Err != nil:
			warnings = append(warnings, fmt.Sprintf("gate %s would have no data: %v", name, answer.Err))
		}
	}
	return warnings
}
