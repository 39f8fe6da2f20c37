package platform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
	"github.com/berth-ml/berth/internal/suggest"
)

// maxCandidates is the limit of placement.environments. Each is a cluster to read.
const maxCandidates = 32

// place starts a run in the best of the environments that hold its job.
func (p *Platform) place(ctx context.Context, key store.Key, run *berthv1.Run, asked *berthv1.Placement) (stored *berthv1.Run, err error) {
	// A repeat waits for no cluster, and holds whatever has become of the candidates.
	if stored, err = repeated(ctx, p.store, key, run); err != nil || stored != nil {
		return stored, err
	}
	if v := checkRun(run, nil); v != nil {
		return nil, v
	}
	names, err := p.candidates(ctx, key, asked)
	if err != nil {
		return nil, err
	}
	s := p.newCanvass(key)
	if err := s.visit(ctx, names); err != nil {
		return nil, err
	}

	err = p.store.Transact(ctx, func(tx *store.Store) error {
		// Under this lock an id is taken once, and each run of a burst counts those before it.
		if _, err := tx.LockProject(ctx, key.Project); err != nil {
			return missing(err, "project", key.Project)
		}
		if stored, err = repeated(ctx, tx, key, run); err != nil || stored != nil {
			return err
		}
		ranked := make([]*prospect, len(names))
		for i, name := range names {
			if ranked[i], err = s.judge(ctx, tx, name, run); err != nil {
				return err
			}
		}
		run.Placement = &berthv1.Placement{Environments: asked.GetEnvironments(), LabelSelector: asked.GetLabelSelector(), Prefer: asked.GetPrefer()}
		if rank(ranked, asked.GetPrefer()); ranked[0].refusal != nil {
			return noTaker(ranked)
		}
		d, err := lockJob(ctx, tx, in(key, ranked[0].GetEnvironment()))
		if err != nil {
			return err
		}
		stored = run
		recordChoice(run.GetPlacement(), ranked)
		return p.startByHand(auditedIn(ctx, d), tx, d, run)
	})
	return stored, err
}

// candidates returns the names of the environments that a run may go to.
func (p *Platform) candidates(ctx context.Context, key store.Key, asked *berthv1.Placement) ([]string, error) {
	selector, err := labels.Parse(asked.GetLabelSelector())
	if err != nil {
		return nil, Invalid("placement.label_selector", "%v", err)
	}
	all, err := p.holders(ctx, key, berthv1.RoleDeployer)
	if err != nil {
		return nil, err
	}
	var held []string
	for _, d := range all {
		if d.HasRuns() {
			held = append(held, d.GetEnvironment())
		}
	}
	if held == nil {
		return nil, errNoRuns(all[0])
	}

	var v Violations
	for i, name := range asked.GetEnvironments() {
		if !slices.Contains(held, name) {
			v.Add(fmt.Sprintf("placement.environments[%d]", i), "%q is not an environment that holds job %q and in which %s is a deployer%s", name, key.Name, Caller(ctx), suggest.Hint(name, held))
		}
	}
	if v != nil {
		return nil, v
	}
	if len(asked.GetEnvironments()) > 0 {
		held = asked.GetEnvironments()
	}
	var names []string
	for _, name := range held {
		environment, err := p.store.Environment(ctx, name)
		if err != nil {
			return nil, missing(err, "environment", name)
		}
		if selector.Matches(labels.Set(environment.GetLabels())) {
			names = append(names, name)
		}
	}
	switch {
	case names == nil:
		return nil, Invalid("placement.label_selector", "%q matches none of the environments %s", asked.GetLabelSelector(), strings.Join(held, ", "))
	case len(names) > maxCandidates:
		return nil, Invalid("placement", "leaves %d environments, and the limit is %d; narrow it by environments or label_selector", len(names), maxCandidates)
	}
	return names, nil
}

// noTaker words the refusals of all candidates. One that they share keeps its type, and so its field.
func noTaker(ranked []*prospect) error {
	if !slices.ContainsFunc(ranked, func(c *prospect) bool { return c.GetMessage() != ranked[0].GetMessage() }) {
		return ranked[0].refusal
	}
	lines := make([]string, len(ranked))
	for i, c := range ranked {
		lines[i] = c.GetEnvironment() + ": " + c.GetMessage()
	}
	return refuse(ErrConflict, "no environment takes the run\n%s", strings.Join(lines, "\n"))
}

// recordChoice notes the candidates, and why the first is taken.
func recordChoice(placement *berthv1.Placement, ranked []*prospect) {
	placement.Candidates = make([]*berthv1.PlacementCandidate, len(ranked))
	for i, c := range ranked {
		placement.Candidates[i] = c.PlacementCandidate
	}
	placement.Message = ranked[0].outlook() + ", and " + cmp.Or(advantage(ranked, placement.GetPrefer()), "no other candidate is better")
}
