package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// A turn is what a run's place among its job's runs allows it.
type turn struct {
	// supersededBy is the id of the run that a newer spec has asked for, if this one came of an older.
	supersededBy string
	// queued says why it may not start yet, if it may not.
	queued string
}

// advanceRuns takes each open run of a job a step further, and returns the job's status.
func (p *pass) advanceRuns(ctx context.Context, revision *berthv1.Revision, snapshot *cluster.Snapshot) (*berthv1.DeploymentStatus, error) {
	d, job := p.deployment.Deployment, revision.GetSpec().RunPolicy()
	if due := d.GetStatus().GetNextRunTime(); due != nil && !due.AsTime().After(p.now) {
		// That writes the status, so the rest is for a pass that has read it.
		p.queue.Add(store.KeyOf(d))
		return nil, p.save(ctx, func(tx *store.Store) error { return p.Platform.RunOnSchedule(ctx, tx, store.KeyOf(d)) })
	}
	if err := p.collectRuns(ctx, revision, snapshot); err != nil {
		return nil, err
	}
	runs, err := p.Store.OpenRuns(ctx, d.GetUid(), p.now)
	if err != nil {
		return nil, databaseError{fmt.Errorf("read the open runs: %w", err)}
	}
	for i, run := range runs {
		if run.GetRevision() > d.GetRevision() {
			continue // Accepted during this pass, and so queued for the next.
		}
		if err := p.advanceRun(ctx, run, revision, turnOf(runs, i, job.GetMaxConcurrentRuns(), d.GetStopped()), snapshot); err != nil {
			return nil, err
		}
	}
	err = p.controller.LetGo(ctx, snapshot, func(id string) bool {
		return slices.ContainsFunc(runs, func(run *store.Run) bool { return run.GetId() == id && run.MovingTo != "" })
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(runs, func(run *store.Run) bool { return !run.GetStatus().GetSettled() }) {
		if err := p.controller.Tidy(ctx, d, revision, snapshot); err != nil {
			return nil, err
		}
	}
	newest, err := p.Store.NewestRun(ctx, d.GetUid())
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, databaseError{fmt.Errorf("read the newest run: %w", err)}
	}
	return jobStatus(d, job, newest, p.now), nil
}

// turnOf takes the runs oldest first, which is the order in which they get their turns.
func turnOf(runs []*store.Run, i int, limit int32, stopped bool) (t turn) {
	byApply := func(run *store.Run) bool { return run.GetTrigger() == berthv1.TriggerApply }
	if j := slices.IndexFunc(runs[i+1:], byApply); j >= 0 && byApply(runs[i]) {
		t.supersededBy = runs[i+1+j].GetId()
	}
	var underWay int32
	for _, run := range runs {
		if run.ObjectUID != "" && !run.GetStatus().GetSettled() {
			underWay++
		}
	}
	switch {
	case runs[i].ObjectUID != "":
	case stopped:
		t.queued = "waiting for the job to be started"
	case underWay >= limit:
		t.queued = fmt.Sprintf("waiting for its turn, as max_concurrent_runs is %d", limit)
	}
	return t
}
