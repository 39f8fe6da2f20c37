//go:build integration

package upgrade

import (
	"net"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/sandbox/berthtest"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/server"
	"github.com/berth-ml/berth/internal/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// restore serves a fixture's dump, migrated as by any server that starts. Its clock
// stands at the time of the dump and it has no worker, so nothing expires, no
// schedule fires, and nothing dials the cluster that is gone.
func restore(t *testing.T, dir string, r record) api {
	database := pgtest.URL(t)
	postgresProgram(t, "psql", "--no-psqlrc", "--set", "ON_ERROR_STOP=1", "--single-transaction", "--file", filepath.Join(dir, dumpFile), database)
	db, err := store.Open(t.Context(), database)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })

	clock := clocktesting.NewFakeClock(r.Time)
	p, err := platform.New(t.Context(), platform.Config{
		Store: db, Feed: db.NewFeed(), Clock: clock, EncryptionKey: r.EncryptionKey, BootstrapToken: berthtest.Token,
	})
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)

	config := server.Config{Platform: p, Clock: clock, Log: zaptest.NewLogger(t, zaptest.Level(zap.WarnLevel))}
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, server.Serve(t.Context(), listener, config)) })
	t.Cleanup(serving.Wait)
	return api{"http://" + listener.Addr().String(), berthtest.Token}
}
