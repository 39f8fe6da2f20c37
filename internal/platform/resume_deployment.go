package platform

import (
	"context"
	"fmt"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// recover compares one deployment with what the cluster has under its name.
func (r *recovery) recover(ctx context.Context, d store.Deployment, present []*cluster.Presence) error {
	ctx = auditedAs(ctx, func(call *berthv1.AuditEntry) { call.Project, call.Name = d.GetProject(), d.GetName() })
	if d.GetStatus().GetPhase() == berthv1.PhaseDeleting {
		return r.spareVolumes(ctx, d)
	}
	var own, other *cluster.Presence
	var newest int32
	for _, p := range present {
		if newest = max(newest, p.Generation); p.UID == d.GetUid() {
			own = p
		} else {
			other = p
		}
	}
	if d.HasRuns() {
		if err := r.recoverRuns(ctx, d, own, other); err != nil {
			return err
		}
	}

	keeping := "keep leaves it alone until it is next applied"
	if d.HasRuns() {
		keeping = "keep stops it from starting runs"
	}
	switch {
	case d.GetKept() && newest <= d.GetGeneration():
	// Another job's runs are in nobody's way, and stay; they are not asked about twice.
	case own == nil && other != nil && (r.behind || !d.HasRuns()):
		keep := r.ask(d.Deployment, berthv1.DifferenceReplaced, "it was deleted and made anew; "+keeping+", overwrite goes back to the database's spec")
		return r.overtake(ctx, d, newest, keep, true)
	case own != nil && own.Generation > d.GetGeneration():
		keep := r.ask(d.Deployment, berthv1.DifferenceChanged, fmt.Sprintf("the cluster has generation %d and the database %d; %s, overwrite goes back to revision %d",
			own.Generation, d.GetGeneration(), keeping, d.GetRevision()))
		return r.overtake(ctx, d, newest, keep, false)
	case own == nil && r.behind && !d.HasRuns() && !d.GetStopped():
		if r.ask(d.Deployment, berthv1.DifferenceRemoved, "the cluster does not have it, so it may have been deleted or stopped; keep marks it stopped, overwrite starts it") {
			return r.stop(ctx, r.tx, d, &berthv1.Event{Type: berthv1.EventStopRequested, Message: "as the cluster did not have it after a restore"})
		}
		return r.overtake(ctx, d, newest, false, false)
	}
	return nil
}

// overtake gives a deployment a generation and a revision beyond all that its
// cluster has seen, since the numbers that were lost are in the names of objects.
// No revision's number is above its generation.
func (r *recovery) overtake(ctx context.Context, d store.Deployment, seen int32, keep, adopts bool) error {
	d.Generation = max(d.GetGeneration(), seen)
	why := "to overwrite what was newer after a restore"
	if keep {
		// A job's runs are still followed, which they would not be if it were kept.
		why, d.Kept, d.Stopped = "to keep what was newer after a restore", !d.HasRuns(), d.HasRuns()
	}
	return r.reissueAs(ctx, r.tx, d, d.GetGeneration()+1, why, func(revision *berthv1.Revision) { revision.Adopts = adopts && !d.HasRuns() })
}

// spareVolumes lets a deletion go on without them. They go by name, so they may be a later deployment's by now.
func (r *recovery) spareVolumes(ctx context.Context, d store.Deployment) error {
	if !r.behind || !d.DeleteVolumes {
		return nil
	}
	r.note(d.Deployment, "", berthv1.DifferenceVolumesSpared, "it was being deleted with its volumes; the deletion goes on, and leaves any that are there")
	d.DeleteVolumes = false
	return nextGeneration(ctx, r.tx, d, &berthv1.Event{Type: berthv1.EventDeleteRequested, Message: "without its volumes, after a restore"}, r.now())
}

func errKept(d *berthv1.Deployment) error {
	return refuse(ErrConflict, "deployment %q was kept after a restore, and its revisions are older than what runs; apply its current manifest", d.GetName())
}
