package platform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

const defaultKnativeGateway = "knative-local-gateway.istio-system.svc.cluster.local"

// resolveRoute fills in a route from its backends, and holds it to the rules
// that Istio's schema lacks: that takes a route to nowhere, and any weights.
func (a *acceptance) resolveRoute(ctx context.Context, tx *store.Store, revision *berthv1.Revision, v *Violations) error {
	route := revision.GetSpec().GetRoute()
	if route == nil || a.deployment.HasRuns() {
		return nil
	}
	if route.GetGateway() == "" {
		v.Add("spec.route.gateway", "is required, as environment %q has no ingress.istio_gateway", a.environment.GetName())
	}
	var total int32
	before := len(*v)
	for i, backend := range route.GetBackends() {
		field := fmt.Sprintf("spec.route.backends[%d]", i)
		if total += backend.GetPercent(); backend.Percent == nil {
			v.Add(field+".percent", "is required, as there are several backends")
		}
		if err := a.resolveBackend(ctx, tx, revision, field, backend, v); err != nil {
			return err
		}
	}
	resolved := len(*v) == before // A backend that was refused has no port either, and would pass for one on Knative.
	if total != 100 {
		v.Add("spec.route.backends", "the percentages add up to %d, not to 100", total)
	}
	if resolved && route.GetRewriteHost() != "" && slices.ContainsFunc(route.GetBackends(), func(b *berthv1.RouteBackend) bool { return b.GetPort() == 0 }) {
		v.Add("spec.route.rewrite_host", "cannot be set with a backend on Knative, which finds a service by its host; Berth rewrites that itself")
	}
	return a.claimHost(ctx, tx, route, v)
}

// resolveBackend gives a backend its port, unless it is on Knative.
func (a *acceptance) resolveBackend(ctx context.Context, tx *store.Store, revision *berthv1.Revision, field string, backend *berthv1.RouteBackend, v *Violations) error {
	d, spec := a.deployment, revision.GetSpec()
	if name := backend.GetDeployment(); name != "" && name != d.GetName() {
		other, err := tx.Deployment(ctx, store.Key{Project: d.GetProject(), Environment: d.GetEnvironment(), Name: name})
		if errors.Is(err, store.ErrNotFound) || other.GetStatus().GetPhase() == berthv1.PhaseDeleting {
			v.Add(field+".deployment", "project %q has no deployment %q in environment %q; apply that first", d.GetProject(), name, d.GetEnvironment())
			return nil
		} else if err != nil {
			return err
		}
		if spec, err = effective(other.Deployment); err != nil {
			return err
		}
		d = other.Deployment
	}

	ports := slices.DeleteFunc(slices.Clone(spec.GetStateful().GetPorts()), func(p *berthv1.Port) bool { return p.GetProtocol() == "udp" })
	switch {
	case spec.GetService() != nil && backend.GetPort() != 0:
		v.Add(field+".port", "is for a stateful deployment, and %q is a service", d.GetName())
	case d.GetRuntime() == berthv1.RuntimeKubernetes:
		backend.Port = berthv1.ServicePort
	case spec.GetService() != nil:
	case len(ports) == 0:
		v.Add(field, "%q is neither a service nor a stateful deployment with a TCP port", d.GetName())
	case backend.GetPort() == 0:
		backend.Port = ports[0].GetPort()
	case !slices.ContainsFunc(ports, func(p *berthv1.Port) bool { return p.GetPort() == backend.GetPort() }):
		v.Add(field+".port", "%d is not a TCP port of %q", backend.GetPort(), d.GetName())
	}
	return nil
}

// claimHost keeps a host to one project, and each of its paths to one deployment.
func (a *acceptance) claimHost(ctx context.Context, tx *store.Store, route *berthv1.Route, v *Violations) error {
	others, err := tx.LockRoutes(ctx, route.GetHost())
	for _, other := range others {
		if other.Project != a.deployment.GetProject() {
			v.Add("spec.route.host", "%q belongs to another project", route.GetHost())
			break
		}
		if other.Key == store.KeyOf(a.deployment) || other.Cluster != a.environment.GetCluster().GetServer() || other.Gateway != route.GetGateway() {
			continue
		}
		for _, prefix := range route.GetPrefixes() {
			if i := slices.IndexFunc(other.Prefixes, func(taken string) bool { return overlap(prefix, taken) }); i >= 0 {
				taken := "a route in another environment"
				if scopes(ctx, berthv1.RoleViewer).Cover(store.Scope{Project: other.Project, Environment: other.Environment}) {
					taken = fmt.Sprintf("%s of deployment %q in environment %q", other.Prefixes[i], other.Name, other.Environment)
				}
				v.Add("spec.route.prefixes", "%s%s overlaps %s; give it another host or prefix, in overrides if that differs by environment", route.GetHost(), prefix, taken)
			}
		}
	}
	return err
}

// overlap reports whether Istio could send a path either way. It joins the
// routes of a host in no set order, except that a catch-all comes last.
func overlap(a, b string) bool {
	return a == b || a != "/" && b != "/" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}
