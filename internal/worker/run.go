package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// advanceRuns takes each open run of a job a step further, and returns the job's status.
func (p *pass) advanceRuns(ctx context.Context, snapshot *cluster.Snapshot) (*berthv1.DeploymentStatus, error) {
	d := p.deployment.Deployment
	runs, err := p.Store.OpenRuns(ctx, d.GetUid(), p.now)
	if err != nil {
		return nil, databaseError{fmt.Errorf("read the open runs: %w", err)}
	}
	for _, run := range runs {
		if run.GetRevision() > d.GetRevision() {
			continue // Accepted during this pass, and so queued for the next.
		}
		if err := p.advanceRun(ctx, run, snapshot); err != nil {
			return nil, err
		}
	}
	newest, err := p.Store.Run(ctx, d.GetUid(), d.GetStatus().GetRun())
	if err != nil {
		return nil, databaseError{fmt.Errorf("read the newest run: %w", err)}
	}
	return jobStatus(d, newest.Run, newest.ObjectUID != "", p.now), nil
}

func (p *pass) advanceRun(ctx context.Context, run *store.Run, snapshot *cluster.Snapshot) error {
	revision, err := p.Store.Revision(ctx, p.deployment.GetUid(), run.GetRevision())
	if err != nil {
		return databaseError{fmt.Errorf("read the revision of run %s: %w", run.GetId(), err)}
	}
	execution, err := p.controller.Execution(ctx, p.deployment.Deployment, revision, run.Run, run.ObjectUID, snapshot)
	if err != nil {
		return err
	}

	if !run.GetStatus().GetSettled() {
		status, err := p.drive(ctx, run, execution)
		if err != nil || proto.Equal(status, run.GetStatus()) {
			return err
		}
		if run.Status = status; status.GetSettled() {
			run.RemoveTime = new(removeTime(status, revision, execution.Finished(), p.now))
		}
		if err := p.saveRun(ctx, run); err != nil {
			return err
		}
	}
	// Only now, with the outcome on record, may the evidence go.
	if run.RemoveTime == nil || run.RemoveTime.After(p.now) {
		return nil
	}
	if err := execution.Remove(ctx); err != nil {
		return err
	}
	run.Removed = true
	return p.saveRun(ctx, run)
}

// drive starts a run that has not been started, and returns its status.
func (p *pass) drive(ctx context.Context, run *store.Run, execution *cluster.Execution) (*berthv1.RunStatus, error) {
	// A run that has begun its work may finish it. One that still waits would
	// only take the place that the newer spec was written to get.
	if newest := p.deployment.GetStatus().GetRun(); run.GetId() != newest {
		if run.ObjectUID != "" {
			if status := execution.Status(p.now); status.GetPhase() != berthv1.PhasePending {
				return status, nil
			}
		}
		return p.ended(berthv1.PhaseCancelled, berthv1.ReasonSuperseded, "it had not started when run "+newest+" was asked for"), nil
	}

	err := p.launch(ctx, run, execution)
	if refusal, ok := errors.AsType[*cluster.Refusal](err); ok {
		return p.ended(berthv1.PhaseFailed, refusal.Reason, refusal.Message), nil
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
		return nil // If it is suspended now, that is someone's decision.
	}
	if err := execution.Release(ctx); err != nil {
		return err
	}
	run.Released = true
	return p.saveRun(ctx, run)
}

func (p *pass) ended(phase, reason, message string) *berthv1.RunStatus {
	return &berthv1.RunStatus{Phase: phase, Settled: true, Reason: reason, Message: message, FinishTime: timestamppb.New(p.now)}
}

// removeTime is now for a Job that Berth has given up on, which might else start after all.
func removeTime(status *berthv1.RunStatus, revision *berthv1.Revision, finished bool, now time.Time) time.Time {
	if !finished {
		return now
	}
	ttl, _ := time.ParseDuration(revision.GetSpec().GetJob().GetTtl()) // Checked when it was accepted.
	return status.GetFinishTime().AsTime().Add(ttl)
}

func (p *pass) saveRun(ctx context.Context, run *store.Run) error {
	uid := p.deployment.GetUid()
	return p.save(ctx, func(tx *store.Store) error {
		if err := tx.SaveRun(ctx, uid, run); err != nil || !run.GetStatus().GetSettled() {
			return err
		}
		return tx.SetOutcome(ctx, uid, run.GetRevision(), outcome(run.GetStatus().GetPhase()))
	})
}
