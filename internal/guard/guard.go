// Package guard decides whether a guarded rollout stays at its step, goes on,
// or goes back. All of a rollout's state is in its RolloutStatus, so any server
// can carry it on.
package guard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// mostReadinessLosses lets a drain or two pass, and ends a revision whose probe comes and goes.
const mostReadinessLosses = 2

// Start returns the rollout of a revision that has a baseline, at its first step.
func Start(revision *berthv1.Revision) *berthv1.RolloutStatus {
	r := of(revision, &berthv1.RolloutStatus{BaselineRevision: revision.GetBaseline().GetNumber()}, time.Time{})
	r.StepCount = cmp.Or(int32(len(r.guard.GetSteps())), revision.GetSpec().GetStateful().GetReplicas())
	r.enter(1)
	return r.RolloutStatus
}

// An Observation is what the cluster shows of a rollout's step.
type Observation struct {
	// Status is what the deployment's would be if the step were all that was asked for.
	Status *berthv1.DeploymentStatus
	// Restarts are those of all containers of the new revision's pods.
	Restarts int32
	// ReachableSince keeps an outage of the cluster from using up a deadline.
	ReachableSince time.Time
}

// Next returns what a revision's rollout has come to. It calls check when the gates are due.
func Next(revision *berthv1.Revision, seen Observation, check Checker, now time.Time) *berthv1.RolloutStatus {
	r := of(revision, proto.CloneOf(revision.GetRollout()), now)
	switch phase := seen.Status.GetPhase(); {
	case r.UnderWay():
		r.watch(seen, check)
	case r.Failed() && phase != berthv1.PhaseDeploying:
		r.Phase = berthv1.RolloutRolledBack
	}
	return r.RolloutStatus
}

// Due returns when the gates are next to be checked, or zero if the rollout waits for something else.
func Due(revision *berthv1.Revision, status *berthv1.RolloutStatus) time.Time {
	if !status.UnderWay() || status.GetStepTime() == nil {
		return time.Time{}
	}
	return of(revision, status, time.Time{}).nextCheck()
}

// GiveUp turns a rollout round. It keeps the step and the figures, for the record.
func GiveUp(status *berthv1.RolloutStatus, reason, message string) {
	status.Phase, status.Reason, status.Message = berthv1.RolloutRollingBack, reason, message
}

type rollout struct {
	*berthv1.RolloutStatus
	guard *berthv1.Guard
	now   time.Time
}

func of(revision *berthv1.Revision, status *berthv1.RolloutStatus, now time.Time) rollout {
	return rollout{status, revision.GetSpec().GetRollout().GetGuard(), now}
}

func (r rollout) enter(step int32) {
	r.Phase, r.Step, r.Approved, r.StepTime, r.OverdueTime = berthv1.RolloutProgressing, step, false, nil, nil
	if shares := r.guard.GetSteps(); len(shares) > 0 {
		r.Percent = shares[step-1]
	}
}

func (r rollout) watch(seen Observation, check Checker) {
	// A pod that is replaced takes its count with it.
	r.Restarts = max(r.Restarts, seen.Restarts)
	switch status := seen.Status; {
	case status.GetPhase() == berthv1.PhaseFailed:
		GiveUp(r.RolloutStatus, status.GetReason(), status.GetMessage())
	case r.Restarts > r.guard.GetMaxRestarts():
		GiveUp(r.RolloutStatus, berthv1.ReasonCrash, fmt.Sprintf("the new pods' restarts are at %d, above the max_restarts of %d", r.Restarts, r.guard.GetMaxRestarts()))
	case status.GetPhase() != berthv1.PhaseReady:
		r.loseReadiness(status)
	case r.StepTime == nil:
		r.StepTime, r.CheckTime = timestamppb.New(r.now), nil
	case !r.now.Before(r.nextCheck()):
		r.Gates, r.CheckTime = judge(r.guard.GetGates(), r.Gates, check(r.window())), timestamppb.New(r.now)
		r.decide(seen.ReachableSince)
	}
}

// loseReadiness starts the step over, so that only time in which the pods served counts as watched.
func (r rollout) loseReadiness(status *berthv1.DeploymentStatus) {
	if r.StepTime == nil {
		return
	}
	if r.ReadinessLosses++; r.ReadinessLosses > mostReadinessLosses {
		GiveUp(r.RolloutStatus, cmp.Or(status.GetReason(), berthv1.ReasonProbeFailing), fmt.Sprintf("the new pods have stopped being ready %d times: %s", r.ReadinessLosses, status.GetMessage()))
		return
	}
	r.StepTime, r.OverdueTime = nil, nil
	if r.Phase == berthv1.RolloutAwaitingApproval {
		r.Phase = berthv1.RolloutProgressing
	}
}

// decide acts on a check that has just been made.
func (r rollout) decide(reachableSince time.Time) {
	for i, gate := range r.Gates {
		if gate.GetFailures() >= r.guard.GetGates()[i].GetFailureThreshold() {
			GiveUp(r.RolloutStatus, berthv1.ReasonGateFailed, verdict(gate))
			return
		}
	}
	switch open := unpassed(r.Gates); {
	case r.Phase != berthv1.RolloutProgressing || r.now.Before(r.end()):
	case open != nil:
		r.awaitGate(open, reachableSince)
	case r.needsApproval():
		r.Phase, r.OverdueTime = berthv1.RolloutAwaitingApproval, nil
	case r.Step < r.StepCount:
		r.enter(r.Step + 1)
	default:
		r.Phase, r.OverdueTime = berthv1.RolloutSucceeded, nil
	}
}

func (r rollout) awaitGate(gate *berthv1.GateStatus, reachableSince time.Time) {
	if r.OverdueTime == nil || r.OverdueTime.AsTime().Before(reachableSince) {
		r.OverdueTime = timestamppb.New(r.now)
	}
	if r.now.Sub(r.OverdueTime.AsTime()) < duration(r.guard.GetGateDeadline()) {
		return
	}
	reason := berthv1.ReasonGateFailed
	if gate.GetResult() == berthv1.GateNoData {
		reason = berthv1.ReasonNoData
	}
	GiveUp(r.RolloutStatus, reason, fmt.Sprintf("after the gate_deadline of %s, %s", r.guard.GetGateDeadline(), verdict(gate)))
}

func (r rollout) needsApproval() bool {
	switch approval := r.guard.GetApproval(); {
	case r.Approved || approval == berthv1.ApprovalNone:
		return false
	case approval == berthv1.ApprovalEachStep && r.Step < r.StepCount:
		return true
	}
	return r.Step == 1
}

func (r rollout) end() time.Time {
	return r.StepTime.AsTime().Add(duration(r.guard.GetStepDuration()))
}

// nextCheck is a period after the last, and no later than the step's end.
func (r rollout) nextCheck() time.Time {
	last := cmp.Or(r.CheckTime, r.StepTime).AsTime()
	next := last.Add(duration(r.guard.GetPeriod()))
	if last.Before(r.end()) && r.end().Before(next) {
		return r.end()
	}
	return next
}

// window never reaches back before the step: a stateful pod has the name of the
// one that it has replaced. Its cap keeps a long pause from hiding a fresh fault.
func (r rollout) window() time.Duration {
	return min(r.now.Sub(r.StepTime.AsTime()), max(duration(r.guard.GetStepDuration()), 5*time.Minute))
}

func unpassed(gates []*berthv1.GateStatus) *berthv1.GateStatus {
	if i := slices.IndexFunc(gates, func(g *berthv1.GateStatus) bool { return g.GetResult() != berthv1.GatePassed }); i >= 0 {
		return gates[i]
	}
	return nil
}

// duration reads one that was checked when its revision was accepted.
func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}
