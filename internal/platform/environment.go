package platform

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// GetEnvironment returns an environment, without its credentials.
func (p *Platform) GetEnvironment(ctx context.Context, request *berthv1.GetEnvironmentRequest) (*berthv1.Environment, error) {
	environment, err := p.store.Environment(ctx, request.GetName())
	hideClusters(ctx, environment.Environment)
	return environment.Environment, missing(err, "environment", request.GetName())
}

// ListEnvironments returns a page of environments.
func (p *Platform) ListEnvironments(ctx context.Context, request *berthv1.ListEnvironmentsRequest) (*berthv1.ListEnvironmentsResponse, error) {
	environments, next, err := p.store.Environments(ctx, scopes(ctx, berthv1.RoleViewer), request)
	hideClusters(ctx, environments...)
	return &berthv1.ListEnvironmentsResponse{Environments: environments, NextPageToken: next}, badPage(err)
}

func hideClusters(ctx context.Context, environments ...*berthv1.Environment) {
	for _, environment := range environments {
		if environment != nil && !isBerthAdmin(ctx) {
			if environment.Cluster = nil; environment.GetPrometheus() != nil {
				environment.Prometheus.Url = ""
			}
		}
	}
}

// PutEnvironment creates or replaces an environment.
func (p *Platform) PutEnvironment(ctx context.Context, request *berthv1.PutEnvironmentRequest) (*berthv1.Environment, error) {
	name := request.GetName()
	v := slices.Concat(checkDefaults(request.GetEnvironment(), name), checkPolicy(request.GetEnvironment().GetPolicy()), checkPrometheus(request.GetEnvironment().GetPrometheus()))
	if template := request.GetEnvironment().GetNamespaceTemplate(); isSystemNamespace(template) {
		v.Add("namespace_template", "would give names that are reserved for the cluster itself")
	}
	if v.matchPath("name", request.GetEnvironment().GetName(), name); v != nil {
		return nil, v
	}

	var stored store.Environment
	err := p.transact(ctx, request.GetPlanOnly(), func(tx *store.Store) (err error) {
		if err := tx.LockName(ctx, "environments", name); err != nil {
			return err
		}
		if stored, err = tx.Environment(ctx, name); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		expected := precondition{"environment", name, request.GetEnvironment().GetEtag(), request.GetCreateOnly()}
		if err := expected.check(stored.GetEtag()); err != nil {
			return err
		}
		next, changed, err := p.nextEnvironment(ctx, stored, written(request.GetEnvironment(), name))
		if err != nil || !changed {
			return err
		}
		if err := tx.PutEnvironment(ctx, next, p.now()); errors.Is(err, store.ErrExists) {
			return Invalid("cluster", "another environment already has one of this environment's namespaces on that cluster")
		} else if err != nil {
			return err
		}
		if err := p.audit(ctx, tx, "%s", cmp.Or(changedFields(written(stored.Environment, name), written(next.Environment, name)), "new credentials")); err != nil {
			return err
		}
		stored, err = tx.Environment(ctx, name)
		return err
	})
	return stored.Environment, err
}

// nextEnvironment returns what to store in place of an environment, which is
// zero if there is none.
func (p *Platform) nextEnvironment(ctx context.Context, stored store.Environment, wanted *berthv1.Environment) (next store.Environment, changed bool, err error) {
	var old environmentSecrets
	if stored.Environment != nil {
		if old, err = p.unsealEnvironment(ctx, stored); err != nil {
			return next, false, err
		}
	}
	before := connection{stored.GetCluster(), old.credentials}
	after, err := p.connectionFor(wanted.GetCluster(), before)
	if err != nil {
		return next, false, err
	}
	wanted.Cluster, wanted.Status = after.public, stored.GetStatus()
	reconnects := after.secret != before.secret || !proto.Equal(after.public, before.public)
	if reconnects {
		// What was seen of the cluster was seen through the old connection.
		wanted.Status = &berthv1.EnvironmentStatus{}
		if after.public.GetServer() == before.public.GetServer() {
			wanted.Status.Capabilities = stored.GetStatus().GetCapabilities()
		}
	}
	secrets := environmentSecrets{after.secret, takePrometheusToken(wanted.GetPrometheus(), stored.GetPrometheus(), old.PrometheusToken)}
	sealed, err := p.keys.seal(ctx, secrets)
	return store.Environment{Environment: wanted, Credentials: sealed}, secrets != old || !sameWritten(stored.Environment, wanted), err
}

// DeleteEnvironment deletes an environment that has no deployments or secrets.
func (p *Platform) DeleteEnvironment(ctx context.Context, request *berthv1.DeleteEnvironmentRequest) (*emptypb.Empty, error) {
	return p.delete(ctx, "environment", request.GetName(), func(tx *store.Store) error { return tx.DeleteEnvironment(ctx, request.GetName()) })
}
