package platform

import (
	"context"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// DeleteDeployment marks a deployment for the worker to delete.
func (p *Platform) DeleteDeployment(ctx context.Context, request *berthv1.DeleteDeploymentRequest) (*berthv1.Deployment, error) {
	if request.GetAbandon() && request.GetVolumes() {
		return nil, Invalid("volumes", "cannot be set with abandon, which leaves the cluster as it is")
	}
	key := store.KeyOf(request)
	var d store.Deployment
	err := p.store.Transact(ctx, func(tx *store.Store) (err error) {
		if d, err = tx.LockDeployment(ctx, key); err != nil {
			return err
		}
		if err := (precondition{noun: "deployment", name: key.Name, etag: request.GetEtag()}).check(d.GetEtag()); err != nil {
			return err
		}
		event := &berthv1.Event{Type: berthv1.EventDeleteRequested}
		switch {
		case request.GetAbandon():
			event.Type, event.Message = berthv1.EventDeleted, "abandoned; its objects are left in the cluster"
		case request.GetVolumes() && !d.DeleteVolumes:
			d.DeleteVolumes, event.Message = true, "with its volumes"
		case d.GetStatus().GetPhase() == berthv1.PhaseDeleting:
			return nil
		}
		status := d.GetStatus()
		status.Phase, status.Reason, status.Message, status.LastLogLines = berthv1.PhaseDeleting, "", "", nil
		status.NextRunTime = nil
		if err := nextGeneration(ctx, tx, d, event, p.now()); err != nil || !request.GetAbandon() {
			return err
		}
		return abandon(ctx, tx, d.Deployment)
	})
	return d.Deployment, p.missingIn(ctx, err, "deployment", key)
}

func abandon(ctx context.Context, tx *store.Store, d *berthv1.Deployment) error {
	environment, err := tx.Environment(ctx, d.GetEnvironment())
	if err != nil {
		return err
	}
	if status := environment.GetStatus(); status.GetReachable() || status.GetTransitionTime() == nil {
		return refuse(ErrConflict, "the cluster of environment %q is not known to be unreachable; delete the deployment without abandon", d.GetEnvironment())
	}
	return tx.DeleteDeployment(ctx, d)
}
