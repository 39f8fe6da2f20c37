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

// collect deletes the strays under a name, whose own deployment has that uid, if there is one.
// Objects that the database knows nothing of stay: it may be the wrong one.
func (l *loop) collect(ctx context.Context, current *view, namespace, name, uid string) error {
	others := slices.DeleteFunc(current.cache.Owners(namespace, name), func(owner string) bool { return owner == uid })
	if len(others) == 0 {
		return nil
	}
	buried, err := l.Store.Buried(ctx, others)
	if err != nil {
		return databaseError{fmt.Errorf("look for tombstones: %w", err)}
	}
	for _, uid := range buried {
		if err := current.controller.Collect(ctx, current.cache, namespace, name, uid); err != nil {
			return err
		}
	}
	return nil
}

// collectUnowned is collect for a name that no deployment has.
func (l *loop) collectUnowned(ctx context.Context, current *view, key store.Key) error {
	namespace, err := l.Store.Namespace(ctx, key.Project, key.Environment)
	if errors.Is(err, store.ErrNotFound) || !current.workable() {
		return nil
	} else if err != nil {
		return err
	}
	return l.collect(ctx, current, namespace, key.Name, "")
}

// collectRuns deletes the objects that were made for runs after those were over. None was ever released.
func (p *pass) collectRuns(ctx context.Context, revision *berthv1.Revision, snapshot *cluster.Snapshot) error {
	for _, id := range snapshot.Unreleased() {
		run, err := p.Store.Run(ctx, p.deployment.GetUid(), id)
		if errors.Is(err, store.ErrNotFound) || err == nil && !run.Removed {
			continue
		} else if err != nil {
			return databaseError{fmt.Errorf("read run %s: %w", id, err)}
		}
		execution, err := p.controller.Execution(ctx, p.deployment.Deployment, revision, run.Run, "", snapshot)
		if err == nil {
			err = execution.Remove(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
