package worker

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/store"
)

// A key with no name stands for a project's namespace.

func (l *loop) queueTenants(ctx context.Context) {
	projects, err := l.Store.Tenants(ctx, l.lease.Environment)
	if err != nil && ctx.Err() == nil {
		l.Log.Warn("could not list the projects", zap.Error(err))
	}
	for _, project := range projects {
		l.queue.Add(store.Key{Project: project, Environment: l.lease.Environment})
	}
}

// fence brings a project's namespace in line with its quota and the environment's policy.
func (l *loop) fence(ctx context.Context, current *view, name string, create bool) error {
	namespace, namespaceErr := l.Store.Namespace(ctx, name, l.lease.Environment)
	project, projectErr := l.Store.Project(ctx, name)
	if err := errors.Join(namespaceErr, projectErr); errors.Is(err, store.ErrNotFound) || !current.workable() {
		return nil
	} else if err != nil {
		return databaseError{err}
	}
	tenant := cluster.Tenant{Project: name, Namespace: namespace, Environment: current.environment, Quota: platform.QuotaOf(project, l.lease.Environment)}
	return current.controller.Fence(ctx, current.cache, tenant, create)
}

// fenceFirst keeps a project's first pods from starting in an open namespace.
func (p *pass) fenceFirst(ctx context.Context) error {
	if p.cache.Fenced(p.deployment.GetStatus().GetNamespace()) {
		return nil
	}
	err := p.fence(ctx, p.view, p.deployment.GetProject(), true)
	if _, refused := errors.AsType[*cluster.Refusal](err); refused {
		// A namespace that is not the project's refuses the deployment too, unless
		// that adopts it. An admin's own object of our name stands in place of ours.
		return nil
	}
	return err
}
