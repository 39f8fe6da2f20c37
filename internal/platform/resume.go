package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
	"github.com/berth-ml/berth/internal/suggest"
)

const (
	inventoryPatience = 2 * time.Minute
	// allOthers stands for the deployments that a request to resume does not name.
	allOthers = "all"
)

// A recovery compares an environment's rows with its cluster, and mends them as
// it goes. Its transaction commits only if every difference was decided on.
type recovery struct {
	*Platform
	tx      *store.Store
	request *berthv1.ResumeEnvironmentRequest
	// behind is set if the cluster has had writes that the database does not know
	// of. Only then is it suspect that something is missing, or has yet to run.
	behind bool
	// stamp is the cluster's latest.
	stamp       time.Time
	differences []*berthv1.Difference
}

// ResumeEnvironment brings a restored database up to its cluster, as far as the cluster tells.
func (p *Platform) ResumeEnvironment(ctx context.Context, request *berthv1.ResumeEnvironmentRequest) (*berthv1.ResumeEnvironmentResponse, error) {
	// The cluster first, so that a change that is made meanwhile is not newer there.
	stamp, present, err := p.inventory(ctx, request.GetName())
	if err != nil {
		return nil, err
	}
	r := &recovery{Platform: p, request: request}
	err = p.store.Transact(ctx, func(tx *store.Store) error {
		r.tx = tx
		return r.run(ctx, stamp, present)
	})
	if err != nil && !errors.Is(err, errOnlyPlanned) {
		return nil, missing(err, "environment", request.GetName())
	}
	return &berthv1.ResumeEnvironmentResponse{Differences: r.differences, Resumed: err == nil}, nil
}

func (p *Platform) inventory(ctx context.Context, environment string) (stamp time.Time, present []*cluster.Presence, err error) {
	scope := &berthv1.Deployment{Environment: environment}
	controller, err := p.controller(ctx, scope)
	if err != nil {
		return stamp, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, inventoryPatience)
	defer cancel()
	if stamp, err = controller.LastStamp(ctx, environment); err == nil {
		present, err = controller.Inventory(ctx, environment)
	}
	if err != nil {
		return stamp, nil, clusterError(scope, err.Error())
	}
	return stamp, present, nil
}

func (r *recovery) run(ctx context.Context, stamp time.Time, present []*cluster.Presence) error {
	name := r.request.GetName()
	if err := r.tx.LockName(ctx, "environments", name); err != nil {
		return err
	}
	environment, err := r.tx.Environment(ctx, name)
	if err != nil {
		return err
	}
	r.stamp, r.behind = stamp, stamp.After(environment.Stamp)
	if err := r.compare(ctx, present); err != nil {
		return err
	}
	if err := r.checkNames().Err(); err != nil {
		return err
	}
	if r.request.GetPlanOnly() || slices.ContainsFunc(r.differences, func(d *berthv1.Difference) bool { return d.GetDecision() == berthv1.DecisionUndecided }) {
		return errOnlyPlanned
	}
	if !r.behind && !environment.GetStatus().GetPaused() && len(r.differences) == 0 {
		return nil
	}
	environment.Status.Paused = false
	if err := errors.Join(r.tx.CatchUp(ctx, name, stamp), r.tx.SetEnvironmentStatus(ctx, environment.Environment)); err != nil {
		return err
	}
	return r.audit(ctx, r.tx, "resumed; differences: %d", len(r.differences))
}

func (r *recovery) compare(ctx context.Context, present []*cluster.Presence) error {
	byKey := map[store.Key][]*cluster.Presence{}
	for _, p := range present {
		key := store.Key{Project: p.Project, Environment: r.request.GetName(), Name: p.Name}
		byKey[key] = append(byKey[key], p)
	}
	keys, err := r.tx.Keys(ctx, r.request.GetName())
	if err != nil {
		return err
	}
	for i, key := range keys {
		if i == 0 || key.Project != keys[i-1].Project {
			if _, err := r.tx.LockProject(ctx, key.Project); err != nil {
				return err
			}
		}
		d, err := r.tx.LockDeployment(ctx, key)
		if err == nil {
			err = r.recover(ctx, d, byKey[key])
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("deployment %s/%s: %w", key.Project, key.Name, err)
		}
		delete(byKey, key)
	}
	for key, present := range byKey {
		next := "`berth adopt -f` with its manifest takes it back"
		if len(present[0].Runs) > 0 {
			next = "apply its manifest and resume again, so that the ids of its runs are taken"
		}
		r.note(&berthv1.Deployment{Project: key.Project, Name: key.Name}, "", berthv1.DifferenceUnknown, "the database does not have it, so it is left running; "+next)
	}
	slices.SortStableFunc(r.differences, func(a, b *berthv1.Difference) int { return cmp.Compare(pathOf(a), pathOf(b)) })
	return nil
}

func (r *recovery) note(d *berthv1.Deployment, run, kind, message string) *berthv1.Difference {
	difference := &berthv1.Difference{Project: d.GetProject(), Deployment: d.GetName(), Run: run, Type: kind, Message: message}
	r.differences = append(r.differences, difference)
	return difference
}

// ask notes a difference that is the admin's to decide, and reports whether the cluster's state is to be kept.
func (r *recovery) ask(d *berthv1.Deployment, kind, message string) (keep bool) {
	difference := r.note(d, "", kind, message)
	difference.Decision = berthv1.DecisionUndecided
	for _, name := range []string{allOthers, pathOf(difference)} {
		if slices.Contains(r.request.GetKeep(), name) {
			difference.Decision = berthv1.DecisionKeep
		} else if slices.Contains(r.request.GetOverwrite(), name) {
			difference.Decision = berthv1.DecisionOverwrite
		}
	}
	return difference.GetDecision() == berthv1.DecisionKeep
}

// checkNames keeps a misspelt name from falling to "all", which says the opposite.
func (r *recovery) checkNames() (v Violations) {
	names := []string{allOthers}
	for _, d := range r.differences {
		if d.GetDecision() != "" {
			names = append(names, pathOf(d))
		}
	}
	check := func(field string, given, contrary []string) {
		for i, name := range given {
			if field := fmt.Sprintf("%s[%d]", field, i); !slices.Contains(names, name) {
				v.Add(field, "%q is not the project/name of a deployment that needs a decision%s", name, suggest.Hint(name, names))
			} else if slices.Contains(contrary, name) {
				v.Add(field, "%q is in keep too", name)
			}
		}
	}
	check("keep", r.request.GetKeep(), nil)
	check("overwrite", r.request.GetOverwrite(), r.request.GetKeep())
	return v
}

func pathOf(d *berthv1.Difference) string { return d.GetProject() + "/" + d.GetDeployment() }
