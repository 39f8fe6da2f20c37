package platform

import (
	"cmp"
	"context"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

const defaultWaitTimeout = "5m"

// WaitDeployment returns a deployment once it is settled, or as it is when the
// timeout ends. One that is deleted meanwhile is not found.
func (p *Platform) WaitDeployment(ctx context.Context, request *berthv1.WaitDeploymentRequest) (*berthv1.Deployment, error) {
	key := store.KeyOf(request)
	changes := p.feed.Subscribe(func(change store.Change) bool { return change.Key == key })
	defer changes.Close()
	timeout := p.clock.NewTimer(duration(cmp.Or(request.GetTimeout(), defaultWaitTimeout)))
	defer timeout.Stop()

	for {
		d, err := p.deployment(ctx, request)
		if err != nil || d.GetStatus().GetSettled() {
			return d, err
		}
		select {
		case <-changes.Ready():
		case <-timeout.C():
			return p.deployment(ctx, request)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
