package platform

import (
	"context"
	"strings"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/guard"
	"github.com/berth-ml/berth/internal/store"
)

// PauseRollout keeps a rollout at its step.
func (p *Platform) PauseRollout(ctx context.Context, request *berthv1.PauseRolloutRequest) (*berthv1.Deployment, error) {
	return p.steer(ctx, request, "paused", func(r *berthv1.RolloutStatus) bool {
		possible := r.UnderWay()
		r.Phase, r.OverdueTime = berthv1.RolloutPaused, nil
		return possible
	})
}

// ResumeRollout undoes PauseRollout.
func (p *Platform) ResumeRollout(ctx context.Context, request *berthv1.ResumeRolloutRequest) (*berthv1.Deployment, error) {
	return p.steer(ctx, request, "resumed", func(r *berthv1.RolloutStatus) bool {
		if r.GetPhase() == berthv1.RolloutPaused {
			r.Phase = berthv1.RolloutProgressing
		}
		return r.GetPhase() == berthv1.RolloutProgressing
	})
}

// ApproveRollout lets a step that has passed be left. It approves none in advance, as nobody has seen its figures.
func (p *Platform) ApproveRollout(ctx context.Context, request *berthv1.ApproveRolloutRequest) (*berthv1.Deployment, error) {
	return p.steer(ctx, request, "approved", func(r *berthv1.RolloutStatus) bool {
		if r.GetPhase() == berthv1.RolloutAwaitingApproval {
			r.Phase, r.Approved, r.CheckTime = berthv1.RolloutProgressing, true, nil
		}
		return r.GetPhase() == berthv1.RolloutProgressing && r.GetApproved()
	})
}

// AbortRollout rolls a rollout back.
func (p *Platform) AbortRollout(ctx context.Context, request *berthv1.AbortRolloutRequest) (*berthv1.Deployment, error) {
	return p.steer(ctx, request, "aborted", func(r *berthv1.RolloutStatus) bool {
		if r.UnderWay() {
			guard.GiveUp(r, berthv1.ReasonAborted, Caller(ctx)+" aborted it")
		}
		return r.Failed()
	})
}

// steer stores what edit makes of a deployment's rollout, unless that reports it as impossible.
// It takes a generation, which keeps a pass that has read the rollout before from storing over it.
func (p *Platform) steer(ctx context.Context, request changeRequest, done string, edit func(*berthv1.RolloutStatus) (possible bool)) (*berthv1.Deployment, error) {
	return p.change(ctx, request, func(tx *store.Store, d store.Deployment) error {
		revision, err := guardedRevision(ctx, tx, d)
		if err != nil {
			return err
		}
		before := revision.GetRollout()
		revision.Rollout = proto.CloneOf(before)
		if !edit(revision.Rollout) {
			return refuseRollout(d, before, done)
		} else if proto.Equal(before, revision.GetRollout()) {
			return nil
		}
		if err := tx.SetRollout(ctx, d.GetUid(), revision); err != nil {
			return err
		}
		now := p.now()
		d.Status.Rollout = revision.GetRollout()
		d.Status.SetCause(revision.GetRollout().GetReason(), guard.Describe(revision.GetRollout()))
		if revision.GetRollout().Failed() {
			d.Status.SetCondition(berthv1.ConditionApplied, false, now)
		}
		return nextGeneration(ctx, tx, d, &berthv1.Event{Type: berthv1.EventRollout, Message: done}, now)
	})
}

// RetryRollout tries a revision that was rolled back again, from its first step.
func (p *Platform) RetryRollout(ctx context.Context, request *berthv1.RetryRolloutRequest) (*berthv1.Deployment, error) {
	return p.change(ctx, request, func(tx *store.Store, d store.Deployment) error {
		revision, err := guardedRevision(ctx, tx, d)
		if err != nil {
			return err
		} else if !revision.GetRollout().Failed() {
			return refuseRollout(d, revision.GetRollout(), "retried")
		}
		return p.reissue(ctx, tx, d, "to retry its rollout", func(r *berthv1.Revision) { r.Rollout = guard.Start(r) })
	})
}

// guardedRevision returns a deployment's newest, if that has a rollout to steer.
func guardedRevision(ctx context.Context, tx *store.Store, d store.Deployment) (*berthv1.Revision, error) {
	revision, err := tx.Revision(ctx, d.GetUid(), d.GetRevision())
	switch {
	case err != nil:
		return nil, err
	case d.GetStopped():
		return nil, refuse(ErrConflict, "deployment %q is stopped; start it", d.GetName())
	case d.GetKept():
		return nil, errKept(d.Deployment)
	case revision.GetRollout() == nil:
		return nil, refuse(ErrConflict, "revision %d of deployment %q has no guarded rollout; an update gets one from spec.rollout.guard", d.GetRevision(), d.GetName())
	}
	return revision, nil
}

// nextMoves says what can be done with a rollout in each phase.
var nextMoves = map[string]string{
	berthv1.RolloutProgressing:      "wait for it, or pause or abort it",
	berthv1.RolloutPaused:           "resume or abort it",
	berthv1.RolloutAwaitingApproval: "approve or abort it",
	berthv1.RolloutSucceeded:        "`berth rollback` undoes it",
	berthv1.RolloutRollingBack:      "retry it, or apply another spec",
	berthv1.RolloutRolledBack:       "retry it, or apply another spec",
}

func refuseRollout(d store.Deployment, r *berthv1.RolloutStatus, done string) error {
	return refuse(ErrConflict, "the rollout of revision %d of deployment %q cannot be %s, as its phase is %s; %s",
		d.GetRevision(), d.GetName(), done, strings.ReplaceAll(r.GetPhase(), "_", " "), nextMoves[r.GetPhase()])
}

// abortForStop gives a rollout up, so that a start brings back only what has passed its gates.
func abortForStop(ctx context.Context, tx *store.Store, d store.Deployment) error {
	revision, err := tx.Revision(ctx, d.GetUid(), d.GetRevision())
	if err != nil || !revision.GetRollout().UnderWay() {
		return err
	}
	guard.GiveUp(revision.GetRollout(), berthv1.ReasonAborted, "the deployment was stopped")
	revision.Rollout.Phase, d.Status.Rollout = berthv1.RolloutRolledBack, revision.GetRollout()
	return tx.SetRollout(ctx, d.GetUid(), revision)
}
