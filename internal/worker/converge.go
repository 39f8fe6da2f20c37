package worker

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/guard"
	"github.com/berth-ml/berth/internal/store"
)

// converge takes a service or stateful deployment a step towards its newest revision, and returns its status.
func (p *pass) converge(ctx context.Context, revision *berthv1.Revision, snapshot *cluster.Snapshot) (*berthv1.DeploymentStatus, error) {
	d := p.deployment.Deployment
	step, err := p.controller.Converge(ctx, p.environment, d, revision, snapshot, p.now)
	p.again(step.Again)
	if err := p.recordDrift(ctx, step); err != nil {
		return nil, err
	}
	// Before the status, so that whoever has waited for that can promote.
	if len(revision.GetImageDigests()) == 0 && len(step.Digests) > 0 {
		if err := p.saveDigests(ctx, d.GetRevision(), step.Digests); err != nil {
			return nil, err
		}
	}
	// A step that the cluster refuses must not leave the one before it in effect.
	if _, refused := errors.AsType[*cluster.Refusal](err); refused && revision.GetRollout().UnderWay() {
		step.Status, err = setback(d, err), nil
	}
	if err != nil || revision.GetRollout() == nil {
		return step.Status, err
	}
	return p.guardRollout(ctx, revision, step)
}

// guardRollout only decides. The cluster follows in the next pass, when the decision is on record.
func (p *pass) guardRollout(ctx context.Context, revision *berthv1.Revision, step cluster.Step) (*berthv1.DeploymentStatus, error) {
	d, before := p.deployment.Deployment, revision.GetRollout()
	var err error
	check := func(window time.Duration) []guard.Answer {
		var prometheus guard.Prometheus
		prometheus, err = p.Platform.Prometheus(ctx, d.GetEnvironment())
		return prometheus.Checker(ctx, d, revision, step.Pods)(window)
	}
	seen := guard.Observation{Status: step.Status, Restarts: step.Restarts, ReachableSince: p.environment.GetStatus().GetTransitionTime().AsTime()}
	after := guard.Next(revision, seen, check, p.now)
	if err != nil {
		return nil, databaseError{err}
	}
	if guard.IsNews(before, after) {
		p.queue.Add(store.KeyOf(d))
	}
	p.again(guard.Due(revision, after))
	return guard.Status(step.Status, d.GetStatus(), before, after, p.now), nil
}

// again asks for a pass at a time, unless that is zero.
func (p *pass) again(at time.Time) {
	if !at.IsZero() {
		p.queue.AddAfter(store.KeyOf(p.deployment), at.Sub(p.now))
	}
}

// recordRollout keeps a status's rollout with its revision, where it outlasts the status.
func (p *pass) recordRollout(ctx context.Context, tx *store.Store, rollout *berthv1.RolloutStatus) error {
	d, last := p.deployment.Deployment, p.deployment.GetStatus().GetRollout()
	if rollout == nil || proto.Equal(rollout, last) {
		return nil
	}
	revision, err := tx.Revision(ctx, d.GetUid(), d.GetRevision())
	if err != nil {
		return err
	}
	revision.Rollout = rollout
	if err := tx.SetRollout(ctx, d.GetUid(), revision); err != nil || !guard.IsNews(last, rollout) {
		return err
	}
	event := p.event(berthv1.EventRollout, guard.Record(rollout))
	event.Reason = rollout.GetReason()
	return tx.AddEvent(ctx, d, event)
}
