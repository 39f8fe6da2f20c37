package platform

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// pending clears what a status says of the newest revision, and keeps what it says of the one that serves.
func pending(status *berthv1.DeploymentStatus, now time.Time) *berthv1.DeploymentStatus {
	status.Phase = berthv1.PhasePending
	status.SetCause("", "")
	status.SetCondition(berthv1.ConditionApplied, false, now)
	return status
}

// nextGeneration stores a change that the worker has to act on, with its event.
func nextGeneration(ctx context.Context, tx *store.Store, d store.Deployment, event *berthv1.Event, now time.Time) error {
	d.Generation++
	d.Trace = traceparent(ctx)
	d.UpdateTime, d.Status.Settled = timestamppb.New(now), false
	if d.GetStopped() && d.Status.GetPhase() != berthv1.PhaseDeleting {
		d.Status.Phase, d.Status.NextRunTime = berthv1.PhaseStopped, nil
	}
	if err := tx.SaveDeployment(ctx, d); err != nil {
		return err
	}
	event.Revision, event.Author, event.CreateTime = d.GetRevision(), Caller(ctx), d.GetUpdateTime()
	return record(ctx, tx, d.Deployment, event)
}

// record puts what a call has done to a deployment on its timeline and in the audit trail.
func record(ctx context.Context, tx *store.Store, d *berthv1.Deployment, event *berthv1.Event) error {
	if err := tx.AddEvent(ctx, d, event); err != nil {
		return err
	}
	return auditAt(ctx, tx, event.GetCreateTime(), strings.TrimSuffix(fmt.Sprintf("%s %s: %s", d.GetName(), event.GetType(), event.GetMessage()), ": "))
}
