//go:build integration

package store_test

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/store"
)

// relay returns a URL that leads to the database through a loopback port, and a
// function that closes the port and its connections without a word from Postgres.
func relay(t *testing.T, databaseURL string) (relayed string, cut func()) {
	t.Helper()
	u, err := url.Parse(databaseURL)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	target := u.Host
	u.Host = listener.Addr().String()

	var open []net.Conn
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			open = append(open, client)
			if server, err := net.Dial("tcp", target); assert.NoError(t, err) {
				open = append(open, server)
				go func() { _, _ = io.Copy(server, client) }()
				go func() { _, _ = io.Copy(client, server) }()
			}
		}
	})
	cut = func() {
		_ = listener.Close()
		accepting.Wait()
		for _, conn := range open {
			_ = conn.Close()
		}
	}
	t.Cleanup(cut)
	return u.String(), cut
}

func assertUnavailable(t *testing.T, err error) {
	t.Helper()
	assert.True(t, store.Unavailable(err), "%T: %v", err, err)
}

func TestLosingTheConnectionIsUnavailability(t *testing.T) {
	for _, cause := range []string{"Postgres ends the session", "the network drops it"} {
		setUp := func(t *testing.T) (f fixture, s *store.Store, lose func()) {
			f = newFixture(t)
			relayed, cut := relay(t, f.url)
			if cause == "the network drops it" {
				return f, open(t, relayed), cut
			}
			return f, open(t, relayed), f.killConnections
		}

		t.Run(cause+" during a statement", func(t *testing.T) {
			f, s, lose := setUp(t)
			_ = f.Transact(t.Context(), func(tx *store.Store) error {
				require.NoError(t, tx.LockName(t.Context(), "projects", "demo"))
				result := f.blocked(func() error {
					return s.Transact(t.Context(), func(tx *store.Store) error { return tx.LockName(t.Context(), "projects", "demo") })
				})
				lose()
				assertUnavailable(t, <-result)
				return nil
			})
		})
		t.Run(cause+" between statements", func(t *testing.T) {
			_, s, lose := setUp(t)
			assertUnavailable(t, s.Transact(t.Context(), func(tx *store.Store) error {
				lose()
				for range 2 {
					_, err := tx.Project(t.Context(), "demo")
					assertUnavailable(t, err)
				}
				return nil
			}))
		})
		t.Run(cause+" before the commit", func(t *testing.T) {
			_, s, lose := setUp(t)
			assertUnavailable(t, s.Transact(t.Context(), func(*store.Store) error {
				lose()
				return nil
			}))
		})
	}
}

func TestADatabaseThatCannotBeReachedIsUnavailable(t *testing.T) {
	relayed, cut := relay(t, newFixture(t).url)
	s := open(t, relayed)
	require.NoError(t, s.Ping(t.Context()))

	cut()
	assertUnavailable(t, s.Ping(t.Context()))
	assertUnavailable(t, s.Ping(t.Context()))
	_, err := store.Open(t.Context(), relayed)
	assertUnavailable(t, err)
}

func TestATransactionThatPostgresGivesUpOnIsUnavailability(t *testing.T) {
	assertUnavailable(t, &pgconn.PgError{Code: pgerrcode.IdleInTransactionSessionTimeout})
}

func TestTheStoreRecoversFromLostConnections(t *testing.T) {
	f := newFixture(t)
	f.killConnections()
	assert.Eventually(t, func() bool { return f.Ping(t.Context()) == nil }, patience, tick)
}

func TestFaultsAreNotUnavailability(t *testing.T) {
	f := newFixture(t)
	_, missing := f.Project(t.Context(), "missing")
	_, malformed := f.Revision(t.Context(), "not a uid", 1)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()

	for _, err := range []error{missing, malformed, f.Ping(cancelled)} {
		require.Error(t, err)
		assert.False(t, store.Unavailable(err), err)
	}
}
