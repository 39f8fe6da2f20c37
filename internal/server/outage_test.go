//go:build integration

package server_test

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/server/servertest"
	"github.com/berth-ml/berth/internal/store"
)

// A relay leads to a database through a loopback port, and can drop its connections.
type relay struct {
	url string

	mu   sync.Mutex
	down bool
	open []net.Conn
}

func newRelay(t *testing.T, databaseURL string) *relay {
	u, listener := must(url.Parse(databaseURL)), must(net.Listen("tcp", "127.0.0.1:0"))
	target := u.Host
	u.Host = listener.Addr().String()
	r := &relay{url: u.String()}
	t.Cleanup(func() { _ = listener.Close(); r.setDown(true) })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			r.connect(client, target)
		}
	}()
	return r
}

func (r *relay) connect(client net.Conn, target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.down {
		_ = client.Close()
		return
	}
	server := must(net.Dial("tcp", target))
	r.open = append(r.open, client, server)
	go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
	go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
}

func (r *relay) setDown(down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.open {
		_ = conn.Close()
	}
	r.down, r.open = down, nil
}

func TestADatabaseOutageGives503UntilItEnds(t *testing.T) {
	relay := newRelay(t, pgtest.URL(t))
	f := newFixtureWith(t, servertest.Options{DatabaseURL: relay.url})
	stored := f.createToken("name: ci").GetSecret()
	f.ok(spec("stateful: {}"))
	logs := f.protocol(f, req("StreamLogs", "follow: true"))
	must(logs())

	const words = "the database is not available"
	relay.setDown(true)
	assertStatus(t, endOf(logs), codes.Unavailable, words)
	f.bothWays(func(_ *testing.T, f fixture) {
		f.refused(service(""), codes.Unavailable, words)
		f.refused(req("WatchDeployments", ""), codes.Unavailable, words)
		f.as(stored).refused(req("ListProjects", ""), codes.Unavailable, words)
	})
	assert.Equal(t, http.StatusServiceUnavailable, f.send("GET", "/readyz", "").StatusCode)
	assert.Equal(t, http.StatusOK, f.send("GET", "/healthz", "").StatusCode)

	relay.setDown(false)
	require.Eventually(t, func() bool { return f.send("GET", "/readyz", "").StatusCode == http.StatusOK }, patience, tick)
	f.as(stored).ok(service("name: after"))
}

func TestWatchesAndWaitsCatchUpOnWhatHappenedWhileNotificationsWereLost(t *testing.T) {
	databaseURL := pgtest.URL(t)
	relay := newRelay(t, databaseURL)
	f := newFixtureWith(t, servertest.Options{DatabaseURL: databaseURL})
	// The feed of this second server goes through the relay, and nothing else does.
	relayed := must(store.Open(t.Context(), relay.url))
	t.Cleanup(func() { _ = relayed.Close() })
	relay.setDown(true)
	deaf, clock := withFakeClock(t, servertest.Options{DatabaseURL: databaseURL, Platform: func(c *platform.Config) { c.Feed = relayed.NewFeed() }})

	d, gone, replaced := f.deployment(service("")), f.deployment(service("name: gone")), f.deployment(service("name: replaced"))
	result := deaf.wait(clock, "")
	w := deaf.watch("", "snapshot app pending", "snapshot gone pending", "snapshot replaced pending")
	f.settle(d)
	f.remove(gone)
	f.remove(replaced)
	f.ok(service("name: replaced"))

	relay.setDown(false)
	w.until("deleted gone")
	assert.Equal(t, []string{"changed app ready", "deleted replaced", "changed replaced pending", "deleted gone"}, w.seen[4:])
	assertSame(t, f.get(), must(result()))

	relay.setDown(false) // It drops the connection that works.
	f.ok(service("name: later"))
	w.until("changed later pending")
}

func TestAShutdownEndsStreamsAndWaitsAndLetsOtherCallsFinish(t *testing.T) {
	f, clock := withFakeClock(t, servertest.Options{})
	f.ok(spec("stateful: {}"))
	lasting := []func() (proto.Message, error){f.wait(clock, "")}
	for _, f := range []fixture{f.over(overGRPC), f.over(overREST)} {
		logs := f.protocol(f, req("StreamLogs", "follow: true"))
		must(logs())
		lasting = append(lasting, logs, f.watch("", "snapshot app pending").next)
	}

	conn := must(pgx.Connect(t.Context(), f.DatabaseURL))
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), "BEGIN; SELECT FROM projects FOR UPDATE"))
	put := overGRPC(f, service("name: in-flight"))
	require.Eventually(t, func() (blocked bool) {
		return conn.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)))").Scan(&blocked) == nil && blocked
	}, patience, tick)

	var stopping sync.WaitGroup
	stopping.Go(f.Stop)
	defer stopping.Wait()
	for _, next := range lasting {
		assertStatus(t, endOf(next), codes.Unavailable, "the server is shutting down")
	}
	must(conn.Exec(t.Context(), "ROLLBACK"))
	_, err := put()
	assert.NoError(t, err)
}
