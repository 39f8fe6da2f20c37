package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

func (p *pass) saveDigests(ctx context.Context, revision int32, digests map[string]string) error {
	return p.save(ctx, func(tx *store.Store) error { return tx.SetImageDigests(ctx, p.deployment.GetUid(), revision, digests) })
}

// recordDrift tells of each repair, and once of each difference that is held.
func (p *pass) recordDrift(ctx context.Context, step cluster.Step) error {
	var events []*berthv1.Event
	for _, message := range step.Repaired {
		events = append(events, p.event(berthv1.EventDriftRepaired, message))
	}
	for _, message := range step.Status.GetDrift() {
		if !slices.Contains(p.deployment.GetStatus().GetDrift(), message) {
			events = append(events, p.event(berthv1.EventDriftFound, message))
		}
	}
	for _, event := range events {
		if err := p.save(ctx, func(tx *store.Store) error { return tx.AddEvent(ctx, p.deployment.Deployment, event) }); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) event(eventType, message string) *berthv1.Event {
	return &berthv1.Event{Type: eventType, Message: message, Revision: p.deployment.GetRevision(), CreateTime: timestamppb.New(p.now)}
}

// record stores a status if it is news, with the event and outcome that follow from it.
func (p *pass) record(ctx context.Context, status *berthv1.DeploymentStatus) error {
	d, last := p.deployment.Deployment, p.deployment.GetStatus()
	if proto.Equal(status, last) {
		return nil
	}
	return p.save(ctx, func(tx *store.Store) error {
		if err := tx.SetStatus(ctx, d, status); err != nil {
			return err
		}
		if err := p.recordRollout(ctx, tx, status.GetRollout()); err != nil {
			return err
		}
		if status.GetSettled() && !d.GetStopped() && !d.GetKept() {
			if err := tx.SetOutcome(ctx, d.GetUid(), d.GetRevision(), outcome(status.GetPhase())); err != nil {
				return err
			}
		}
		if status.GetPhase() == last.GetPhase() && (status.GetReason() == last.GetReason() || status.GetRollout().Failed()) {
			return nil
		}
		event := p.event(status.GetPhase(), status.GetMessage())
		event.Reason = status.GetReason()
		return tx.AddEvent(ctx, d, event)
	})
}

// save writes what the pass has found. If the rows have moved on meanwhile, it
// asks for another pass.
func (p *pass) save(ctx context.Context, fn func(tx *store.Store) error) error {
	err := p.write(ctx, fn)
	if errors.Is(err, store.ErrNotFound) {
		err = cluster.ErrBusy
	}
	if err != nil {
		return databaseError{fmt.Errorf("store the pass: %w", err)}
	}
	return nil
}
