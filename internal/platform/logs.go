package platform

import (
	"cmp"
	"context"
	"errors"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// StreamLogs sends a deployment's log lines, read from its cluster.
func (p *Platform) StreamLogs(ctx context.Context, request *berthv1.StreamLogsRequest, send func(*berthv1.LogLine) error) error {
	options, err := logOptions(request, p.now())
	if err != nil {
		return err
	}
	d, err := p.deployment(ctx, request)
	if err != nil {
		return err
	}
	if options.Run, err = p.runToRead(ctx, d, request); err != nil {
		return err
	}
	// A lost connection looks the same to a cluster as to the database, so the store's errors are kept apart.
	var storeErr error
	if request.GetFollow() {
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
	options := cluster.LogOptions{Pod: request.GetPod(), Container: request.GetContainer(), Previous: request.GetPrevious(), Tail: request.Tail}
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

// runToRead returns the id of the run whose logs are asked for, or "" for no run in particular.
func (p *Platform) runToRead(ctx context.Context, d *berthv1.Deployment, request *berthv1.StreamLogsRequest) (string, error) {
	switch {
	case request.GetRun() != "" && d.GetKind() != berthv1.KindJob:
		return "", Invalid("run", "only a job has runs, and %q is of kind %s", d.GetName(), d.GetKind())
	case request.GetRun() == "" && (d.GetKind() != berthv1.KindJob || request.GetPod() != ""):
		return "", nil
	}
	run, err := p.run(ctx, d, cmp.Or(request.GetRun(), d.GetStatus().GetRun()))
	if err != nil {
		return "", err
	}
	if run.Removed {
		return "", refuse(ErrConflict, "the pods of run %s have been removed, and its logs with them; spec.job.ttl says how long they stay", run.GetId())
	}
	return run.GetId(), nil
}

// isOver reports whether a deployment, or its run if one is named, will have no more pods.
func (p *Platform) isOver(ctx context.Context, d *berthv1.Deployment, runID string) (bool, error) {
	now, err := p.store.Deployment(ctx, store.KeyOf(d))
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && now.GetUid() != d.GetUid():
		return true, nil
	case err != nil || d.GetKind() != berthv1.KindJob:
		return false, err
	}
	run, err := p.store.Run(ctx, d.GetUid(), cmp.Or(runID, d.GetStatus().GetRun()))
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	return err == nil && run.GetStatus().GetSettled(), err
}
