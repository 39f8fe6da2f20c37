package platform

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// save stores as little as the change calls for: nothing for a repeat, no
// revision for another spelling, and no run for other labels.
func (a *acceptance) save(ctx context.Context, tx *store.Store, given *berthv1.Deployment) error {
	d, revision := a.deployment, a.revision
	newSpec := a.previous == nil || !equivalent(a.previous, revision)
	newRevision := newSpec || a.adopts || d.GetKept() || !maps.Equal(d.GetLabels(), given.GetLabels())
	event := &berthv1.Event{Type: berthv1.EventUpdated, Message: cmp.Or(a.handOver(given), expiryChange(d, given))}
	if event.GetMessage() == "" && !newRevision && proto.Equal(d.GetSpec(), given.GetSpec()) && proto.Equal(d.GetOverrides(), given.GetOverrides()) {
		return nil
	}

	fill(&event.Message, "the spec is spelt differently and means the same")
	d.Spec, d.Overrides, d.Labels, d.Kept = given.GetSpec(), given.GetOverrides(), given.GetLabels(), false
	d.ExpireAfter = given.GetExpireAfter()
	renew(d, a.now)
	if newRevision {
		d.Revision = revision.GetNumber()
		event.Message = strings.TrimSuffix(fmt.Sprintf("revision %d with image %s, %s", d.GetRevision(), revision.GetSpec().GetImage(), a.cause), ", ")
	}
	if a.previous == nil {
		d.CreateTime, event.Type = timestamppb.New(a.now), berthv1.EventCreated
	}
	switch {
	case d.HasRuns() && newSpec:
		last, policy := d.GetStatus(), revision.GetSpec().RunPolicy()
		if policy.GetTrigger() == berthv1.TriggerApply {
			a.run = runOf(revision)
		}
		d.Status = pending(&berthv1.DeploymentStatus{
			Namespace: last.GetNamespace(), ObservedGeneration: last.GetObservedGeneration(), Run: cmp.Or(a.run.GetId(), last.GetRun()),
			NextRunTime: firstRunTime(last, a.previous.GetSpec(), revision.GetSpec(), a.now),
		}, a.now)
	case d.HasRuns():
		revision.ImageDigests = a.previous.GetImageDigests() // Its runs stand for this one too.
	case newRevision:
		pending(d.GetStatus(), a.now).Rollout = revision.GetRollout()
	}

	if err := nextGeneration(ctx, tx, store.Deployment{Deployment: d}, event, a.now); err != nil || !newRevision {
		return err
	}
	return a.saveRevision(ctx, tx)
}

// handOver records a new manager, if given names one, and says so.
func (a *acceptance) handOver(given *berthv1.Deployment) string {
	d := a.deployment
	if given.GetManagedBy() != d.GetManagedBy() {
		a.bypassed = d.GetManagedBy()
	}
	switch {
	case given.ManagedBy == nil || given.GetManagedBy() == d.GetManagedBy():
		return ""
	case given.GetManagedBy() == "":
		d.ManagedBy = nil
		return "no longer managed by " + a.bypassed
	}
	d.ManagedBy = given.ManagedBy
	return "now managed by " + d.GetManagedBy()
}

// saveRevision stores the new revision, and all that it holds on to.
func (a *acceptance) saveRevision(ctx context.Context, tx *store.Store) error {
	d, revision := a.deployment, a.revision
	if a.previous == nil {
		if err := checkCount(ctx, tx, store.KeyOf(d), "deployments"); err != nil {
			return err
		}
	}
	if err := reserve(ctx, tx, d, revision); err != nil {
		return err
	}
	if err := tx.AddRevision(ctx, d.GetUid(), revision); err != nil {
		return err
	}
	if revision.GetSpec().GetRoute() != nil || a.previous.GetSpec().GetRoute() != nil {
		if err := tx.SetRoute(ctx, d, revision.GetSpec().GetRoute()); err != nil {
			return err
		}
	}
	if err := tx.DropOldSecretVersions(ctx, d.GetProject(), d.GetEnvironment()); err != nil || a.run == nil {
		return err
	}
	return tx.AddRun(ctx, d.GetUid(), a.run)
}

// runOf returns the run that applying a revision starts.
func runOf(revision *berthv1.Revision) *berthv1.Run {
	return &berthv1.Run{
		Id: fmt.Sprintf("apply-%d", revision.GetNumber()), Revision: revision.GetNumber(),
		Trigger: berthv1.TriggerApply, Secrets: revision.GetSecrets(),
		Author: revision.GetAuthor(), CreateTime: revision.GetCreateTime(),
		Status: &berthv1.RunStatus{Phase: berthv1.PhasePending},
	}
}
