package worker

import (
	"context"
	"errors"
	"regexp"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

const (
	pingInterval, pingTimeout           = 3 * time.Second, 10 * time.Second
	discoveryInterval, discoveryTimeout = 30 * time.Second, 30 * time.Second
)

// A view is what a pass knows of its cluster. It is replaced, never changed.
type view struct {
	environment *berthv1.Environment
	controller  *cluster.Controller
	// cache is nil while the cluster is unreachable.
	cache *cluster.Cache
	// reached is from just before the cluster was last tried.
	reached time.Time
}

func (v *view) paused() bool { return v != nil && v.environment.GetStatus().GetPaused() }

// workable reports whether the cluster can, and may, be changed.
func (v *view) workable() bool { return v.cache != nil && !v.paused() }

// A monitor keeps a loop's view, and the environment's status, up to date.
type monitor struct {
	*loop
	controller *cluster.Controller
	discovered time.Time

	cache       *cluster.Cache
	stopWatches context.CancelFunc
	// announced is set once every deployment has been queued for this cache, or for the lack of one.
	announced bool
}

func (m *monitor) run(ctx context.Context) {
	ticker := m.Clock.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		if err := m.runOnce(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrNotFound) {
			m.Log.Warn("could not record the cluster's state", zap.Error(err))
		}
		select {
		case <-ticker.C():
		case <-ctx.Done():
			return
		}
	}
}

// runOnce returns ErrNotFound if the environment has changed, which is the end of this loop anyway.
func (m *monitor) runOnce(ctx context.Context) error {
	stored, err := m.Store.Environment(ctx, m.lease.Environment)
	if err != nil {
		return err
	}
	environment, last := proto.CloneOf(stored.Environment), stored.GetStatus()
	status, began := environment.GetStatus(), m.Clock.Now()
	status.Reachable, status.Message = true, ""
	if err := m.reach(ctx, stored, environment); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		status.Reachable, status.Message = false, err.Error()
		m.dropCache()
	} else if status.Paused, err = m.behind(ctx, stored); err != nil {
		return err
	}
	if status.GetPaused() != m.view.Load().paused() {
		m.announced = false
		m.Log.Warn("compared the database with the cluster; after a restore, run `berth environment resume`", zap.Bool("paused", status.GetPaused()))
	}
	if status.GetReachable() != last.GetReachable() || last.GetTransitionTime() == nil {
		status.TransitionTime = timestamppb.New(m.Clock.Now())
		m.Log.Info("tried the cluster", zap.Bool("reachable", status.GetReachable()), zap.String("cause", status.GetMessage()))
	} else if !status.GetReachable() {
		// A network error has a new port number each time, and is in every deployment's status.
		status.Message = keepWording(last.GetMessage(), status.GetMessage())
	}

	if !proto.Equal(status, last) {
		if err := m.write(ctx, func(tx *store.Store) error { return tx.SetEnvironmentStatus(ctx, environment) }); err != nil {
			return err
		}
	}
	m.view.Store(&view{environment, m.controller, m.cache, began})
	if m.cache != nil {
		m.meter.wake()
	}
	return m.announce(ctx)
}

// reach checks the cluster, notes its capabilities in the environment, and has the watches running.
func (m *monitor) reach(ctx context.Context, stored store.Environment, environment *berthv1.Environment) error {
	if m.controller == nil {
		controller, err := m.Platform.Connect(ctx, stored, m.metrics.countRequests(m.lease.Environment))
		if err != nil {
			return err
		}
		m.controller = m.stamping(controller)
	}
	ping, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	if err := m.controller.Ping(ping); err != nil || m.cache != nil && m.Clock.Since(m.discovered) < discoveryInterval {
		return err
	}

	discovery, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	found, err := m.controller.Discover(discovery)
	if err != nil {
		return err
	}
	stamp, err := m.controller.LastStamp(discovery, m.lease.Environment)
	if err != nil {
		return err
	}
	m.stamps.see(stamp)
	if m.cache != nil && !m.cache.Covers(found) {
		m.dropCache() // There are other things to watch now.
	}
	environment.Status.Capabilities, m.discovered = found, m.Clock.Now()
	if m.cache != nil {
		return nil
	}
	return m.watch(ctx, environment)
}

// watch starts afresh after an outage. The old watches would recover by
// themselves, but give stale answers until they had.
func (m *monitor) watch(ctx context.Context, environment *berthv1.Environment) error {
	ctx, stop := context.WithCancel(ctx)
	cache, err := m.controller.Watch(ctx, environment, func(project, name string) {
		m.queue.Add(store.Key{Project: project, Environment: m.lease.Environment, Name: name})
	})
	if err == nil {
		err = cache.FollowStays(ctx, m.Clock.Now, m.meter.see)
	}
	if err != nil {
		stop()
		return err
	}
	m.cache, m.stopWatches, m.announced = cache, stop, false
	return nil
}

func (m *monitor) dropCache() {
	if m.cache != nil {
		m.stopWatches()
		m.cache, m.announced = nil, false
	}
}

// announce queues every deployment, also those whose objects went while nobody watched.
func (m *monitor) announce(ctx context.Context) error {
	if m.announced {
		return nil
	}
	keys, err := m.Store.Keys(ctx, m.lease.Environment)
	for _, key := range keys {
		m.queue.Add(key)
	}
	m.queueTenants(ctx)
	m.announced = err == nil
	return err
}

// keepWording returns the old message if the new one differs only in its numbers.
func keepWording(old, fresh string) string {
	if digits.ReplaceAllString(old, "") == digits.ReplaceAllString(fresh, "") {
		return old
	}
	return fresh
}

var digits = regexp.MustCompile(`[0-9]+`)
