package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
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
		return p.put(ctx, tx, &a, store.KeyOf(request), given, request.GetCreateOnly())
	})
	return a.deployment, scopeGone(err, store.KeyOf(request))
}

func (p *Platform) put(ctx context.Context, tx *store.Store, a *acceptance, key store.Key, given *berthv1.Deployment, createOnly bool) error {
	if err := a.load(ctx, tx, key, precondition{"deployment", key.Name, given.GetEtag(), createOnly}, given.GetSpec()); err != nil {
		return err
	}
	return p.accept(ctx, tx, a, given)
}

func (p *Platform) accept(ctx context.Context, tx *store.Store, a *acceptance, given *berthv1.Deployment) error {
	a.now = p.now() // Under the lock, so that times are in the order of generations.
	if kind := given.GetSpec().Kind(); kind != a.deployment.GetKind() {
		return Invalid("spec."+kind, "the deployment is of kind %s, which cannot change; delete it first, or choose another name", a.deployment.GetKind())
	}
	spec, err := effective(given)
	if err != nil {
		return err
	}
	// What was kept after a restore may be another deployment's objects, which an admin has said are this one's.
	a.adopts = a.adopts || a.deployment.GetKept() && a.previous.GetAdopts()
	revision := resolve(spec, a.deployment.GetRuntime(), a.environment)
	revision.Number, revision.Labels, revision.Adopts = a.deployment.GetRevision()+1, given.GetLabels(), a.adopts
	revision.WrittenSpec, revision.WrittenOverrides, revision.Restarts = given.GetSpec(), given.GetOverrides(), a.previous.GetRestarts()
	revision.Author, revision.CreateTime, revision.Cause = Caller(ctx), timestamppb.New(a.now), a.cause

	v, err := p.admit(ctx, tx, a, spec, revision)
	if err := cmp.Or(err, blameOverrides(v, given.GetOverrides()).Err()); err != nil {
		return err
	}
	a.revision = revision
	return a.save(ctx, tx, given)
}

// admit ties a revision to what it names, and returns why it may not be stored.
func (p *Platform) admit(ctx context.Context, tx *store.Store, a *acceptance, asked *berthv1.Spec, revision *berthv1.Revision) (v Violations, err error) {
	v = slices.Concat(checkLimits(asked, revision.GetSpec(), a.environment), checkConsistency(revision.GetSpec()), checkGuard(revision.GetSpec(), a.deployment, a.environment))
	if v == nil {
		// What follows renders the pod, and would report the same mistakes in other words.
		v = cluster.Check(a.environment, a.deployment, revision, a.previous)
	}
	if err := a.resolveTraffic(ctx, tx, revision, &v); err != nil {
		return nil, err
	}
	if err := a.resolveRoute(ctx, tx, revision, &v); err != nil {
		return nil, err
	}
	if v == nil {
		if err := p.resolveBaseline(ctx, tx, a, revision, &v); err != nil {
			return nil, err
		}
	}
	versions, unmet, err := p.pin(ctx, tx, a.deployment, revision)
	revision.Secrets = versions
	revision.PodsRevision = a.keptPods(revision)
	return append(v, unmet...), err
}

// An acceptance is one change of a deployment's spec.
type acceptance struct {
	now time.Time
	// cause says what has made it, unless that is a PUT or a PATCH.
	cause string
	// adopts is set if it is to take over what runs under its names.
	adopts bool
	// unguarded is set for a rollback, which has no time for steps.
	unguarded bool

	environment *berthv1.Environment
	// deployment is the stored one, or a new one at generation 0.
	deployment *berthv1.Deployment
	// previous is its newest revision, or nil.
	previous *berthv1.Revision

	// revision is what the change resolves to, whether or not that is new.
	revision *berthv1.Revision
	// run is the one that it has started, or nil.
	run *berthv1.Run
	// bypassed is the deployment's manager, if the change does not come from it.
	bypassed string
}

// loadStored is load for a deployment that has to exist.
func (a *acceptance) loadStored(ctx context.Context, tx *store.Store, key store.Key, etag string) error {
	d, environment, err := lockDeployment(ctx, tx, key, etag)
	if err != nil {
		return err
	}
	a.environment, a.deployment = environment, d.Deployment
	a.previous, err = tx.Revision(ctx, d.GetUid(), d.GetRevision())
	return err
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
	if spec.GetService() != nil {
		a.deployment.Runtime = cmp.Or(environment.GetServiceRuntime(), berthv1.RuntimeKnative)
	}
	return err
}

// save stores as little as the change calls for: nothing for a repeat, no
// revision for another spelling, and no run for other labels.
func (a *acceptance) save(ctx context.Context, tx *store.Store, given *berthv1.Deployment) error {
	d, revision := a.deployment, a.revision
	newSpec := a.previous == nil || !equivalent(a.previous, revision)
	newRevision := newSpec || a.adopts || d.GetKept() || !maps.Equal(d.GetLabels(), given.GetLabels())
	event := &berthv1.Event{Type: berthv1.EventUpdated, Message: cmp.Or(a.handOver(given), expiryChange(d, given))}
	if event.GetMessage() == "" && !newRevision && proto.Equal(d.GetSpec(), given.GetSpec()) && proto.Equal(d.GetOverrides(), given.GetOverrides()) {
		return nil
	}

	fill(&event.Message, "the spec is spelt differently and means the same")
	d.Spec, d.Overrides, d.Labels, d.Kept = given.GetSpec(), given.GetOverrides(), given.GetLabels(), false
	d.ExpireAfter = given.GetExpireAfter()
	renew(d, a.now)
	if newRevision {
		d.Revision = revision.GetNumber()
		event.Message = strings.TrimSuffix(fmt.Sprintf("revision %d with image %s, %s", d.GetRevision(), revision.GetSpec().GetImage(), a.cause), ", ")
	}
	if a.previous == nil {
		d.CreateTime, event.Type = timestamppb.New(a.now), berthv1.EventCreated
	}
	switch {
	case d.HasRuns() && newSpec:
		last, policy := d.GetStatus(), revision.GetSpec().RunPolicy()
		if policy.GetTrigger() == berthv1.TriggerApply {
			a.run = runOf(revision)
		}
		d.Status = pending(&berthv1.DeploymentStatus{
			Namespace: last.GetNamespace(), ObservedGeneration: last.GetObservedGeneration(), Run: cmp.Or(a.run.GetId(), last.GetRun()),
			NextRunTime: firstRunTime(last, a.previous.GetSpec(), revision.GetSpec(), a.now),
		}, a.now)
	case d.HasRuns():
		revision.ImageDigests = a.previous.GetImageDigests() // Its runs stand for this one too.
	case newRevision:
		pending(d.GetStatus(), a.now).Rollout = revision.GetRollout()
	}

	if err := nextGeneration(ctx, tx, store.Deployment{Deployment: d}, event, a.now); err != nil || !newRevision {
		return err
	}
	return a.saveRevision(ctx, tx)
}

// handOver records a new manager, if given names one, and says so.
func (a *acceptance) handOver(given *berthv1.Deployment) string {
	d := a.deployment
	if given.GetManagedBy() != d.GetManagedBy() {
		a.bypassed = d.GetManagedBy()
	}
	switch {
	case given.ManagedBy == nil || given.GetManagedBy() == d.GetManagedBy():
		return ""
	case given.GetManagedBy() == "":
		d.ManagedBy = nil
		return "no longer managed by " + a.bypassed
	}
	d.ManagedBy = given.ManagedBy
	return "now managed by " + d.GetManagedBy()
}

// saveRevision stores the new revision, and all that it holds on to.
func (a *acceptance) saveRevision(ctx context.Context, tx *store.Store) error {
	d, revision := a.deployment, a.revision
	if a.previous == nil {
		if err := checkCount(ctx, tx, store.KeyOf(d), "deployments"); err != nil {
			return err
		}
	}
	if err := reserve(ctx, tx, d, revision); err != nil {
		return err
	}
	if err := tx.AddRevision(ctx, d.GetUid(), revision); err != nil {
		return err
	}
	if revision.GetSpec().GetRoute() != nil || a.previous.GetSpec().GetRoute() != nil {
		if err := tx.SetRoute(ctx, d, revision.GetSpec().GetRoute()); err != nil {
			return err
		}
	}
	if err := tx.DropOldSecretVersions(ctx, d.GetProject(), d.GetEnvironment()); err != nil || a.run == nil {
		return err
	}
	return tx.AddRun(ctx, d.GetUid(), a.run)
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
	status.Phase = berthv1.PhasePending
	status.SetCause("", "")
	status.SetCondition(berthv1.ConditionApplied, false, now)
	return status
}

// nextGeneration stores a change that the worker has to act on, with its event.
func nextGeneration(ctx context.Context, tx *store.Store, d store.Deployment, event *berthv1.Event, now time.Time) error {
	d.Generation++
	d.Trace = traceparent(ctx)
	d.UpdateTime, d.Status.Settled = timestamppb.New(now), false
	if d.GetStopped() && d.Status.GetPhase() != berthv1.PhaseDeleting {
		d.Status.Phase, d.Status.NextRunTime = berthv1.PhaseStopped, nil
	}
	if err := tx.SaveDeployment(ctx, d); err != nil {
		return err
	}
	event.Revision, event.Author, event.CreateTime = d.GetRevision(), Caller(ctx), d.GetUpdateTime()
	return record(ctx, tx, d.Deployment, event)
}

// record puts what a call has done to a deployment on its timeline and in the audit trail.
func record(ctx context.Context, tx *store.Store, d *berthv1.Deployment, event *berthv1.Event) error {
	if err := tx.AddEvent(ctx, d, event); err != nil {
		return err
	}
	return auditAt(ctx, tx, event.GetCreateTime(), strings.TrimSuffix(fmt.Sprintf("%s %s: %s", d.GetName(), event.GetType(), event.GetMessage()), ": "))
}
