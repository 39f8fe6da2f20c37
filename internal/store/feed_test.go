//go:build integration

package store_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/berth-ml/berth/internal/store"
)

func everything(store.Change) bool { return true }

// listen returns a feed that has connected.
func (f fixture) listen() *store.Feed {
	f.t.Helper()
	feed := f.NewFeed()
	first := feed.Subscribe(everything)
	defer first.Close()
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { feed.Run(ctx, zap.NewNop()) })
	f.t.Cleanup(func() { cancel(); running.Wait() })

	_, missed := next(f.t, first)
	require.True(f.t, missed, "what came before the connection is missed")
	return feed
}

// flush returns once the feed has handed out every change so far.
func (f fixture) flush(feed *store.Feed) {
	f.t.Helper()
	marker := feed.Subscribe(func(c store.Change) bool { return c.Environment == "marker" })
	defer marker.Close()
	require.NoError(f.t, f.PutEnvironment(f.t.Context(), environment("marker", "one"), noon))
	next(f.t, marker)
}

func next(t *testing.T, s *store.Subscription) (keys []store.Key, missed bool) {
	t.Helper()
	select {
	case <-s.Ready():
	case <-time.After(patience):
		t.Fatal("the feed is silent")
	}
	return s.Take()
}

func TestTheFeedTellsOfEachCommittedWrite(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	feed := f.listen()
	var changes []store.Change
	recorder := feed.Subscribe(func(c store.Change) bool {
		changes = append(changes, c)
		return false
	})

	d := f.accept(deployment("scorer"))
	require.NoError(t, f.SetStatus(ctx, d, ready()))
	require.Error(t, f.Transact(ctx, func(tx *store.Store) error {
		return errors.Join(tx.DeleteDeployment(ctx, d), errors.New("roll back"))
	}))
	require.NoError(t, f.DeleteDeployment(ctx, f.accept(d)))
	require.NoError(t, f.SetEnvironmentStatus(ctx, f.staging().Environment))
	require.NoError(t, f.PutEnvironment(ctx, environment("staging", "two"), noon))
	require.NoError(t, f.DeleteEnvironment(ctx, "production"))
	f.flush(feed)
	recorder.Close()

	assert.Equal(t, []store.Change{
		{Key: store.KeyOf(d), Accepted: true},
		{Key: store.KeyOf(d)},
		{Key: store.KeyOf(d), Accepted: true},
		{Key: store.KeyOf(d), Accepted: true},
		{Key: store.Key{Environment: "staging"}},
		{Key: store.Key{Environment: "production"}},
		{Key: store.Key{Environment: "marker"}},
	}, changes)
}

func TestASubscriberGetsWhatItWantsOnce(t *testing.T) {
	f := newFixture(t)
	feed := f.listen()
	staging := feed.Subscribe(func(c store.Change) bool { return c.Environment == "staging" })
	closed := feed.Subscribe(everything)
	closed.Close()

	a, b := f.accept(f.accept(f.accept(deployment("a")))), f.accept(deployment("b"))
	f.accept(deployment("unwanted"), inProduction)
	f.flush(feed)

	keys, missed := next(t, staging)
	assert.ElementsMatch(t, []store.Key{store.KeyOf(a), store.KeyOf(b)}, keys)
	assert.False(t, missed)
	keys, _ = staging.Take()
	assert.Empty(t, keys)
	assert.Empty(t, staging.Ready())
	assert.Empty(t, closed.Ready())
}

func TestTheFeedReconnectsAndSaysThatItMissedChanges(t *testing.T) {
	f := newFixture(t)
	subscription := f.listen().Subscribe(everything)

	f.killConnections()
	_, missed := next(t, subscription)
	assert.True(t, missed)

	f.Store = open(t, f.url)
	d := f.accept(deployment("scorer"))
	keys, missed := next(t, subscription)
	assert.Equal(t, []store.Key{store.KeyOf(d)}, keys)
	assert.False(t, missed)
}
