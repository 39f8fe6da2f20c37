package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// resolveTraffic gives a revision the earlier ones that share its requests. It
// then has all that it takes to make their pods again, after a stop or a deletion.
func (a *acceptance) resolveTraffic(ctx context.Context, tx *store.Store, revision *berthv1.Revision, v *Violations) error {
	for i, share := range revision.GetSpec().GetService().GetTraffic() {
		number := share.GetRevision()
		if number == 0 || slices.ContainsFunc(revision.GetTrafficRevisions(), func(r *berthv1.Revision) bool { return r.GetNumber() == number }) {
			continue
		}
		field := fmt.Sprintf("spec.service.traffic[%d].revision", i)
		earlier, err := tx.Revision(ctx, a.deployment.GetUid(), number)
		switch {
		case errors.Is(err, store.ErrNotFound):
			v.Add(field, "there is no revision %d; leave it out for the revision that this spec makes", number)
		case err != nil:
			return err
		case earlier.GetOutcome() != berthv1.PhaseReady:
			v.Add(field, "revision %d has never been ready", number)
		default:
			revision.TrafficRevisions = append(revision.TrafficRevisions, asEarlier(earlier))
		}
	}
	return nil
}

// asEarlier returns what it takes to make a revision's pods again, without what it holds of yet earlier ones.
func asEarlier(r *berthv1.Revision) *berthv1.Revision {
	earlier := &berthv1.Revision{
		Number: r.GetNumber(), PodsRevision: r.GetPodsRevision(), Spec: r.GetSpec(), Labels: r.GetLabels(),
		GpuType: r.GetGpuType(), Scheduler: r.GetScheduler(), Secrets: map[string]*berthv1.SecretVersion{},
	}
	for _, use := range secretUses(earlier) {
		earlier.Secrets[use.secret] = r.GetSecrets()[use.secret]
	}
	return earlier
}

// keptPods returns the revision whose pods a service on Knative can keep, or 0. Neither moving
// a canary from 10% to 50% nor going back to a guard's baseline must load a model again.
func (a *acceptance) keptPods(revision *berthv1.Revision) int32 {
	serving := cmp.Or(a.previous.LiveBaseline(), a.previous)
	if a.deployment.GetRuntime() != berthv1.RuntimeKnative || serving.GetOutcome() != berthv1.PhaseReady || a.adopts || !samePods(serving, revision) {
		return 0
	}
	return cmp.Or(serving.GetPodsRevision(), serving.GetNumber())
}

// samePods reports whether two revisions differ at most in how requests reach
// their pods, or in how many pods a stateful deployment has.
func samePods(a, b *berthv1.Revision) bool {
	pods := func(r *berthv1.Revision) *berthv1.Revision {
		spec := proto.CloneOf(r.GetSpec())
		spec.Route, spec.Rollout, spec.DisruptionBudget = nil, nil, nil
		if spec.GetService() != nil {
			spec.Service.Traffic = nil
		} else if spec.GetStateful() != nil {
			spec.Stateful.Replicas, spec.ProgressDeadline = nil, ""
		}
		return &berthv1.Revision{Spec: spec, GpuType: r.GetGpuType(), Scheduler: r.GetScheduler()}
	}
	return equivalent(pods(a), pods(b)) && maps.Equal(a.GetLabels(), b.GetLabels())
}

func checkTraffic(v *Violations, spec *berthv1.Spec) {
	shares := spec.GetService().GetTraffic()
	if len(shares) == 0 {
		return
	}
	var total int32
	for _, share := range shares {
		total += share.GetPercent()
	}
	if total != 100 {
		v.Add("spec.service.traffic", "the percentages add up to %d, not to 100", total)
	}
	if spec.GetRollout().GetStrategy() == berthv1.StrategyRecreate {
		v.Add("spec.service.traffic", "cannot be split with the rollout strategy recreate, which keeps no earlier revision")
	}
	unique(v, "spec.service.traffic", "tag", shares, (*berthv1.TrafficTarget).GetTag)
}
