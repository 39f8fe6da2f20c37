package guard_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/guard"
)

// A trial plays the worker for a service with steps of a minute, and one gate that passes up to 0.1.
type trial struct {
	revision *berthv1.Revision
	guard    *berthv1.Guard
	now      time.Time
	seen     guard.Observation
	answer   guard.Answer
	windows  []time.Duration
}

func newTrial() *trial {
	g := &berthv1.Guard{
		Steps: []int32{10, 50, 100}, StepDuration: "1m", GateDeadline: "10m", Period: "25s", Approval: berthv1.ApprovalNone,
		Gates: []*berthv1.Gate{{Name: "errors", Max: new(0.1), FailureThreshold: new(int32(2))}},
	}
	x := &trial{guard: g, now: time.Unix(1e9, 0), answer: figures(0.01)}
	x.revision = &berthv1.Revision{Number: 2, Baseline: &berthv1.Revision{Number: 1}, Spec: &berthv1.Spec{Rollout: &berthv1.Rollout{Guard: g}}}
	x.revision.Rollout = guard.Start(x.revision)
	x.see(berthv1.PhaseReady)
	return x
}

func figures(values ...float64) guard.Answer { return guard.Answer{Values: values} }

func (x *trial) see(phase string) { x.seen.Status = &berthv1.DeploymentStatus{Phase: phase} }

// pass makes a pass each second for so long, or until the rollout is no longer under way.
func (x *trial) pass(d time.Duration) *berthv1.RolloutStatus {
	for end := x.now.Add(d); x.now.Before(end); {
		x.now = x.now.Add(time.Second)
		x.revision.Rollout = guard.Next(x.revision, x.seen, func(window time.Duration) []guard.Answer {
			x.windows = append(x.windows, window)
			return []guard.Answer{x.answer}
		}, x.now)
		if !x.revision.GetRollout().UnderWay() {
			break
		}
	}
	return x.revision.GetRollout()
}

func TestAGoodRevisionIsWatchedForTheWholeOfEachStep(t *testing.T) {
	x := newTrial()
	x.see(berthv1.PhaseDeploying)
	assert.Nil(t, x.pass(time.Hour).GetStepTime(), "its time begins when it serves")
	x.see(berthv1.PhaseReady)
	for _, percent := range []int32{10, 50, 100} {
		r := x.pass(time.Minute)
		assert.Equal(t, percent, r.GetPercent())
		assert.Equal(t, berthv1.RolloutProgressing, r.GetPhase())
		x.pass(time.Second)
	}
	assert.Equal(t, berthv1.RolloutSucceeded, x.revision.GetRollout().GetPhase())
	assert.Equal(t, []time.Duration{25 * time.Second, 50 * time.Second, time.Minute}, x.windows[3:6], "a window has nothing of the step before")
}

func TestAGateRollsBackAtItsThresholdWithItsFigures(t *testing.T) {
	x := newTrial()
	x.answer = figures(0.01, 0.5, math.NaN())
	assert.Equal(t, berthv1.RolloutProgressing, x.pass(30*time.Second).GetPhase(), "one check is not enough")
	x.answer = figures()
	x.pass(25 * time.Second)
	x.answer = figures(0.75)
	r := x.pass(time.Hour)
	assert.Equal(t, "rolling back at step 1 of 3 (10% of requests): gate errors failed: 0.75 is beyond the max of 0.1", guard.Record(r), "no data has cleared nothing")
	assert.Equal(t, berthv1.ReasonGateFailed, r.GetReason())
	assert.InDelta(t, 0.75, r.GetGates()[0].GetValue(), 0)

	x.see(berthv1.PhaseDeploying)
	assert.Equal(t, berthv1.RolloutRollingBack, x.pass(time.Second).GetPhase())
	x.see(berthv1.PhaseReady)
	assert.Equal(t, berthv1.RolloutRolledBack, x.pass(time.Second).GetPhase())
}

func TestBounds(t *testing.T) {
	for name, c := range map[string]struct {
		min, max *float64
		values   []float64
		want     string
	}{
		"at the max":      {nil, new(1.0), []float64{1}, "1 is within the max of 1"},
		"a max of zero":   {nil, new(0.0), []float64{0, 1e-9}, "1e-09 is beyond the max of 0"},
		"below the min":   {new(0.8), nil, []float64{0.9, 0.7}, "0.7 is beyond the min of 0.8"},
		"negative":        {nil, new(1.0), []float64{-5}, "-5 is within the max of 1"},
		"both, too low":   {new(1.0), new(9.0), []float64{0, 5}, "0 is beyond the min of 1"},
		"both, too high":  {new(1.0), new(9.0), []float64{5, 10}, "10 is beyond the max of 9"},
		"infinite":        {nil, new(1.0), []float64{math.Inf(1)}, "+Inf is beyond the max of 1"},
		"infinitely good": {new(1.0), nil, []float64{math.Inf(1)}, "its query divides by zero"},
	} {
		x := newTrial()
		x.guard.Gates[0].Min, x.guard.Gates[0].Max, x.answer = c.min, c.max, figures(c.values...)
		assert.Equal(t, c.want, x.pass(30 * time.Second).GetGates()[0].GetMessage(), name)
	}
}

func TestMissingDataNeverPasses(t *testing.T) {
	for name, answer := range map[string]guard.Answer{
		"no series": figures(), "NaN": figures(math.NaN()), "minus infinity": figures(math.Inf(-1)), "an error": {Err: errors.New("refused")},
	} {
		x := newTrial()
		x.pass(55 * time.Second)
		x.answer = answer
		r := x.pass(10 * time.Minute)
		assert.Contains(t, guard.Describe(r), "step 1 of 3 (10% of requests) is over, but gate errors has no data", name)
		r = x.pass(time.Minute)
		assert.Equal(t, []any{berthv1.RolloutRollingBack, berthv1.ReasonNoData, int32(1)}, []any{r.GetPhase(), r.GetReason(), r.GetStep()}, name)
	}
}

func TestAnOutageOfTheClusterUsesUpNoGateDeadline(t *testing.T) {
	x := newTrial()
	x.answer = figures()
	require.NotNil(t, x.pass(2*time.Minute).GetOverdueTime())
	x.now = x.now.Add(time.Hour)
	x.seen.ReachableSince = x.now
	assert.True(t, x.pass(9*time.Minute).UnderWay())
	x.answer = figures(0)
	assert.EqualValues(t, 2, x.pass(30*time.Second).GetStep())
}

func TestAWaitingRolloutStaysAtItsStepAndIsStillGuarded(t *testing.T) {
	for _, phase := range []string{berthv1.RolloutPaused, berthv1.RolloutAwaitingApproval} {
		x := newTrial()
		x.revision.Rollout.Phase = phase
		assert.EqualValues(t, 1, x.pass(time.Hour).GetStep())
		assert.Equal(t, 5*time.Minute, x.windows[len(x.windows)-1])
		x.answer = figures()
		assert.Equal(t, phase, x.pass(time.Hour).GetPhase(), "a night without requests is no failure")
		x.answer = figures(1)
		assert.Equal(t, berthv1.ReasonGateFailed, x.pass(time.Minute).GetReason())
	}
}

func TestApprovals(t *testing.T) {
	for approval, want := range map[string][]int32{berthv1.ApprovalNone: nil, berthv1.ApprovalFirstStep: {1}, berthv1.ApprovalEachStep: {1, 2}} {
		x := newTrial()
		x.guard.Approval = approval
		var asked []int32
		for r := x.pass(time.Hour); r.GetPhase() == berthv1.RolloutAwaitingApproval; r = x.pass(time.Hour) {
			asked = append(asked, r.GetStep())
			r.Phase, r.Approved = berthv1.RolloutProgressing, true
		}
		assert.Equal(t, want, asked, approval)
		assert.Equal(t, berthv1.RolloutSucceeded, x.revision.GetRollout().GetPhase())
	}
}

func TestRestartsAndReadiness(t *testing.T) {
	x := newTrial()
	x.guard.MaxRestarts, x.seen.Restarts = new(int32(1)), 1
	assert.True(t, x.pass(time.Second).UnderWay())
	x.seen.Restarts = 2
	assert.Equal(t, berthv1.ReasonCrash, x.pass(time.Second).GetReason())

	x = newTrial()
	for loss := 1; loss <= 3; loss++ {
		x.see(berthv1.PhaseReady)
		assert.EqualValues(t, 1, x.pass(55*time.Second).GetStep(), "the step starts over")
		x.see(berthv1.PhaseDeploying)
		assert.Equal(t, loss < 3, x.pass(10*time.Second).UnderWay())
	}
	assert.Equal(t, berthv1.ReasonProbeFailing, x.revision.GetRollout().GetReason())

	x = newTrial()
	x.seen.Status = &berthv1.DeploymentStatus{Phase: berthv1.PhaseFailed, Reason: berthv1.ReasonImagePull}
	assert.Equal(t, berthv1.ReasonImagePull, x.pass(time.Second).GetReason())
}

func TestAStatusSettlesOnlyWhenTheClusterHasFollowed(t *testing.T) {
	at := func(phase string) *berthv1.RolloutStatus {
		return &berthv1.RolloutStatus{Phase: phase, Reason: "why", BaselineRevision: 1}
	}
	for _, c := range []struct {
		before, after, phase string
		serving              int32
	}{
		{berthv1.RolloutProgressing, berthv1.RolloutProgressing, berthv1.PhaseDeploying, 1},
		{berthv1.RolloutProgressing, berthv1.RolloutSucceeded, berthv1.PhaseDeploying, 1},
		{berthv1.RolloutSucceeded, berthv1.RolloutSucceeded, berthv1.PhaseReady, 2},
		{berthv1.RolloutProgressing, berthv1.RolloutRollingBack, berthv1.PhaseDeploying, 1},
		{berthv1.RolloutRollingBack, berthv1.RolloutRolledBack, berthv1.PhaseFailed, 1},
	} {
		got := guard.Status(&berthv1.DeploymentStatus{Phase: berthv1.PhaseReady, Settled: true, ServingRevision: 2}, nil, at(c.before), at(c.after), time.Now())
		assert.Equal(t, []any{c.phase, c.phase != berthv1.PhaseDeploying, c.serving}, []any{got.GetPhase(), got.GetSettled(), got.GetServingRevision()}, "%+v", c)
	}
}
