package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// canvassPatience is all that a silent cluster costs a placement.
const canvassPatience = 5 * time.Second

// A canvass judges environments for a job's runs in two steps. What the clusters say
// is read first, under no lock. What the database says can then be read under one.
type canvass struct {
	*Platform
	key  store.Key
	seen map[string]*berthv1.PlacementCandidate
}

func (p *Platform) newCanvass(key store.Key) *canvass {
	return &canvass{Platform: p, key: key, seen: map[string]*berthv1.PlacementCandidate{}}
}

// visit asks, all at once, the clusters that it has not asked before.
func (s *canvass) visit(ctx context.Context, environments []string) error {
	var visits errgroup.Group
	for _, name := range environments {
		if s.seen[name] == nil {
			c := &berthv1.PlacementCandidate{Environment: name, Verdict: berthv1.CandidateUnknown}
			s.seen[name] = c
			visits.Go(func() error {
				if err := s.ask(ctx, c); !errors.Is(err, store.ErrNotFound) {
					return err
				}
				return nil // judge tells that it has gone.
			})
		}
	}
	return cmp.Or(visits.Wait(), context.Cause(ctx))
}

// ask fills in what a cluster says. Only the database's errors are returned.
func (s *canvass) ask(ctx context.Context, c *berthv1.PlacementCandidate) error {
	d, err := s.store.Deployment(ctx, in(s.key, c.GetEnvironment()))
	if err != nil || !d.HasRuns() {
		return err
	}
	revision, err := s.store.Revision(ctx, d.GetUid(), d.GetRevision())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, canvassPatience)
	defer cancel()
	controller, err := s.controller(ctx, d.Deployment)
	if err == nil {
		err = controller.Ping(ctx)
	}
	if err != nil {
		c.Verdict, c.Message = berthv1.CandidateUnreachable, err.Error()
		return nil
	}
	// A cluster that has answered may still be too large to read in time, or not let Berth read it.
	switch answer, err := s.estimate(ctx, d.Deployment, revision, nil); {
	case err != nil:
		c.Message = err.Error()
	case answer.Fit == nil:
		c.Message, c.Cost = strings.Join(answer.Warnings, "; "), answer.Cost
	default:
		c.Verdict, c.Message, c.Fit, c.Cost = answer.Fit.GetVerdict(), answer.Fit.GetMessage(), answer.Fit, answer.Cost
	}
	return nil
}

// judge returns what a run could expect of an environment that has been visited.
func (s *canvass) judge(ctx context.Context, tx *store.Store, environment string, run *berthv1.Run) (*prospect, error) {
	seen := s.seen[environment]
	c := &prospect{PlacementCandidate: &berthv1.PlacementCandidate{
		Environment: environment, Verdict: seen.GetVerdict(), Message: seen.GetMessage(), Fit: seen.GetFit(), Cost: seen.GetCost(),
	}}
	wait, err := s.turn(ctx, tx, c, run)
	if errors.Is(err, store.ErrNotFound) {
		err = refuse(ErrConflict, "job %q has been deleted there", s.key.Name)
	}
	_, refused := errors.AsType[refusal](err)
	switch _, invalid := errors.AsType[Violations](err); {
	case refused || invalid:
		c.Verdict, c.Message, c.refusal = berthv1.CandidateUnavailable, err.Error(), err
	case err != nil:
		return nil, err
	case wait != "" && c.atLeast(berthv1.CandidateLater):
		c.Verdict, c.Message = berthv1.CandidateLater, wait
	}
	return c, nil
}

// turn counts the runs that a new one would come after, and says why it would wait for them, or "".
func (s *canvass) turn(ctx context.Context, tx *store.Store, c *prospect, run *berthv1.Run) (wait string, _ error) {
	key := in(s.key, c.GetEnvironment())
	d, err := lockJob(ctx, tx, key)
	if err != nil {
		return "", err
	}
	if _, err := tx.Run(ctx, d.GetUid(), run.GetId()); !errors.Is(err, store.ErrNotFound) {
		return "", cmp.Or(err, refuse(ErrExists, "it has another run %q", run.GetId()))
	}
	revision, err := admit(ctx, tx, d, run)
	if err != nil {
		return "", err
	}
	if _, unmet, err := s.pin(ctx, tx, d, revision); err != nil || unmet != nil {
		return "", cmp.Or(err, unmet.Err())
	}
	b, err := budgetOf(ctx, tx, key)
	if err != nil {
		return "", err
	}
	runs, err := tx.OpenRuns(ctx, d.GetUid(), time.Time{})
	if err != nil {
		return "", err
	}
	demand := store.Amount(cluster.DemandOf(d, revision))
	for _, other := range runs {
		if c.open++; other.GetStatus().GetStartTime() == nil {
			c.ahead++
		}
		// It may have yet to reserve its share.
		if other.ObjectUID == "" && b.lacks(store.Amount{}, demand) == "" {
			b.used.Millicores += demand.Millicores
			b.used.Memory += demand.Memory
			b.used.Milligpus += demand.Milligpus
		}
	}
	if limit := revision.GetSpec().RunPolicy().GetMaxConcurrentRuns(); c.open >= int(limit) {
		return fmt.Sprintf("it would wait for its turn, as max_concurrent_runs is %d", limit), nil
	}
	if why := b.lacks(store.Amount{}, demand); why != "" {
		return "it would wait for room in the quota: it " + why, nil
	}
	return "", nil
}
