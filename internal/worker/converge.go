package worker

import (
	"context"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// converge takes a service or stateful deployment a step towards its newest revision, and returns its status.
func (p *pass) converge(ctx context.Context, revision *berthv1.Revision, snapshot *cluster.Snapshot) (*berthv1.DeploymentStatus, error) {
	d := p.deployment.Deployment
	step, err := p.controller.Converge(ctx, p.environment, d, revision, snapshot, p.now)
	if !step.Again.IsZero() {
		p.queue.AddAfter(store.KeyOf(d), step.Again.Sub(p.now))
	}
	if err := p.recordDrift(ctx, step); err != nil {
		return nil, err
	}
	// Before the status, so that whoever has waited for that can promote.
	if len(revision.GetImageDigests()) == 0 && len(step.Digests) > 0 {
		if err := p.saveDigests(ctx, d.GetRevision(), step.Digests); err != nil {
			return nil, err
		}
	}
	return step.Status, err
}
