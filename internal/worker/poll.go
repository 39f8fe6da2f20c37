package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/berth-ml/berth/internal/store"
)

const (
	// What is not settled gets a pass this often, for deadlines and patience
	// run out without any event.
	pollInterval = 3 * time.Second
	// Every so many polls read the cluster itself, in case a watch has gone deaf.
	pollsPerRead = 10

	// Beyond so many, those that wait take turns. A cluster that is slow with a
	// thousand pods is not helped by a thousand passes, each with a dozen lists.
	passesPerPoll, readsPerPoll = 60, 10
)

// A poller finds the work that no notification or watch has told of.
type poller struct {
	*loop
	polls         int
	passes, reads turns
}

func (p *poller) poll(ctx context.Context) {
	if err := p.expire(ctx); err != nil && ctx.Err() == nil {
		p.Log.Warn("could not stop what has expired", zap.Error(err))
	}
	due, waiting, err := p.Store.Owed(ctx, p.lease.Environment, p.Clock.Now())
	if err != nil && ctx.Err() == nil {
		p.Log.Warn("could not poll for work", zap.Error(err))
	}
	var unverified []store.Key
	if p.polls++; p.polls%pollsPerRead == 0 {
		unverified = p.reads.take(slices.Concat(due, waiting), readsPerPoll)
	}
	for _, key := range unverified {
		p.unverified.Store(key, nil)
	}
	for _, key := range slices.Concat(due, unverified, p.passes.take(waiting, passesPerPoll)) {
		p.queue.Add(key)
	}
}

// expire needs no cluster: what it stops is then work owed, like any other change.
func (p *poller) expire(ctx context.Context) error {
	if current := p.view.Load(); current == nil || current.paused() {
		return nil
	}
	keys, err := p.Store.Expired(ctx, p.lease.Environment, p.Clock.Now())
	for _, key := range keys {
		err = errors.Join(err, p.write(ctx, func(tx *store.Store) error { return p.Platform.Expire(ctx, tx, key) }))
	}
	return err
}

// turns is a place in a list that changes little between two looks.
type turns int

// take returns the next so many keys, going round at the end.
func (t *turns) take(keys []store.Key, most int) (next []store.Key) {
	for range min(most, len(keys)) {
		*t = (*t + 1) % turns(len(keys))
		next = append(next, keys[*t])
	}
	return next
}
