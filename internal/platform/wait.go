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
func (p *Platform) WaitDeployment(ctx context.Context, request *berthv1.WaitDeploymentRequest) (d *berthv1.Deployment, err error) {
	err = p.wait(ctx, store.KeyOf(request), request.GetTimeout(), func() (bool, error) {
		d, err = p.deployment(ctx, request)
		return d.GetStatus().GetSettled(), err
	})
	return d, err
}

// WaitRun is WaitDeployment for a run.
func (p *Platform) WaitRun(ctx context.Context, request *berthv1.WaitRunRequest) (run *berthv1.Run, err error) {
	err = p.wait(ctx, anywhere(store.KeyOf(request)), request.GetTimeout(), func() (bool, error) {
		run, err = p.GetRun(ctx, &berthv1.GetRunRequest{Project: request.GetProject(), Environment: request.GetEnvironment(), Name: request.GetName(), Id: request.GetId()})
		return run.GetStatus().GetSettled(), err
	})
	return run, err
}

// wait looks at the start, at each change of a deployment or its runs, and at the timeout.
func (p *Platform) wait(ctx context.Context, key store.Key, timeout string, look func() (settled bool, err error)) error {
	changes := p.feed.Subscribe(func(change store.Change) bool { return change.Key == key || anywhere(change.Key) == key })
	defer changes.Close()
	timer := p.clock.NewTimer(duration(cmp.Or(timeout, defaultWaitTimeout)))
	defer timer.Stop()

	for late := false; ; {
		if settled, err := look(); err != nil || settled || late {
			return err
		}
		select {
		case <-changes.Ready():
		case <-timer.C():
			late = true
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
