package platform

import (
	"context"
	"errors"
	"fmt"
	"maps"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// RollbackDeployment applies an earlier revision's spec, overrides and labels again. It is
// a PUT like any other, so today's defaults, limits and secrets hold for it.
func (p *Platform) RollbackDeployment(ctx context.Context, request *berthv1.RollbackDeploymentRequest) (*berthv1.Deployment, error) {
	key := store.KeyOf(request)
	var a acceptance
	err := p.store.Transact(ctx, func(tx *store.Store) error {
		if err := a.loadStored(ctx, tx, key, request.GetEtag()); err != nil {
			return err
		}
		target, err := a.rollbackTarget(ctx, tx, request.GetRevision())
		if err != nil {
			return err
		}
		a.cause, a.unguarded = fmt.Sprintf("a rollback to revision %d", target.GetNumber()), true
		return p.accept(ctx, tx, &a, &berthv1.Deployment{
			Spec: target.GetWrittenSpec(), Overrides: target.GetWrittenOverrides(), Labels: target.GetLabels(), ExpireAfter: a.deployment.GetExpireAfter(),
		})
	})
	return a.deployment, p.missingIn(ctx, err, "deployment", key)
}

func (a *acceptance) rollbackTarget(ctx context.Context, tx *store.Store, number int32) (*berthv1.Revision, error) {
	d := a.deployment
	if number != 0 {
		return numberedRevision(ctx, tx, d, number)
	}
	if d.GetKept() {
		return nil, errKept(d)
	}
	target, err := newestGood(ctx, tx, d, func(r *berthv1.Revision) bool {
		// An earlier step of a canary would leave its pods serving.
		if samePods(r, a.previous) && len(r.GetSpec().GetService().GetTraffic()) > 0 {
			return false
		}
		// A restart or a rotated secret makes a revision that there is no going back from.
		return !equivalent(r, a.previous) || !maps.Equal(r.GetLabels(), d.GetLabels())
	})
	if target == nil && err == nil {
		err = refuse(ErrConflict, "no other spec of deployment %q has ever been ready; name a revision", d.GetName())
	}
	return target, err
}

// numberedRevision returns the revision that a request's field "revision" names.
func numberedRevision(ctx context.Context, tx *store.Store, d *berthv1.Deployment, number int32) (*berthv1.Revision, error) {
	revision, err := tx.Revision(ctx, d.GetUid(), number)
	if errors.Is(err, store.ErrNotFound) {
		return nil, Invalid("revision", "there is no revision %d; the newest is %d", number, d.GetRevision())
	}
	return revision, err
}

// newestGood returns the newest of the wanted revisions that was ready or has succeeded, or nil.
func newestGood(ctx context.Context, tx *store.Store, d *berthv1.Deployment, wanted func(*berthv1.Revision) bool) (*berthv1.Revision, error) {
	for page := (&berthv1.ListRevisionsRequest{}); ; {
		revisions, next, err := tx.Revisions(ctx, d.GetUid(), page)
		for _, r := range revisions {
			if isGood(r) && wanted(r) {
				return r, nil
			}
		}
		if page.PageToken = next; err != nil || next == "" {
			return nil, err
		}
	}
}

func isGood(r *berthv1.Revision) bool {
	return r.GetOutcome() == berthv1.PhaseReady || r.GetOutcome() == berthv1.PhaseSucceeded
}
