package guard

import (
	"fmt"
	"strings"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// Status turns the status that was observed of a rollout's step, or of its
// baseline, into the deployment's. The last one has the evidence of pods that have gone.
func Status(observed, last *berthv1.DeploymentStatus, before, after *berthv1.RolloutStatus, now time.Time) *berthv1.DeploymentStatus {
	status := observed
	if status.Rollout = after; after == nil || before.GetPhase() == berthv1.RolloutSucceeded {
		return status
	}
	if asksAnew(before, after) {
		status.SetCondition(berthv1.ConditionApplied, false, now) // So that the progress deadline counts from then.
	}
	if status.GetServingRevision() != 0 {
		status.ServingRevision = after.GetBaselineRevision()
	}
	aside := observed.GetMessage()
	switch phase := observed.GetPhase(); {
	case after.GetPhase() == berthv1.RolloutRolledBack:
		status.Phase, status.Settled, status.Reason, status.Message = berthv1.PhaseFailed, true, after.GetReason(), Describe(after)
		if phase != berthv1.PhaseReady {
			status.Message += fmt.Sprintf("; revision %d has trouble too: %s", after.GetBaselineRevision(), aside)
		}
	case after.Failed():
		status.Phase, status.Settled, status.Reason, status.Message = berthv1.PhaseDeploying, false, after.GetReason(), Describe(after)
	case phase == berthv1.PhaseReady:
		status.Phase, status.Settled, status.Message = berthv1.PhaseDeploying, false, Describe(after)
	default:
		status.Message = Describe(after) + ": " + aside
	}
	if before.Failed() {
		status.Container, status.LastLogLines = last.GetContainer(), last.GetLastLogLines()
	}
	return status
}

// asksAnew reports whether there is something new to wait for in the cluster.
func asksAnew(before, after *berthv1.RolloutStatus) bool {
	return before.UnderWay() && (!after.UnderWay() || before.GetStepTime() != nil && after.GetStepTime() == nil)
}

// IsNews reports whether a change of a rollout belongs on its deployment's timeline.
func IsNews(before, after *berthv1.RolloutStatus) bool {
	return before.GetPhase() != after.GetPhase() || before.GetStep() != after.GetStep() || before.GetReadinessLosses() != after.GetReadinessLosses()
}

// Describe puts a rollout into one line, which changes only when there is something new to say.
func Describe(r *berthv1.RolloutStatus) string {
	step := fmt.Sprintf("replica %d of %d", r.GetStep(), r.GetStepCount())
	if r.GetPercent() > 0 {
		step = fmt.Sprintf("step %d of %d (%d%% of requests)", r.GetStep(), r.GetStepCount(), r.GetPercent())
	}
	switch open := unpassed(r.GetGates()); {
	case r.GetPhase() == berthv1.RolloutSucceeded:
		return "every step has passed"
	case r.Failed():
		return fmt.Sprintf("%s at %s: %s", strings.ReplaceAll(r.GetPhase(), "_", " "), step, r.GetMessage())
	case r.GetPhase() == berthv1.RolloutPaused:
		return "paused at " + step
	case r.GetPhase() == berthv1.RolloutAwaitingApproval:
		return step + " has passed, and waits for approval"
	case r.GetStepTime() == nil:
		return "starting " + step
	case r.GetOverdueTime() != nil && open != nil:
		return step + " is over, but " + verdict(open)
	}
	return "watching " + step
}

// Record is Describe with the figures of the last check, for the timeline.
func Record(r *berthv1.RolloutStatus) string {
	text := Describe(r)
	for _, gate := range r.GetGates() {
		if figures := verdict(gate); !strings.Contains(text, figures) {
			text += "; " + figures
		}
	}
	return text
}
