package worker

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// stampInterval is how much of its work a restore may undo without the worker's noticing.
const stampInterval = time.Second

// stamps tie a cluster's writes to the database. Before it writes, a loop takes a
// stamp from the database and puts it in the cluster, unless it has just done so.
// So a cluster with a later stamp than the database has been written to since a backup.
//
// Taking one needs the lease. That also stops a server that has hung, and lost
// its lease meanwhile, before its next write.
type stamps struct {
	// taking makes passes wait for a stamp that one of them is taking.
	taking sync.Mutex
	taken  time.Time

	mu sync.Mutex
	// seen is the latest that the cluster is known to have.
	seen time.Time
}

// see notes a stamp that the cluster has, which may be zero, and returns the latest.
func (s *stamps) see(stamp time.Time) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stamp.After(s.seen) {
		s.seen = stamp
	}
	return s.seen
}

func (s *stamps) latest() time.Time { return s.see(time.Time{}) }

// stamping returns a controller that keeps the cluster stamped.
func (l *loop) stamping(controller *cluster.Controller) *cluster.Controller {
	return controller.Checked(func(ctx context.Context, namespace string) error {
		l.stamps.taking.Lock()
		defer l.stamps.taking.Unlock()
		now := l.Clock.Now()
		if now.Sub(l.stamps.taken) < stampInterval {
			return nil
		}
		var stamp time.Time
		err := l.write(ctx, func(tx *store.Store) (err error) {
			stamp, err = tx.NextStamp(ctx, l.lease.Environment, l.stamps.latest())
			return err
		})
		if err != nil {
			return databaseError{fmt.Errorf("take a stamp: %w", err)}
		}
		if err := controller.Stamp(ctx, namespace, stamp); err != nil {
			return err
		}
		l.stamps.see(stamp)
		l.stamps.taken = now
		return nil
	})
}

// behind reports whether the cluster has a stamp that the database has not given.
func (l *loop) behind(ctx context.Context, stored store.Environment) (bool, error) {
	seen := l.stamps.latest()
	if !seen.After(stored.Stamp) {
		return false, nil
	}
	// It may have been given since the row was read.
	stored, err := l.Store.Environment(ctx, l.lease.Environment)
	return seen.After(stored.Stamp), err
}
