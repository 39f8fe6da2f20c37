package platform

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// StopDeployment marks a deployment for the worker to take out of the cluster,
// all but its volumes. A job only starts no more runs.
func (p *Platform) StopDeployment(ctx context.Context, request *berthv1.StopDeploymentRequest) (*berthv1.Deployment, error) {
	return p.change(ctx, request, func(tx *store.Store, d store.Deployment) error {
		if d.GetStopped() {
			return nil
		}
		return p.stop(ctx, tx, d, &berthv1.Event{Type: berthv1.EventStopRequested})
	})
}

func (p *Platform) stop(ctx context.Context, tx *store.Store, d store.Deployment, event *berthv1.Event) error {
	now := p.now()
	d.Stopped, d.Kept, d.Status = true, false, pending(d.GetStatus(), now)
	if event.GetType() != berthv1.EventExpired {
		d.ExpireTime = nil
	}
	if err := abortForStop(ctx, tx, d); err != nil {
		return err
	}
	if err := tx.Reserve(ctx, d.GetUid(), "", store.Amount{}); err != nil {
		return err
	}
	return nextGeneration(ctx, tx, d, event, now)
}

// StartDeployment undoes StopDeployment.
func (p *Platform) StartDeployment(ctx context.Context, request *berthv1.StartDeploymentRequest) (*berthv1.Deployment, error) {
	return p.change(ctx, request, func(tx *store.Store, d store.Deployment) error {
		if !d.GetStopped() {
			return nil
		}
		d.Stopped = false
		renew(d.Deployment, p.now())
		if !d.HasRuns() {
			// A new revision, since one that was ready before would count as degraded while it starts.
			return p.reissue(ctx, tx, d, "to start again", func(*berthv1.Revision) {})
		}
		revision, err := tx.Revision(ctx, d.GetUid(), d.GetRevision())
		if err != nil {
			return err
		}
		now := p.now()
		pending(d.GetStatus(), now).NextRunTime = firstRunTime(nil, nil, revision.GetSpec(), now)
		return nextGeneration(ctx, tx, d, &berthv1.Event{Type: berthv1.EventUpdated, Message: "started again"}, now)
	})
}

// RestartDeployment replaces a deployment's pods, as an update would.
func (p *Platform) RestartDeployment(ctx context.Context, request *berthv1.RestartDeploymentRequest) (*berthv1.Deployment, error) {
	return p.change(ctx, request, func(tx *store.Store, d store.Deployment) error {
		switch {
		case d.HasRuns():
			return refuse(ErrConflict, "%q is a %s, which is not restarted but run again", d.GetName(), noun(d.GetKind()))
		case d.GetStopped():
			return refuse(ErrConflict, "deployment %q is stopped; start it", d.GetName())
		case d.GetKept():
			return errKept(d.Deployment)
		}
		return p.reissue(ctx, tx, d, "to restart", func(revision *berthv1.Revision) { revision.Restarts++ })
	})
}

// HoldDeployment keeps the worker from repairing what is edited by hand.
func (p *Platform) HoldDeployment(ctx context.Context, request *berthv1.HoldDeploymentRequest) (*berthv1.Deployment, error) {
	return p.setHeld(ctx, request, true, berthv1.EventHeld)
}

// ResumeDeployment undoes HoldDeployment.
func (p *Platform) ResumeDeployment(ctx context.Context, request *berthv1.ResumeDeploymentRequest) (*berthv1.Deployment, error) {
	return p.setHeld(ctx, request, false, berthv1.EventResumed)
}

func (p *Platform) setHeld(ctx context.Context, request changeRequest, held bool, event string) (*berthv1.Deployment, error) {
	return p.change(ctx, request, func(tx *store.Store, d store.Deployment) error {
		switch {
		case d.HasRuns():
			return refuse(ErrConflict, "%q is a %s, whose runs are never repaired", d.GetName(), noun(d.GetKind()))
		case !held && !d.GetHeld() && d.GetStatus().GetRollout().UnderWay():
			return refuse(ErrConflict, "deployment %q is not held; to steer its rollout, use `berth rollout resume` or `berth rollout approve`", d.GetName())
		case d.GetHeld() == held:
			return nil
		}
		d.Held = held
		return nextGeneration(ctx, tx, d, &berthv1.Event{Type: event}, p.now())
	})
}

type changeRequest interface {
	store.Named
	GetEtag() string
}

func (p *Platform) change(ctx context.Context, request changeRequest, fn func(*store.Store, store.Deployment) error) (*berthv1.Deployment, error) {
	var d store.Deployment
	err := p.store.Transact(ctx, func(tx *store.Store) (err error) {
		if d, _, err = lockDeployment(ctx, tx, store.KeyOf(request), request.GetEtag()); err != nil {
			return err
		}
		return fn(tx, d)
	})
	return d.Deployment, p.missingIn(ctx, err, "deployment", store.KeyOf(request))
}

// lockDeployment returns a deployment that may be changed, and its environment.
func lockDeployment(ctx context.Context, tx *store.Store, key store.Key, etag string) (d store.Deployment, environment *berthv1.Environment, err error) {
	if environment, err = lockScope(ctx, tx, key); err != nil {
		return d, nil, err
	}
	if d, err = tx.LockDeployment(ctx, key); err != nil {
		return d, nil, err
	}
	if d.GetStatus().GetPhase() == berthv1.PhaseDeleting {
		return d, nil, refuse(ErrConflict, "deployment %q is being deleted", key.Name)
	}
	return d, environment, precondition{noun: "deployment", name: key.Name, etag: etag}.check(d.GetEtag())
}

// reissue makes the next revision out of the newest. It does not resolve the
// spec again, or an environment's new defaults would come with it.
func (p *Platform) reissue(ctx context.Context, tx *store.Store, d store.Deployment, why string, edit func(*berthv1.Revision)) error {
	return p.reissueAs(ctx, tx, d, d.GetRevision()+1, why, edit)
}

func (p *Platform) reissueAs(ctx context.Context, tx *store.Store, d store.Deployment, number int32, why string, edit func(*berthv1.Revision)) error {
	revision, err := tx.Revision(ctx, d.GetUid(), d.GetRevision())
	if err != nil {
		return err
	}
	now := p.now()
	d.Revision = number
	d.Status = pending(d.GetStatus(), now)
	revision.Adopts = revision.GetAdopts() && revision.GetOutcome() != berthv1.PhaseReady
	revision.Number, revision.Author, revision.CreateTime, revision.Outcome = d.GetRevision(), Caller(ctx), timestamppb.New(now), ""
	revision.PodsRevision, revision.ImageDigests, revision.Cause = 0, nil, why
	carryRollout(revision)
	edit(revision)
	d.Status.Rollout = revision.GetRollout()
	event := &berthv1.Event{Type: berthv1.EventUpdated, Message: fmt.Sprintf("revision %d, %s", d.GetRevision(), why)}
	if err := nextGeneration(ctx, tx, d, event, now); err != nil {
		return err
	}
	if err := reserve(ctx, tx, d.Deployment, revision); err != nil {
		return err
	}
	return tx.AddRevision(ctx, d.GetUid(), revision)
}
