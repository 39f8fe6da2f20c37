package platform

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/guard"
	"github.com/berth-ml/berth/internal/store"
	"github.com/berth-ml/berth/internal/suggest"
)

const guardField = "spec.rollout.guard"

// resolveGuard fills in a guard, which may be nil. The protos' comments repeat the defaults.
func resolveGuard(g *berthv1.Guard, service bool, prometheus *berthv1.Prometheus) {
	if g == nil {
		return
	}
	if service && len(g.GetSteps()) == 0 {
		g.Steps = []int32{10, 50}
	}
	if service && !slices.Contains(g.GetSteps(), 100) {
		g.Steps = append(g.Steps, 100)
	}
	fill(&g.StepDuration, "5m")
	fill(&g.GateDeadline, "10m")
	fill(&g.Period, "15s")
	fill(&g.Approval, berthv1.ApprovalNone)
	fill(&g.MaxRestarts, new(int32(0)))
	for _, gate := range g.GetGates() {
		fill(&gate.Query, prometheus.GetQueries()[gate.GetName()])
		fill(&gate.FailureThreshold, new(int32(2)))
	}
}

// checkGuard returns what is wrong with the guard of a resolved spec.
func checkGuard(spec *berthv1.Spec, d *berthv1.Deployment, environment *berthv1.Environment) (v Violations) {
	g := spec.GetRollout().GetGuard()
	switch {
	case g == nil || d.HasRuns():
		return nil
	case spec.GetRollout().GetStrategy() == berthv1.StrategyRecreate:
		v.Add(guardField, "cannot go with the strategy recreate, which keeps no earlier revision")
	case d.GetRuntime() == berthv1.RuntimeKubernetes:
		v.Add(guardField, "needs Knative to split the requests, and this service has the runtime kubernetes in environment %q", environment.GetName())
	case len(spec.GetService().GetTraffic()) > 0:
		v.Add(guardField, "cannot go with service.traffic, as it splits the requests itself")
	case spec.GetStateful() != nil && len(g.GetSteps()) > 0:
		v.Add(guardField+".steps", "are for a service; a stateful deployment has a step for each replica")
	}
	for i := 1; i < len(g.GetSteps()); i++ {
		if g.GetSteps()[i] <= g.GetSteps()[i-1] {
			v.Add(fmt.Sprintf("%s.steps[%d]", guardField, i), "%d is not above the %d before it", g.GetSteps()[i], g.GetSteps()[i-1])
		}
	}
	unique(&v, guardField+".gates", "name", g.GetGates(), (*berthv1.Gate).GetName)
	if len(g.GetGates()) > 0 && environment.GetPrometheus() == nil {
		v.Add(guardField+".gates", "need a prometheus, which environment %q does not have; ask its admin, or guard by readiness and restarts alone", environment.GetName())
		return v
	}
	for i, gate := range g.GetGates() {
		checkGate(&v, fmt.Sprintf("%s.gates[%d]", guardField, i), gate, environment)
	}
	return v
}

func checkGate(v *Violations, field string, gate *berthv1.Gate, environment *berthv1.Environment) {
	named := environment.GetPrometheus().GetQueries()
	switch names := slices.Sorted(maps.Keys(named)); {
	case gate.GetQuery() == "":
		v.Add(field+".name", "%q is not among the queries of environment %q, %q%s; name one of those, or give a query", gate.GetName(), environment.GetName(), names, suggest.Hint(gate.GetName(), names))
	case environment.GetPrometheus().GetNamedQueriesOnly() && gate.GetQuery() != named[gate.GetName()]:
		v.Add(field+".query", "environment %q allows only its own queries, %q; name one, and leave query out", environment.GetName(), names)
	default:
		checkQuery(v, field+".query", gate.GetQuery())
	}
}

func checkQuery(v *Violations, field, query string) {
	if name := guard.UnknownPlaceholder(query); name != "" {
		v.Add(field, "%.70s is not one of %s%s", name, strings.Join(guard.Placeholders, ", "), suggest.Hint(name, guard.Placeholders))
	}
}

// resolveBaseline gives a revision the one that its guard protects, if it has a guard and replaces pods that serve.
func (p *Platform) resolveBaseline(ctx context.Context, tx *store.Store, a *acceptance, revision *berthv1.Revision, v *Violations) error {
	d, spec := a.deployment, revision.GetSpec()
	serving := d.GetStatus().GetServingRevision()
	switch {
	case spec.GetRollout().GetGuard() == nil, a.unguarded, a.adopts, d.GetStopped(), d.GetKept(), serving == 0,
		spec.GetStateful() != nil && spec.GetStateful().GetReplicas() == 0:
		return nil
	}
	baseline := a.previous.LiveBaseline()
	if baseline == nil {
		var err error
		// A status may lag a revision that has just passed its last step.
		if a.previous.GetRollout() != nil {
			serving = a.previous.GetNumber()
		}
		if baseline, err = tx.Revision(ctx, d.GetUid(), serving); err != nil {
			return ignore(err, store.ErrNotFound)
		}
	}
	switch {
	case samePods(baseline, revision):
		return nil
	case len(baseline.GetSpec().GetService().GetTraffic()) > 0:
		v.Add(guardField, "needs one revision to go back to, and revision %d splits the requests; remove service.traffic first, and change nothing else with that", baseline.GetNumber())
	case spec.GetStateful() != nil && !slices.EqualFunc(newVolumes(baseline), newVolumes(revision), sameVolume):
		v.Add(guardField, "could not undo the change to spec.volumes; apply that without the guard")
	}

	revision.Baseline = asEarlier(baseline)
	revision.Baseline.Ingress, revision.Baseline.Outcome = baseline.GetIngress(), berthv1.PhaseReady
	revision.Rollout = guard.Start(revision)
	versions, unmet, err := p.pin(ctx, tx, d, revision.GetBaseline())
	for _, violation := range unmet {
		v.Add(guardField, "could not go back to revision %d: %s", baseline.GetNumber(), violation.GetDescription())
	}
	revision.Baseline.Secrets = versions
	return err
}

func newVolumes(r *berthv1.Revision) []*berthv1.Volume {
	return slices.DeleteFunc(respelt(r.GetSpec()).GetVolumes(), func(v *berthv1.Volume) bool { return !v.IsNew() })
}

func sameVolume(a, b *berthv1.Volume) bool {
	claim := func(v *berthv1.Volume) *berthv1.Volume {
		return &berthv1.Volume{Name: v.GetName(), Size: v.GetSize(), StorageClass: v.GetStorageClass(), AccessMode: v.GetAccessMode()}
	}
	return proto.Equal(claim(a), claim(b))
}

// carryRollout readies a revision that is reissued with the same spec. A rollout
// that has failed stays so, and one that is under way starts over with the new pods.
func carryRollout(revision *berthv1.Revision) {
	switch last := revision.GetRollout(); {
	case last.Failed():
		last.Phase = berthv1.RolloutRollingBack
	case last.UnderWay():
		if revision.Rollout = guard.Start(revision); last.GetPhase() == berthv1.RolloutPaused {
			revision.Rollout.Phase = berthv1.RolloutPaused
		}
	default:
		revision.Baseline, revision.Rollout = nil, nil
	}
}
