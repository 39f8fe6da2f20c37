package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/store"
)

// advanceRun takes the job's newest revision, which most runs are of.
func (p *pass) advanceRun(ctx context.Context, run *store.Run, revision *berthv1.Revision, t turn, snapshot *cluster.Snapshot) (err error) {
	if run.GetRevision() != revision.GetNumber() {
		if revision, err = p.Store.Revision(ctx, p.deployment.GetUid(), run.GetRevision()); err != nil {
			return databaseError{fmt.Errorf("read the revision of run %s: %w", run.GetId(), err)}
		}
	}
	execution, err := p.controller.Execution(ctx, p.deployment.Deployment, revision, run.Run, run.ObjectUID, snapshot)
	if err != nil {
		return err
	}

	if run.MovingTo != "" && run.CancelledBy == "" {
		if err := p.withdraw(ctx, run, execution); err != nil || run.MovingTo != "" {
			return err
		}
	}
	if !run.GetStatus().GetSettled() {
		status, err := p.drive(ctx, run, revision, t, execution)
		if err != nil {
			return err
		}
		if last := run.GetStatus(); status.GetPhase() == berthv1.PhasePending && last.GetReason() != berthv1.ReasonClusterUnreachable {
			status.MoveMessage = last.GetMoveMessage() // Until the next review.
		}
		if proto.Equal(status, run.GetStatus()) {
			return nil
		}
		var log []*berthv1.LogLine
		if run.Status = status; status.GetSettled() {
			run.MovingTo = ""
			run.RemoveTime = new(removeTime(status, revision, execution.Finished(), p.now))
		}
		// At a deadline, Kubernetes deletes the pods before it ends the Job.
		if status.GetSettled() || status.GetReason() == berthv1.ReasonDeadlineExceeded {
			log = p.logTail(ctx, run)
		}
		// Before the outcome, so that whoever has waited for that can promote.
		if digests := execution.Digests(); status.GetPhase() == berthv1.PhaseSucceeded && len(digests) > 0 {
			if err := p.saveDigests(ctx, run.GetRevision(), digests); err != nil {
				return err
			}
		}
		if err := p.saveRun(ctx, run, log...); err != nil {
			return err
		}
	}
	// Only now, with the outcome on record, may the evidence go.
	if run.RemoveTime == nil || run.RemoveTime.After(p.now) {
		return nil
	}
	if err := p.meterRun(ctx, run.GetId()); err != nil {
		return err
	}
	if err := execution.Remove(ctx); err != nil {
		return err
	}
	run.Removed = true
	return p.saveRun(ctx, run)
}

// drive starts, holds back or stops a run, and returns its status.
func (p *pass) drive(ctx context.Context, run *store.Run, revision *berthv1.Revision, t turn, execution *cluster.Execution) (*berthv1.RunStatus, error) {
	seen := &berthv1.RunStatus{Phase: berthv1.PhasePending}
	if run.ObjectUID != "" {
		seen = execution.Status(p.now)
	}
	switch {
	// A withdrawal can fail a Job that has never started.
	case seen.GetSettled() && (run.MovingTo == "" || seen.GetStartTime() != nil):
		return seen, nil
	case run.CancelledBy != "":
		return p.end(seen, berthv1.PhaseCancelled, berthv1.ReasonCancelled, run.CancelledBy+" asked for it to stop"), nil
	// A run that has begun its work may finish it. One that still waits would
	// only take the place that the newer spec was written to get.
	case t.supersededBy != "" && seen.GetPhase() == berthv1.PhasePending:
		return p.end(seen, berthv1.PhaseCancelled, berthv1.ReasonSuperseded, "it had not started when run "+t.supersededBy+" was asked for"), nil
	case t.queued != "":
		seen.Reason, seen.Message = berthv1.ReasonQueued, t.queued
		return seen, nil
	}

	if run.ObjectUID == "" {
		err := p.save(ctx, func(tx *store.Store) (err error) {
			seen.Message, err = platform.ReserveRun(ctx, tx, p.deployment.Deployment, revision, run.GetId())
			return err
		})
		if err != nil || seen.GetMessage() != "" {
			seen.Reason = berthv1.ReasonQuota
			return seen, err
		}
		if seen.Message, err = p.Platform.AwaitedResume(ctx, p.lease.Environment, run); err != nil {
			return nil, databaseError{fmt.Errorf("look for a restore: %w", err)}
		} else if seen.GetMessage() != "" {
			seen.Reason = berthv1.ReasonEnvironmentPaused
			return seen, nil
		}
	}
	err := p.launch(ctx, run, execution)
	if refusal, ok := errors.AsType[*cluster.Refusal](err); ok {
		return p.end(seen, berthv1.PhaseFailed, refusal.Reason, refusal.Message), nil
	} else if err != nil {
		return nil, err
	}
	return execution.Status(p.now), nil
}

// launch may be cut off between any two steps, and run again.
func (p *pass) launch(ctx context.Context, run *store.Run, execution *cluster.Execution) (err error) {
	if run.ObjectUID == "" {
		if run.ObjectUID, err = execution.Create(ctx); err != nil {
			return err
		}
		if err := p.saveRun(ctx, run); err != nil {
			return err
		}
	}
	if run.Released {
		return execution.Reinstate(ctx) // If it stays suspended, that is someone's decision.
	}
	if err := execution.Release(ctx); err != nil {
		return err
	}
	run.Released = true
	return p.saveRun(ctx, run)
}

// end returns the status of a run that Berth gives up.
func (p *pass) end(seen *berthv1.RunStatus, phase, reason, message string) *berthv1.RunStatus {
	return &berthv1.RunStatus{
		Phase: phase, Settled: true, Reason: reason, Message: message,
		SucceededPods: seen.GetSucceededPods(), FailedPods: seen.GetFailedPods(), EvictedPods: seen.GetEvictedPods(),
		StartTime: seen.GetStartTime(), FinishTime: timestamppb.New(p.now),
	}
}

// removeTime is now for a Job that Berth has given up on, which might else start after all.
func removeTime(status *berthv1.RunStatus, revision *berthv1.Revision, finished bool, now time.Time) time.Time {
	if !finished || status.GetPhase() == berthv1.PhaseCancelled {
		return now
	}
	ttl, _ := time.ParseDuration(revision.GetSpec().RunPolicy().GetTtl()) // Checked when it was accepted.
	return status.GetFinishTime().AsTime().Add(ttl)
}

func (p *pass) saveRun(ctx context.Context, run *store.Run, log ...*berthv1.LogLine) error {
	uid := p.deployment.GetUid()
	return p.save(ctx, func(tx *store.Store) error {
		if err := tx.SaveRun(ctx, uid, run); err != nil {
			return err
		}
		if err := tx.SetRunLog(ctx, uid, run.GetId(), log); err != nil {
			return err
		}
		// A superseded run's revision has that outcome already.
		if status := run.GetStatus(); !status.GetSettled() || run.Removed || status.GetReason() == berthv1.ReasonSuperseded {
			return nil
		}
		return tx.SetOutcome(ctx, uid, run.GetRevision(), outcome(run.GetStatus().GetPhase()))
	})
}
