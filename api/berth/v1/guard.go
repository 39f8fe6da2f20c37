package berthv1

// The phases of a guarded rollout.
const (
	RolloutProgressing      = "progressing"
	RolloutPaused           = "paused"
	RolloutAwaitingApproval = "awaiting_approval"
	RolloutSucceeded        = "succeeded"
	RolloutRollingBack      = "rolling_back"
	RolloutRolledBack       = "rolled_back"
)

// Where a guarded rollout waits for approval.
const (
	ApprovalNone      = "none"
	ApprovalFirstStep = "first_step"
	ApprovalEachStep  = "each_step"
)

// The results of a gate's check.
const (
	GatePassed = "passed"
	GateFailed = "failed"
	GateNoData = "no_data"
)

// UnderWay reports whether the rollout is at one of its steps.
func (x *RolloutStatus) UnderWay() bool {
	return x.GetPhase() == RolloutProgressing || x.GetPhase() == RolloutPaused || x.GetPhase() == RolloutAwaitingApproval
}

// Failed reports whether the rollout has been given up, so that its baseline is to serve alone.
func (x *RolloutStatus) Failed() bool {
	return x.GetPhase() == RolloutRollingBack || x.GetPhase() == RolloutRolledBack
}

// LiveBaseline returns the baseline for as long as that has to be able to serve, and otherwise nil.
func (x *Revision) LiveBaseline() *Revision {
	if x.GetRollout().GetPhase() == RolloutSucceeded {
		return nil
	}
	return x.GetBaseline()
}
