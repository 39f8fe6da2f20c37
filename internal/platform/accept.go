package platform

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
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
