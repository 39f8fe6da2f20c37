package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// A pass is one look at one deployment. It never waits for anything to happen.
type pass struct {
	*loop
	*view
	deployment store.Deployment
	now        time.Time
	// read makes the pass ask the cluster itself instead of the watches.
	read bool
}

// A databaseError is not the cluster's, and so says nothing about a deployment.
type databaseError struct{ error }

func (e databaseError) Unwrap() error { return e.error }

// reconcile makes a pass. An error asks for another.
func (l *loop) reconcile(ctx context.Context, key store.Key, read bool) error {
	current := l.view.Load()
	if current == nil {
		return nil // The monitor queues everything once it has tried the cluster.
	}
	if key.Name == "" {
		return l.fence(ctx, current, key.Project, false)
	}
	d, err := l.Store.Deployment(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		l.reviewed.Delete(key)
		return l.collectUnowned(ctx, current, key)
	} else if err != nil {
		return err
	}

	p := pass{loop: l, view: current, deployment: d, now: l.Clock.Now(), read: read}
	ctx, end := p.trace(ctx)
	err = errors.Join(p.run(ctx), p.reviewPlacements(ctx))
	end(err)
	return err
}

func (p *pass) run(ctx context.Context) error {
	d := p.deployment
	switch {
	case p.cache == nil:
		return p.record(ctx, unreachable(d.Deployment, p.environment))
	case p.paused():
		return p.record(ctx, paused(d.Deployment))
	}
	status, err := p.advance(ctx)
	if _, ours := errors.AsType[databaseError](err); err != nil && !ours {
		status = setback(d.Deployment, err)
	}
	if status == nil {
		return err
	}
	return errors.Join(err, p.record(ctx, status))
}

// advance takes the next step in the cluster, and returns the status after it,
// which is nil if there is none to store.
func (p *pass) advance(ctx context.Context) (*berthv1.DeploymentStatus, error) {
	d := p.deployment.Deployment
	if d.GetStatus().GetPhase() == berthv1.PhaseDeleting {
		return p.delete(ctx)
	}
	if d.GetKept() {
		return kept(d), nil
	}
	if err := p.collect(ctx, p.view, d.GetStatus().GetNamespace(), d.GetName(), d.GetUid()); err != nil {
		return nil, err
	}
	if d.GetStopped() && !d.HasRuns() {
		gone, err := p.controller.Delete(ctx, d, false)
		return leaving(d, berthv1.PhaseStopped, gone), err
	}
	if err := p.fenceFirst(ctx); err != nil {
		return nil, err
	}
	snapshot, err := p.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	revision, err := p.Store.Revision(ctx, d.GetUid(), d.GetRevision())
	if err != nil {
		return nil, databaseError{fmt.Errorf("read revision %d: %w", d.GetRevision(), err)}
	}
	if d.HasRuns() {
		return p.advanceRuns(ctx, revision, snapshot)
	}
	return p.converge(ctx, revision, snapshot)
}

func (p *pass) snapshot(ctx context.Context) (*cluster.Snapshot, error) {
	if p.read {
		return p.controller.Read(ctx, p.deployment.Deployment)
	}
	return p.cache.Snapshot(p.deployment.Deployment), nil
}

func (p *pass) delete(ctx context.Context) (*berthv1.DeploymentStatus, error) {
	d := p.deployment.Deployment
	// Pods that have finished while no server ran are on no record yet.
	if err := p.meter.flush(ctx); err != nil {
		return nil, err
	}
	if err := p.controller.LetAllGo(ctx, d); err != nil {
		return nil, err
	}
	if p.deployment.DeleteOrphan {
		if err := p.controller.Orphan(ctx, d); err != nil {
			return nil, err
		}
	} else if gone, err := p.controller.Delete(ctx, d, p.deployment.DeleteVolumes); err != nil || !gone {
		return leaving(d, berthv1.PhaseDeleting, false), err
	}
	return nil, p.save(ctx, func(tx *store.Store) error {
		if err := tx.DeleteDeployment(ctx, d); err != nil {
			return err
		}
		if !p.deployment.DeleteOrphan {
			if err := tx.Bury(ctx, d.GetUid(), p.now); err != nil {
				return err
			}
		}
		return tx.AddEvent(ctx, d, p.event(berthv1.EventDeleted, ""))
	})
}
