package platform

import (
	"context"
	"slices"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// anywhere returns the key of the deployments of that name in all environments.
func anywhere(key store.Key) store.Key { return in(key, berthv1.All) }

func in(key store.Key, environment string) store.Key {
	key.Environment = environment
	return key
}

func holds(ctx context.Context, role, project, environment string) bool {
	return scopes(ctx, role).Cover(store.Scope{Project: project, Environment: environment})
}

// namesakes returns the deployments under a key, by environment.
func namesakes(ctx context.Context, s *store.Store, key store.Key, within store.Scopes) (all []*berthv1.Deployment, _ error) {
	for page := (&berthv1.ListDeploymentsRequest{}); ; {
		some, next, err := s.Deployments(ctx, store.Filter{Key: key, Within: within}, page)
		if all, page.PageToken = append(all, some...), next; err != nil || next == "" {
			return all, err
		}
	}
}

// holders returns those of them in whose environments the caller has a role. There is at least one.
func (p *Platform) holders(ctx context.Context, key store.Key, role string) ([]*berthv1.Deployment, error) {
	all, err := namesakes(ctx, p.store, key, scopes(ctx, role))
	switch {
	case err != nil:
		return nil, err
	case len(all) > 0:
		return all, nil
	case key.Environment != berthv1.All:
		return nil, p.missingIn(ctx, store.ErrNotFound, "deployment", key)
	}
	if err := p.checkScope(ctx, key); err != nil {
		return nil, err
	}
	return nil, refuse(ErrNotFound, "project %q has no deployment %q in any environment in which %s is a %s", key.Project, key.Name, Caller(ctx), role)
}

// findRun returns a run and its job. It follows a move as far as the caller has the role.
func (p *Platform) findRun(ctx context.Context, key store.Key, id, role string) (*berthv1.Deployment, *store.Run, error) {
	all, err := p.store.RunsByID(ctx, key, id)
	if err != nil {
		return nil, nil, err
	}
	if key.Environment != berthv1.All {
		here := func(run *store.Run) bool { return run.GetEnvironment() == key.Environment }
		moved := slices.ContainsFunc(all, func(run *store.Run) bool { return here(run) && run.Moved })
		all = slices.DeleteFunc(all, func(run *store.Run) bool { return !here(run) && (!moved || run.GetPlacement() == nil) })
	}
	run, err := current(permitted(ctx, key.Project, role, all))
	if err != nil {
		return nil, nil, err
	}
	if run == nil {
		if _, err := p.holders(ctx, key, role); err != nil {
			return nil, nil, err
		}
		return nil, nil, refuse(ErrNotFound, "deployment %q has no run %.70q", key.Name, id)
	}
	key = in(key, run.GetEnvironment())
	d, err := p.store.Deployment(ctx, key)
	return d.Deployment, run, p.missingIn(ctx, err, "deployment", key)
}

// permitted drops the runs in whose environments the caller lacks a role.
func permitted(ctx context.Context, project, role string, runs []*store.Run) []*store.Run {
	return slices.DeleteFunc(runs, func(run *store.Run) bool { return !holds(ctx, role, project, run.GetEnvironment()) })
}

// current picks from the runs of one id, oldest first, the one that has not moved away, or else the last that has, or nil.
func current(runs []*store.Run) (found *store.Run, _ error) {
	var environments []string
	for _, run := range runs {
		if !run.Moved {
			environments = append(environments, run.GetEnvironment())
		}
		if found == nil || found.Moved {
			found = run
		}
	}
	if len(environments) > 1 {
		return nil, refuse(ErrConflict, "the environments %s each have a run %q of their own; name one", strings.Join(environments, " and "), found.GetId())
	}
	return found, nil
}

// shown takes out of a run what was found of environments that the caller may not see.
func shown(ctx context.Context, project string, run *berthv1.Run) *berthv1.Run {
	for i, c := range run.GetPlacement().GetCandidates() {
		if !holds(ctx, berthv1.RoleViewer, project, c.GetEnvironment()) {
			run.Placement.Candidates[i] = &berthv1.PlacementCandidate{Environment: c.GetEnvironment(), Verdict: c.GetVerdict()}
		}
	}
	return run
}

// auditedIn files a call under the environment that it has turned out to be about.
func auditedIn(ctx context.Context, d *berthv1.Deployment) context.Context {
	return auditedAs(ctx, func(call *berthv1.AuditEntry) { call.Environment = d.GetEnvironment() })
}

// runToRead returns the deployment whose logs are asked for, and the run, which is nil for none in particular.
func (p *Platform) runToRead(ctx context.Context, request *berthv1.StreamLogsRequest) (*berthv1.Deployment, *store.Run, error) {
	key := store.KeyOf(request)
	all, err := p.holders(ctx, key, berthv1.RoleViewer)
	if err != nil {
		return nil, nil, err
	}
	d, isJob, everywhere := all[0], slices.ContainsFunc(all, (*berthv1.Deployment).HasRuns), key.Environment == berthv1.All
	switch {
	case request.GetRun() != "" && !isJob:
		return nil, nil, Invalid("run", "only a job or Spark deployment has runs, and %q is of kind %s", d.GetName(), d.GetKind())
	case request.GetRun() != "":
		return p.findRun(ctx, key, request.GetRun(), berthv1.RoleViewer)
	case isJob && request.GetPod() == "" && request.GetRevision() == 0:
		return p.newestRun(ctx, key)
	case everywhere:
		return nil, nil, Invalid("environment", "can be %q only for the logs of a run; name one", berthv1.All)
	}
	return d, nil, nil
}

func (p *Platform) newestRun(ctx context.Context, key store.Key) (*berthv1.Deployment, *store.Run, error) {
	newest, _, err := p.store.RunsOf(ctx, key, scopes(ctx, berthv1.RoleViewer), &berthv1.ListRunsRequest{PageSize: 1})
	if err != nil {
		return nil, nil, err
	}
	if len(newest) == 0 {
		return nil, nil, refuse(ErrConflict, "job %q has had no run yet", key.Name)
	}
	return p.findRun(ctx, in(key, newest[0].GetEnvironment()), newest[0].GetId(), berthv1.RoleViewer)
}

// untilAnchored returns a placed run once it has got a node or is over. Until then it has no log, and may move.
func (p *Platform) untilAnchored(ctx context.Context, d *berthv1.Deployment, run *store.Run) (_ *berthv1.Deployment, _ *store.Run, err error) {
	key, id := anywhere(store.KeyOf(d)), run.GetId()
	anchored := func() bool {
		status := run.GetStatus()
		return status.GetPhase() != berthv1.PhasePending || strings.HasSuffix(status.GetMoveMessage(), cluster.ObstacleBound) ||
			d.GetKind() == berthv1.KindSpark && run.ObjectUID != ""
	}
	for err == nil && !anchored() {
		err = p.wait(ctx, key, "", func() (bool, error) {
			d, run, err = p.findRun(ctx, key, id, berthv1.RoleViewer)
			return err == nil && anchored(), err
		})
	}
	return d, run, err
}
