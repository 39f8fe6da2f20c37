package platform

import (
	"context"
	"errors"
	"fmt"
	"maps"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// RollbackDeployment applies an earlier revision's spec and labels again. It is
// a PUT like any other, so today's defaults, limits and secrets hold for it.
func (p *Platform) RollbackDeployment(ctx context.Context, request *berthv1.RollbackDeploymentRequest) (*berthv1.Deployment, error) {
	key := store.KeyOf(request)
	var a acceptance
	err := p.store.Transact(ctx, func(tx *store.Store) error {
		d, environment, err := lockDeployment(ctx, tx, key, request.GetEtag())
		if err != nil {
			return err
		}
		a.environment, a.deployment = environment, d.Deployment
		if a.previous, err = tx.Revision(ctx, d.GetUid(), d.GetRevision()); err != nil {
			return err
		}
		target, err := a.rollbackTarget(ctx, tx, request.GetRevision())
		if err != nil {
			return err
		}
		a.note = fmt.Sprintf(", a rollback to revision %d", target.GetNumber())
		return p.accept(ctx, tx, &a, &berthv1.Deployment{Spec: target.GetWrittenSpec(), Labels: target.GetLabels()})
	})
	return a.deployment, p.missingIn(ctx, err, "deployment", key)
}

func (a *acceptance) rollbackTarget(ctx context.Context, tx *store.Store, number int32) (*berthv1.Revision, error) {
	d := a.deployment
	if number != 0 {
		target, err := tx.Revision(ctx, d.GetUid(), number)
		if errors.Is(err, store.ErrNotFound) {
			return nil, Invalid("revision", "there is no revision %d; the newest is %d", number, d.GetRevision())
		}
		return target, err
	}
	for page := (&berthv1.ListRevisionsRequest{}); ; {
		revisions, next, err := tx.Revisions(ctx, d.GetUid(), page)
		if err != nil {
			return nil, err
		}
		for _, r := range revisions {
			// A restart or a rotated secret makes a revision that there is no going back from.
			same := equivalent(r, a.previous) && maps.Equal(r.GetLabels(), d.GetLabels())
			if !same && (r.GetOutcome() == berthv1.PhaseReady || r.GetOutcome() == berthv1.PhaseSucceeded) {
				return r, nil
			}
		}
		if page.PageToken = next; next == "" {
			return nil, refuse(ErrConflict, "no other spec of deployment %q has ever been ready; name a revision", d.GetName())
		}
	}
}
