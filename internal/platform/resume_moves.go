package platform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// A move from a cluster that is down leaves no trace there. So after a restore,
// only the stamp of the cluster that a run went to tells that it may have run.

// AwaitedResume says why a run must neither start nor move, or "": one of its
// other candidates has had writes since it came here that the database does not know of.
func (p *Platform) AwaitedResume(ctx context.Context, from string, run *store.Run) (wait string, _ error) {
	arrival := Arrival(run.Run)
	if run.GetPlacement() == nil || p.clock.Since(arrival) < MovePatience {
		return "", nil
	}
	names := slices.DeleteFunc(run.GetPlacement().CandidateNames(), func(name string) bool { return name == from || hasLeft(run.Run, name) })
	ahead := make([]bool, len(names))
	var visits errgroup.Group
	for i, name := range names {
		visits.Go(func() (err error) {
			if ahead[i], err = p.aheadSince(ctx, name, arrival); errors.Is(err, store.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	if err := visits.Wait(); err != nil || !slices.Contains(ahead, true) {
		return "", err
	}
	return fmt.Sprintf("Berth's database was restored, and the run may have moved to environment %q since the backup; an admin has to run `berth environment resume %[1]s`",
		names[slices.Index(ahead, true)]), nil
}

// aheadSince asks the cluster, as its worker may have yet to notice. If that is silent, it goes by what the worker has noticed.
func (p *Platform) aheadSince(ctx context.Context, name string, since time.Time) (bool, error) {
	patient, cancel := context.WithTimeout(ctx, canvassPatience)
	defer cancel()
	var stamp time.Time
	controller, silence := p.controller(patient, &berthv1.Deployment{Environment: name})
	if silence == nil {
		stamp, silence = controller.LastStamp(patient, name)
	}
	// Only now, so that it has every stamp that was given meanwhile.
	environment, err := p.store.Environment(ctx, name)
	if silence != nil {
		return environment.GetStatus().GetPaused(), err
	}
	return err == nil && stamp.After(environment.Stamp) && stamp.After(since), err
}

// recoverMove ends a placed run where the backup has it, if it is the one that was found in this job's cluster.
func (r *recovery) recoverMove(ctx context.Context, d *berthv1.Deployment, found *berthv1.Run) error {
	all, err := r.tx.RunsByID(ctx, store.KeyOf(d), found.GetId())
	i := slices.IndexFunc(all, func(run *store.Run) bool {
		return !run.Moved && slices.Contains(run.GetPlacement().CandidateNames(), d.GetEnvironment())
	})
	if err != nil || i < 0 {
		return err
	}
	run := all[i]
	source, err := r.tx.Deployment(ctx, in(store.KeyOf(d), run.GetEnvironment()))
	if err != nil {
		return err
	}
	move := &berthv1.PlacementMove{Source: run.GetEnvironment(), Target: d.GetEnvironment(), Time: timestamppb.New(r.now())}
	if err := leave(ctx, r.tx, source.Deployment, run, move); err != nil {
		return err
	}
	found.Author, found.Args, found.Env, found.Placement = run.GetAuthor(), run.GetArgs(), run.GetEnv(), proto.CloneOf(run.GetPlacement())
	found.Placement.Message = "it was found in " + d.GetEnvironment() + " after a restore"
	return nil
}

// giveUpMovable ends the runs that wait in other environments, and may have come here, run and been removed since the backup.
func (r *recovery) giveUpMovable(ctx context.Context, d *berthv1.Deployment) error {
	others, err := namesakes(ctx, r.tx, anywhere(store.KeyOf(d)), store.Everywhere)
	if err != nil {
		return err
	}
	for _, other := range slices.DeleteFunc(others, func(other *berthv1.Deployment) bool { return other.GetUid() == d.GetUid() }) {
		runs, err := r.tx.OpenRuns(ctx, other.GetUid(), time.Time{})
		if err != nil {
			return err
		}
		for _, run := range runs {
			movable := slices.Contains(run.GetPlacement().CandidateNames(), d.GetEnvironment()) && !hasLeft(run.Run, d.GetEnvironment())
			if !movable || run.ObjectUID != "" || !r.stamp.After(Arrival(run.Run)) {
				continue
			}
			message := fmt.Sprintf("it was waiting in environment %q when the backup was made, and may have moved to %q and run since; it is not started again", other.GetEnvironment(), d.GetEnvironment())
			if err := r.giveUp(ctx, other, run, message); err != nil {
				return err
			}
		}
	}
	return nil
}
