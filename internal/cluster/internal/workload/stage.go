package workload

import (
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// Staged returns what is to run at the stage that a guarded update has reached:
// the revision beside its baseline, the baseline alone, or else the revision itself.
func (w Workload) Staged() Workload {
	switch rollout := w.Revision.GetRollout(); {
	case rollout.Failed():
		return w.Baseline()
	case rollout.UnderWay():
		w.Revision = proto.CloneOf(w.Revision)
		w.Revision.TrafficRevisions = []*berthv1.Revision{w.Revision.GetBaseline()}
		if service := w.Spec().GetService(); service != nil {
			service.Traffic = []*berthv1.TrafficTarget{
				{Revision: rollout.GetBaselineRevision(), Percent: 100 - rollout.GetPercent()}, {Percent: rollout.GetPercent()},
			}
		}
	}
	return w
}

// Step returns that of a guarded update that is under way, or 0.
func (w Workload) Step() int32 {
	if rollout := w.Revision.GetRollout(); rollout.UnderWay() {
		return rollout.GetStep()
	}
	return 0
}

// Baseline returns the revision that a guarded update replaces.
func (w Workload) Baseline() Workload {
	baseline := w.earlier(w.Revision.GetBaseline())
	// Whatever its own strategy was, going back must not stop its pods.
	baseline.Spec().Rollout = nil
	if w.Revision.GetRollout().GetPhase() == berthv1.RolloutRollingBack {
		baseline.Revision.Outcome = berthv1.PhasePending // So that it is waited for, and not called degraded.
	}
	return baseline
}

// TrafficRevisions returns the earlier revisions that share a service's requests.
func (w Workload) TrafficRevisions() (earlier []Workload) {
	for _, revision := range w.Revision.GetTrafficRevisions() {
		earlier = append(earlier, w.earlier(revision))
	}
	return earlier
}

// earlier lets a revision use the newest one's versions of its secrets, and restart with it.
func (w Workload) earlier(revision *berthv1.Revision) Workload {
	revision = proto.CloneOf(revision)
	revision.Restarts = w.Revision.GetRestarts()
	for name, version := range w.Revision.GetSecrets() {
		if revision.GetSecrets()[name] != nil {
			revision.Secrets[name] = version
		}
	}
	w.Revision = revision
	return w
}
