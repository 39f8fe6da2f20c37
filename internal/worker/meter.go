package worker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// lastWords is how long a loop that ends may take to store what it has seen.
const lastWords = time.Second

// A meter stores when an environment's pods come and go. A pod that stays costs
// no write: it counts until the environment's last heartbeat.
type meter struct {
	*loop
	// due is signalled each time the monitor has reached the cluster.
	due chan struct{}
	// reconciled is the cache that the stored pods have been compared with.
	reconciled *cluster.Cache

	// mu guards news, which has the newest stay of each pod that has changed since it was stored.
	mu   sync.Mutex
	news map[types.UID]cluster.Stay

	// storing makes writers take turns, and guards prices.
	storing sync.Mutex
	prices  priceList
}

func newMeter(l *loop) *meter {
	return &meter{loop: l, due: make(chan struct{}, 1), news: map[types.UID]cluster.Stay{}}
}

func (m *meter) see(stay cluster.Stay) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.news[stay.Pod.UID] = stay
}

func (m *meter) wake() {
	select {
	case m.due <- struct{}{}:
	default:
	}
}

func (m *meter) run(ctx context.Context) {
	for {
		select {
		case <-m.due:
			if err := m.runOnce(ctx, m.view.Load()); err != nil && ctx.Err() == nil {
				m.Log.Warn("could not store the pods' usage; it is tried again", zap.Error(err))
			}
		case <-ctx.Done():
			// A pod that has just gone is known to nobody else.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
			defer cancel()
			if err := m.flush(ctx); err != nil {
				m.Log.Info("left the last of the pods' usage to the next server", zap.Error(err))
			}
			return
		}
	}
}

func (m *meter) runOnce(ctx context.Context, current *view) error {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	if err := m.flush(ctx); err != nil || current.cache == nil {
		return err
	}
	// Before the heartbeat moves on, as that is when those pods were last seen.
	if m.reconciled != current.cache {
		if err := m.endVanished(ctx, current); err != nil {
			return err
		}
		m.reconciled = current.cache
	}
	return m.write(ctx, func(tx *store.Store) error { return tx.Heartbeat(ctx, m.lease.Environment, current.reached) })
}

// flush stores the news. What it cannot store stays news.
func (m *meter) flush(ctx context.Context) error {
	m.storing.Lock()
	defer m.storing.Unlock()
	m.mu.Lock()
	stays := slices.Collect(maps.Values(m.news))
	m.mu.Unlock()
	if m.view.Load() == nil {
		return nil // The loop has ended before its first view, and the next one will see the same.
	}
	return m.store(ctx, stays)
}

// store is for the holder of storing.
func (m *meter) store(ctx context.Context, stays []cluster.Stay) error {
	for batch := range slices.Chunk(stays, store.MaxReadings) {
		now := m.Clock.Now()
		readings, err := m.prices.read(ctx, m.view.Load(), batch, now)
		if err != nil {
			return err
		}
		if err := m.write(ctx, func(tx *store.Store) error {
			return tx.Meter(ctx, m.lease.Environment, readings, now.Truncate(time.Second))
		}); err != nil {
			return databaseError{fmt.Errorf("store the pods' usage: %w", err)}
		}
		m.forget(batch)
	}
	return nil
}

// forget keeps the news that came while these were being stored.
func (m *meter) forget(stored []cluster.Stay) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, stay := range stored {
		if newest := m.news[stay.Pod.UID]; newest.Pod == stay.Pod && newest.End.Equal(stay.End) {
			delete(m.news, stay.Pod.UID)
		}
	}
}

// endVanished ends the pods that went while nobody watched. One that the cache
// only lags behind on goes on from there, once it is seen.
func (m *meter) endVanished(ctx context.Context, current *view) error {
	m.storing.Lock()
	defer m.storing.Unlock()
	open, err := m.Store.OpenPods(ctx, m.lease.Environment)
	vanished := slices.DeleteFunc(open, current.cache.HasPod)
	if err != nil || len(vanished) == 0 {
		return err
	}
	stops, err := current.controller.Stops(ctx)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(vanished, store.MaxReadings) {
		if err := m.write(ctx, func(tx *store.Store) error {
			for _, pod := range batch {
				if err := tx.EndVanished(ctx, m.lease.Environment, pod, stops[pod]); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// meterRun stores the usage of a run's pods, which are about to be removed. It
// asks the cluster, as the watch may have yet to hear of a short one.
func (p *pass) meterRun(ctx context.Context, id string) error {
	stays, err := p.controller.RunStays(ctx, p.deployment.Deployment, id, p.now)
	if err != nil {
		return err
	}
	p.meter.storing.Lock()
	defer p.meter.storing.Unlock()
	return p.meter.store(ctx, stays)
}
