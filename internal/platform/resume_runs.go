package platform

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// recoverRuns keeps a job from starting anything that it may have run since the backup. own and other may be nil.
func (r *recovery) recoverRuns(ctx context.Context, d store.Deployment, own, other *cluster.Presence) error {
	revision, err := r.tx.Revision(ctx, d.GetUid(), d.GetRevision())
	if err != nil {
		return err
	}
	if err := r.reserveIDs(ctx, d.Deployment, other); err != nil {
		return err
	}
	suspended := map[string]bool{}
	if own != nil {
		for _, object := range own.Runs {
			if suspended[object.ID] = !object.Released; object.Released {
				if err := r.recoverRun(ctx, d.Deployment, revision, object); err != nil {
					return err
				}
			}
		}
	}
	if !r.behind {
		return nil
	}
	open, err := r.tx.OpenRuns(ctx, d.GetUid(), r.now())
	if err != nil {
		return err
	}
	for _, run := range open {
		if run.ObjectUID == "" && !run.GetStatus().GetSettled() && !suspended[run.GetId()] {
			const message = "it had yet to start when the backup was made, and may have run and been removed since; it is not started again"
			if err := r.giveUp(ctx, d.Deployment, run, message); err != nil {
				return err
			}
		}
	}
	if err := r.giveUpMovable(ctx, d.Deployment); err != nil {
		return err
	}
	return r.skipMissed(ctx, d.Deployment, revision)
}

// recoverRun puts a run's object on record, so that it is followed to its end and its id is taken.
func (r *recovery) recoverRun(ctx context.Context, d *berthv1.Deployment, revision *berthv1.Revision, object cluster.RunObject) error {
	run, err := r.tx.Run(ctx, d.GetUid(), object.ID)
	if errors.Is(err, store.ErrNotFound) {
		run = foundRun(d, object)
		if err = r.recoverMove(ctx, d, run.Run); err == nil {
			err = r.tx.AddRun(ctx, d.GetUid(), run.Run)
		}
	}
	if err != nil || run.ObjectUID != "" || run.GetStatus().GetSettled() {
		return err
	}
	r.note(d, object.ID, berthv1.DifferenceRunFound, "it has started since the backup; it is put on record, and followed to its end")
	run.ObjectUID, run.Released = object.UID, true
	return errors.Join(r.tx.SaveRun(ctx, d.GetUid(), run), r.tx.Reserve(ctx, d.GetUid(), run.GetId(), store.Amount(cluster.DemandOf(d, revision))))
}

// reserveIDs keeps a scheduler's retry from repeating what another job of this name has run.
func (r *recovery) reserveIDs(ctx context.Context, d *berthv1.Deployment, other *cluster.Presence) error {
	if other == nil {
		return nil
	}
	for _, object := range other.Runs {
		_, err := r.tx.Run(ctx, d.GetUid(), object.ID)
		// The id of an apply's run is a revision's number, which this job has yet to use.
		if errors.Is(err, store.ErrNotFound) && object.Released && triggerOf(object.ID) != berthv1.TriggerApply {
			run := foundRun(d, object)
			if err = r.tx.AddRun(ctx, d.GetUid(), run.Run); err == nil {
				err = r.giveUp(ctx, d, run, "it was started by another job of this name, whose outcome is not known; it is not started again")
			}
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

func foundRun(d *berthv1.Deployment, object cluster.RunObject) *store.Run {
	return &store.Run{Run: &berthv1.Run{
		Id: object.ID, Revision: d.GetRevision(), Trigger: triggerOf(object.ID), Recovered: true,
		CreateTime: timestamppb.New(object.CreateTime), Status: &berthv1.RunStatus{Phase: berthv1.PhasePending},
	}}
}

// triggerOf reads an id, as only the runs that Berth starts may have these prefixes.
func triggerOf(runID string) string {
	if prefix, _, dashed := strings.Cut(runID, "-"); dashed && (prefix == berthv1.TriggerApply || prefix == berthv1.TriggerSchedule) {
		return prefix
	}
	return berthv1.TriggerManual
}

func (r *recovery) giveUp(ctx context.Context, d *berthv1.Deployment, run *store.Run, message string) error {
	r.note(d, run.GetId(), berthv1.DifferenceRunUncertain, message)
	now := r.now()
	run.Status = &berthv1.RunStatus{Phase: berthv1.PhaseFailed, Settled: true, Reason: berthv1.ReasonLost, Message: message, FinishTime: timestamppb.New(now)}
	run.RemoveTime = &now // That is work owed, so its job gets a pass even in an environment that was never paused.
	return r.tx.SaveRun(ctx, d.GetUid(), run)
}

// skipMissed moves a schedule on to its next time, where it would else make up for the last.
func (r *recovery) skipMissed(ctx context.Context, d *berthv1.Deployment, revision *berthv1.Revision) error {
	status, now := d.GetStatus(), r.now()
	due := status.GetNextRunTime()
	if due == nil || due.AsTime().After(now) {
		return nil
	}
	status.NextRunTime = firstRunTime(nil, nil, revision.GetSpec(), now)
	r.note(d, "", berthv1.DifferenceScheduleMissed, "its times from "+due.AsTime().Format(time.RFC3339)+" on may have had their runs, and get none now")
	return r.tx.SetStatus(ctx, d, status)
}
