package platform

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// StreamLogs sends a deployment's log lines, read from its cluster.
func (p *Platform) StreamLogs(ctx context.Context, request *berthv1.StreamLogsRequest, send func(*berthv1.LogLine) error) error {
	options, err := logOptions(request, p.now())
	if err != nil {
		return err
	}
	d, run, err := p.runToRead(ctx, request)
	if err == nil && request.GetFollow() && run != nil && run.GetPlacement() != nil {
		d, run, err = p.untilAnchored(ctx, d, run)
	}
	if err != nil {
		return err
	}
	if options.Revision != 0 {
		// Pods have the number of the revision that they were made for.
		revision, err := p.store.Revision(ctx, d.GetUid(), options.Revision)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		options.Revision = cmp.Or(revision.GetPodsRevision(), options.Revision)
	}
	if run == nil {
		return p.readCluster(ctx, d, options, request.GetFollow(), send)
	}

	options.Run = run.GetId()
	if !run.Removed {
		found := false
		err := p.readCluster(ctx, d, options, request.GetFollow(), func(line *berthv1.LogLine) error {
			found = true
			return send(line)
		})
		// Pods also go before their time: at a deadline, or with their node.
		if found || err != nil && (!run.GetStatus().GetSettled() || !errors.Is(err, ErrCluster)) {
			return err
		}
	}
	return p.readKept(ctx, d, options, send)
}

// StreamRunLogs is StreamLogs for a run.
func (p *Platform) StreamRunLogs(ctx context.Context, r *berthv1.StreamRunLogsRequest, send func(*berthv1.LogLine) error) error {
	return p.StreamLogs(ctx, &berthv1.StreamLogsRequest{
		Project: r.GetProject(), Environment: r.GetEnvironment(), Name: r.GetName(), Run: r.GetId(),
		Follow: r.GetFollow(), Tail: r.Tail, Since: r.GetSince(), Container: r.GetContainer(), Pod: r.GetPod(),
	}, send)
}

// readKept sends what the worker has stored of a run's log.
func (p *Platform) readKept(ctx context.Context, d *berthv1.Deployment, options cluster.LogOptions, send func(*berthv1.LogLine) error) error {
	lines, err := p.store.RunLog(ctx, d.GetUid(), options.Run)
	lines = slices.DeleteFunc(lines, func(line *berthv1.LogLine) bool {
		return cmp.Or(options.Pod, line.GetPod()) != line.GetPod() || cmp.Or(options.Container, berthv1.MainContainer) != line.GetContainer()
	})
	left := map[string]int32{}
	for _, line := range lines {
		left[line.GetPod()]++
	}
	for _, line := range lines {
		recent := !line.GetTime().AsTime().Before(options.Since) && (options.Tail == nil || left[line.GetPod()] <= *options.Tail)
		if left[line.GetPod()]--; recent && err == nil {
			err = send(line)
		}
	}
	return err
}

func (p *Platform) readCluster(ctx context.Context, d *berthv1.Deployment, options cluster.LogOptions, follow bool, send func(*berthv1.LogLine) error) error {
	// A lost connection looks the same to a cluster as to the database, so the store's errors are kept apart.
	var storeErr error
	if follow {
		options.FollowUntil = func(ctx context.Context) (over bool, _ error) {
			over, storeErr = p.isOver(ctx, d, options.Run)
			return over, storeErr
		}
	}
	controller, err := p.controller(ctx, d)
	if err != nil {
		return err
	}

	err = controller.Logs(ctx, d, options, send)
	if none, ok := errors.AsType[*cluster.NoLogsError](err); ok {
		return Invalid(none.Option, "%s", none.Message)
	}
	if err == nil || ctx.Err() != nil || errors.Is(err, storeErr) {
		return cmp.Or(context.Cause(ctx), err)
	}
	return clusterError(d, err.Error())
}

func logOptions(request *berthv1.StreamLogsRequest, now time.Time) (cluster.LogOptions, error) {
	options := cluster.LogOptions{Pod: request.GetPod(), Container: request.GetContainer(), Previous: request.GetPrevious(), Revision: request.GetRevision(), Tail: request.Tail}
	if request.GetPrevious() && request.GetFollow() {
		return options, Invalid("previous", "cannot be set with follow, as that container has ended")
	}
	if since := request.GetSince(); since != "" {
		if ago, err := time.ParseDuration(since); err == nil && ago >= 0 {
			options.Since = now.Add(-ago)
		} else if options.Since, err = time.Parse(time.RFC3339, since); err != nil {
			return options, Invalid("since", "%q is neither a duration, such as 10m, nor a time, such as 2026-01-31T09:00:00Z", since)
		}
	}
	return options, nil
}

// isOver reports whether a deployment, or its run if one is named, will have no more pods.
func (p *Platform) isOver(ctx context.Context, d *berthv1.Deployment, runID string) (bool, error) {
	now, err := p.store.Deployment(ctx, store.KeyOf(d))
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && now.GetUid() != d.GetUid():
		return true, nil
	case err != nil || !d.HasRuns():
		return false, err
	}
	run, err := p.store.Run(ctx, d.GetUid(), cmp.Or(runID, d.GetStatus().GetRun()))
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	return err == nil && run.GetStatus().GetSettled(), err
}
