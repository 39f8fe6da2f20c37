package worker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"k8s.io/client-go/util/workqueue"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

const (
	passesAtOnce = 8
	passTimeout  = 30 * time.Second

	firstRetry, lastRetry = 20 * time.Millisecond, 30 * time.Second
)

// A loop works on one environment.
type loop struct {
	Config
	lease store.Lease
	queue workqueue.TypedRateLimitingInterface[store.Key]
	// view is nil until the cluster has been tried.
	view atomic.Pointer[view]
	// unverified has the keys whose next pass must not rely on the watches.
	unverified sync.Map
	stamps     stamps
	meter      *meter
	// reviewed has, by key, when a job's placed runs were last considered for a move.
	reviewed sync.Map

	metrics metrics
	journal journal
}

func newLoop(config Config, lease store.Lease, metrics metrics) *loop {
	config.Log = config.Log.With(zap.String("environment", lease.Environment))
	l := &loop{
		Config:  config,
		lease:   lease,
		metrics: metrics,
		journal: journal{passes: map[string]time.Time{}, failing: map[string]Failure{}},
		queue: workqueue.NewTypedRateLimitingQueueWithConfig(
			workqueue.NewTypedItemExponentialFailureRateLimiter[store.Key](firstRetry, lastRetry),
			workqueue.TypedRateLimitingQueueConfig[store.Key]{Clock: config.Clock},
		),
	}
	l.meter = newMeter(l)
	return l
}

func (l *loop) run(ctx context.Context) {
	l.Log.Info("working on the environment")
	var group sync.WaitGroup
	group.Go(func() { (&monitor{loop: l}).run(ctx) })
	group.Go(func() { l.meter.run(ctx) })
	for range passesAtOnce {
		group.Go(func() {
			for l.next(ctx) {
			}
		})
	}
	l.feedQueue(ctx)
	l.queue.ShutDown()
	group.Wait()
}

// feedQueue queues what the database says is owed. The watches add the rest.
func (l *loop) feedQueue(ctx context.Context) {
	changes := l.Feed.Subscribe(func(change store.Change) bool {
		return change.Accepted && change.Environment == l.lease.Environment || change.Project != "" && change.Environment == ""
	})
	defer changes.Close()
	ticker := l.Clock.NewTicker(pollInterval)
	defer ticker.Stop()
	for p := (poller{loop: l}); ; {
		select {
		case <-changes.Ready():
			// What the feed has missed is unsettled, and so the poll finds it.
			keys, missed := changes.Take()
			if missed {
				l.queueTenants(ctx) // But for these, which have no status.
			}
			for _, key := range keys {
				key.Environment = l.lease.Environment
				l.queue.Add(key)
			}
		case <-ticker.C():
			l.metrics.depth.WithLabelValues(l.lease.Environment).Set(float64(l.queue.Len()))
			p.poll(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// next makes one pass, and reports whether the queue is still open.
func (l *loop) next(ctx context.Context) bool {
	key, closed := l.queue.Get()
	if closed {
		return false
	}
	defer l.queue.Done(key)

	// A retry may be due to a watch that lags.
	_, read := l.unverified.LoadAndDelete(key)
	bounded, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	began := l.Clock.Now()
	end := l.journal.begin(key, began)
	err := l.reconcile(bounded, key, read || l.queue.NumRequeues(key) > 0)
	end(err)
	if ctx.Err() != nil {
		return true
	}
	l.metrics.passes.WithLabelValues(key.Environment, resultOf(err)).Inc()
	l.metrics.duration.WithLabelValues(key.Environment).Observe(l.Clock.Since(began).Seconds())
	if err == nil {
		l.queue.Forget(key)
		return true
	}
	if resultOf(err) == resultError {
		l.Log.Warn("a pass failed", zap.String("project", key.Project), zap.String("deployment", key.Name), zap.Error(err))
	}
	l.queue.AddRateLimited(key)
	return true
}

func resultOf(err error) string {
	switch _, refused := errors.AsType[*cluster.Refusal](err); {
	case err == nil:
		return resultOK
	case refused:
		return resultRefused
	case errors.Is(err, cluster.ErrBusy):
		return resultBusy
	}
	return resultError
}

// write runs fn in a transaction that commits only while the lease is held.
func (l *loop) write(ctx context.Context, fn func(tx *store.Store) error) error {
	return l.Store.TransactUnder(ctx, l.lease, fn)
}
