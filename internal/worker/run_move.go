package worker

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/store"
)

const (
	// reviewInterval bounds how often a job's waiting runs have other clusters read.
	reviewInterval = 5 * time.Second
	// movesPerReview keeps a long queue from using up a pass's time.
	movesPerReview = 50

	notMoved = "it is not moved, as "
)

// reviewPlacements moves the placed runs that would start sooner elsewhere, and notes
// why the others stay. It follows every kind of pass, as it is most needed when those fail.
func (p *pass) reviewPlacements(ctx context.Context) error {
	d, key := p.deployment.Deployment, store.KeyOf(p.deployment)
	// In a paused environment, the database does not know what has run.
	if !d.HasRuns() || p.paused() || d.GetStatus().GetPhase() == berthv1.PhaseDeleting {
		p.reviewed.Delete(key)
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if last, ok := p.reviewed.Load(key); ok && p.now.Sub(last.(time.Time)) < reviewInterval {
		return nil
	}
	p.reviewed.Store(key, p.now)
	runs, err := p.Store.OpenRuns(ctx, d.GetUid(), time.Time{})
	if err != nil {
		return databaseError{fmt.Errorf("read the open runs: %w", err)}
	}
	review, moves := p.Platform.Review(d), 0
	for _, run := range runs {
		if run.GetPlacement() == nil || run.CancelledBy != "" || p.now.Sub(platform.Arrival(run.Run)) < platform.MovePatience {
			continue
		}
		busy := slices.ContainsFunc(runs, func(run *store.Run) bool { return run.MovingTo != "" })
		if err := p.reviewRun(ctx, review, run, busy); err != nil {
			return err
		}
		if run.Moved {
			if moves++; moves == movesPerReview {
				break
			}
		}
	}
	return nil
}

// reviewRun is told whether one of the job's runs is being withdrawn, which the target's verdict does not count yet.
func (p *pass) reviewRun(ctx context.Context, review *platform.Review, run *store.Run, busy bool) error {
	before := proto.CloneOf(run.GetStatus())
	switch status := run.GetStatus(); {
	case p.cache == nil:
		status.Reason = berthv1.ReasonClusterUnreachable
		status.Message = fmt.Sprintf("the cluster of environment %q cannot be reached: %s", p.lease.Environment, p.environment.GetStatus().GetMessage())
	case status.GetPhase() != berthv1.PhasePending || run.MovingTo != "":
		return nil
	}
	target, obstacle, err := p.targetOf(ctx, review, run, busy)
	switch {
	case err != nil:
		return err
	case obstacle != "":
	case run.ObjectUID != "":
		p.queue.Add(store.KeyOf(p.deployment))
		run.MovingTo, run.Status.MoveMessage = target, "its pods are being taken back, so that it can move to "+target
		return p.saveRun(ctx, run)
	default:
		if obstacle, err = p.move(ctx, review, run, target); err != nil || run.Moved {
			return err
		}
	}
	if run.Status.MoveMessage = notMoved + obstacle; proto.Equal(before, run.GetStatus()) {
		return nil
	}
	return p.saveRun(ctx, run)
}

// targetOf returns where a run is to go, or else why it stays.
func (p *pass) targetOf(ctx context.Context, review *platform.Review, run *store.Run, busy bool) (target, obstacle string, err error) {
	// Released is stored after the release, so only the lack of a UID shows that there was none.
	if run.ObjectUID != "" {
		if obstacle, err = p.anchorOf(ctx, run); err != nil || obstacle != "" {
			return "", obstacle, err
		}
	}
	if target, obstacle, err = review.Target(ctx, run); err != nil || obstacle != "" {
		return "", obstacle, err
	}
	if busy && p.cache != nil {
		return "", "another run of the job is moving first", nil
	}
	obstacle, err = p.Platform.AwaitedResume(ctx, p.lease.Environment, run)
	return target, obstacle, err
}

// anchorOf says why a run that has its Job cannot be taken back, or "".
func (p *pass) anchorOf(ctx context.Context, run *store.Run) (string, error) {
	switch {
	case p.cache == nil:
		return "it may have started, and only its cluster can tell", nil
	case run.GetStatus().GetReason() == berthv1.ReasonBooting:
		return "a machine is booting for it", nil
	}
	d := p.deployment.Deployment
	revision, err := p.Store.Revision(ctx, d.GetUid(), run.GetRevision())
	if err != nil {
		return "", databaseError{fmt.Errorf("read the revision of run %s: %w", run.GetId(), err)}
	}
	execution, err := p.controller.Execution(ctx, d, revision, run.Run, run.ObjectUID, p.cache.Snapshot(d))
	if err != nil {
		return "", err
	}
	return execution.Obstacle(), nil
}

// withdraw takes a step towards the move that is on record. The run either moves or
// stays, by a write under the lease, and only then is its Job deleted or reinstated.
func (p *pass) withdraw(ctx context.Context, run *store.Run, execution *cluster.Execution) error {
	done, obstacle, err := execution.Withdraw(ctx)
	if err == nil && done {
		obstacle, err = p.move(ctx, p.Platform.Review(p.deployment.Deployment), run, run.MovingTo)
	}
	if err != nil || obstacle == "" {
		return err
	}
	// Kubernetes fails a Job whose pods it has given back long ago, and the run then has to wait for its target.
	if !done || !execution.Finished() {
		run.MovingTo = ""
	} else if run.GetStatus().GetMoveMessage() == notMoved+obstacle {
		return nil
	}
	run.Status.MoveMessage = notMoved + obstacle
	return p.saveRun(ctx, run)
}

func (p *pass) move(ctx context.Context, review *platform.Review, run *store.Run, target string) (obstacle string, err error) {
	if err := review.Visit(ctx, run); err != nil {
		return "", databaseError{fmt.Errorf("judge the candidates of run %s: %w", run.GetId(), err)}
	}
	err = p.save(ctx, func(tx *store.Store) (err error) {
		obstacle, err = review.Move(ctx, tx, run, target)
		return err
	})
	if run.Moved {
		p.queue.Add(store.KeyOf(p.deployment)) // To remove its Job.
	}
	return obstacle, err
}
