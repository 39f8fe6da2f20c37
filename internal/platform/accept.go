package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// PutDeployment creates or replaces a deployment. One transaction stores all
// that follows from it, and the row is then the worker's queue.
func (p *Platform) PutDeployment(ctx context.Context, request *berthv1.PutDeploymentRequest) (*berthv1.Deployment, error) {
	given := request.GetDeployment()
	var v Violations
	if v.matchKey(given, store.KeyOf(request)); v != nil {
		return nil, v
	}

	var a acceptance
	err := p.store.Transact(ctx, func(tx *store.Store) error {
		expected := precondition{"deployment", request.GetName(), given.GetEtag(), request.GetCreateOnly()}
		if err := a.load(ctx, tx, store.KeyOf(request), expected, given.GetSpec()); err != nil {
			return err
		}
		return p.accept(ctx, tx, &a, given)
	})
	return a.deployment, scopeGone(err, store.KeyOf(request))
}

func (p *Platform) accept(ctx context.Context, tx *store.Store, a *acceptance, given *berthv1.Deployment) error {
	a.now = p.now() // Under the lock, so that times are in the order of generations.
	revision, v := a.admit(given)
	versions, unmet, err := p.pin(ctx, tx, a.deployment, revision.GetSpec())
	if err := cmp.Or(err, append(v, unmet...).Err()); err != nil {
		return err
	}
	revision.Author, revision.Secrets = Caller(ctx), versions
	return a.save(ctx, tx, given, revision)
}

// An acceptance is one PUT or rollback of a deployment.
type acceptance struct {
	now time.Time
	// note ends the message of its event.
	note string

	environment *berthv1.Environment
	// deployment is the stored one, or a new one at generation 0.
	deployment *berthv1.Deployment
	// previous is its newest revision, or nil.
	previous *berthv1.Revision
}

func (a *acceptance) load(ctx context.Context, tx *store.Store, key store.Key, expected precondition, spec *berthv1.Spec) error {
	environment, err := lockScope(ctx, tx, key)
	if err != nil {
		return err
	}
	stored, err := tx.LockDeployment(ctx, key)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if stored.GetStatus().GetPhase() == berthv1.PhaseDeleting {
		return refuse(ErrConflict, "deployment %q is being deleted; apply it again when it is gone", key.Name)
	}
	if err := expected.check(stored.GetEtag()); err != nil {
		return err
	}

	if a.environment, a.deployment = environment, stored.Deployment; a.deployment != nil {
		a.previous, err = tx.Revision(ctx, stored.GetUid(), stored.GetRevision())
		return err
	}
	namespace, err := namespaceFor(ctx, tx, key.Project, a.environment)
	a.deployment = &berthv1.Deployment{
		Uid: uuid.NewString(), Project: key.Project, Environment: key.Environment, Name: key.Name,
		Kind: spec.Kind(), Status: &berthv1.DeploymentStatus{Namespace: namespace},
	}
	return err
}

// admit returns the revision that a deployment would make, and why it may not.
func (a *acceptance) admit(given *berthv1.Deployment) (revision *berthv1.Revision, v Violations) {
	revision = resolve(given.GetSpec(), a.environment)
	if kind := given.GetSpec().Kind(); kind != a.deployment.GetKind() {
		v.Add("spec."+kind, "the deployment is of kind %s, which cannot change; delete it first, or choose another name", a.deployment.GetKind())
		return revision, v
	}
	revision.Number, revision.Labels = a.deployment.GetRevision()+1, given.GetLabels()
	revision.WrittenSpec, revision.Restarts = given.GetSpec(), a.previous.GetRestarts()
	revision.CreateTime = timestamppb.New(a.now)
	return revision, slices.Concat(
		checkLimits(given.GetSpec(), a.environment),
		checkConsistency(revision.GetSpec()),
		cluster.Check(a.deployment, revision, a.previous, a.environment.GetStatus().GetCapabilities()),
	)
}

// save stores as little as the change calls for: nothing for a repeat, no
// revision for another spelling, and no run for other labels.
func (a *acceptance) save(ctx context.Context, tx *store.Store, given *berthv1.Deployment, revision *berthv1.Revision) error {
	d := a.deployment
	newPods := a.previous == nil || !equivalent(a.previous, revision)
	newRevision := newPods || !maps.Equal(d.GetLabels(), given.GetLabels())
	if !newRevision && proto.Equal(d.GetSpec(), given.GetSpec()) {
		return nil
	}

	event := &berthv1.Event{Type: berthv1.EventUpdated, Message: "the spec is spelt differently and means the same"}
	d.Spec, d.Labels = given.GetSpec(), given.GetLabels()
	if newRevision {
		d.Revision = revision.GetNumber()
		event.Message = fmt.Sprintf("revision %d with image %s%s", d.GetRevision(), d.GetSpec().GetImage(), a.note)
	}
	if a.previous == nil {
		d.CreateTime, event.Type = timestamppb.New(a.now), berthv1.EventCreated
	}
	var run *berthv1.Run
	switch isJob := d.GetKind() == berthv1.KindJob; {
	case isJob && newPods:
		last, job := d.GetStatus(), revision.GetSpec().GetJob()
		if job.GetTrigger() == berthv1.TriggerApply {
			run = runOf(revision)
		}
		d.Status = pending(&berthv1.DeploymentStatus{
			Namespace: last.GetNamespace(), ObservedGeneration: last.GetObservedGeneration(), Run: cmp.Or(run.GetId(), last.GetRun()),
			NextRunTime: firstRunTime(last, a.previous.GetSpec().GetJob(), job, a.now),
		}, a.now)
	case !isJob && newRevision:
		d.Status = pending(d.GetStatus(), a.now)
	}

	if err := nextGeneration(ctx, tx, store.Deployment{Deployment: d}, event, a.now); err != nil || !newRevision {
		return err
	}
	if err := tx.AddRevision(ctx, d.GetUid(), revision); err != nil {
		return err
	}
	if err := tx.DropOldSecretVersions(ctx, d.GetProject(), d.GetEnvironment()); err != nil || run == nil {
		return err
	}
	return tx.AddRun(ctx, d.GetUid(), run)
}

// runOf returns the run that applying a revision starts.
func runOf(revision *berthv1.Revision) *berthv1.Run {
	return &berthv1.Run{
		Id: fmt.Sprintf("apply-%d", revision.GetNumber()), Revision: revision.GetNumber(),
		Trigger: berthv1.TriggerApply, Secrets: revision.GetSecrets(),
		Author: revision.GetAuthor(), CreateTime: revision.GetCreateTime(),
		Status: &berthv1.RunStatus{Phase: berthv1.PhasePending},
	}
}

// pending clears what a status says of the newest revision, and keeps what it says of the one that serves.
func pending(status *berthv1.DeploymentStatus, now time.Time) *berthv1.DeploymentStatus {
	status.Phase, status.Reason, status.Message, status.LastLogLines = berthv1.PhasePending, "", "", nil
	status.SetCondition(berthv1.ConditionApplied, false, now)
	return status
}

// nextGeneration stores a change that the worker has to act on, with its event.
func nextGeneration(ctx context.Context, tx *store.Store, d store.Deployment, event *berthv1.Event, now time.Time) error {
	d.Generation++
	d.UpdateTime, d.Status.Settled = timestamppb.New(now), false
	if d.GetStopped() && d.Status.GetPhase() != berthv1.PhaseDeleting {
		d.Status.Phase, d.Status.NextRunTime = berthv1.PhaseStopped, nil
	}
	if err := tx.SaveDeployment(ctx, d); err != nil {
		return err
	}
	event.Revision, event.Author, event.CreateTime = d.GetRevision(), Caller(ctx), d.GetUpdateTime()
	return tx.AddEvent(ctx, d.Deployment, event)
}
