// Package pgtest gives each test an empty database on a real PostgreSQL server.
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
//
//	func TestSomething(t *testing.T) { db := open(pgtest.URL(t)) }
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/postgres"
	"github.com/berth-ml/berth/internal/sandbox/progress"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

var (
	server    *postgres.Config
	databases atomic.Int64
)

// Main runs the tests beside one throwaway server, and exits. It installs
// PostgreSQL if that is missing.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run is Main for a TestMain that has more to clean up. It returns the exit code.
func Run(m *testing.M) int {
	code, err := run(context.Background(), m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = 1
	}
	return code
}

func run(ctx context.Context, m *testing.M) (int, error) {
	config, release, err := configure(ctx)
	if err != nil {
		return 0, err
	}
	defer release()
	config.Throwaway, server = true, &config
	running, err := postgres.Start(ctx, config)
	if err != nil {
		return 0, err // The error names a log in the directory, so that stays.
	}
	code := m.Run()
	running.Stop()
	return code, os.RemoveAll(config.LogDir)
}

// configure describes a server that has a port until release is called, and all its files in a new LogDir.
func configure(ctx context.Context) (config postgres.Config, release func(), err error) {
	tools, err := toolchain.Open(progress.New(os.Stderr))
	if err != nil {
		return config, nil, err
	}
	prefix, err := tools.Postgres(ctx)
	if err != nil {
		return config, nil, err
	}
	dir, err := os.MkdirTemp("", "berth-pgtest-")
	if err != nil {
		return config, nil, err
	}
	// Open, so that a root without the right to mount can hand Postgres a
	// directory inside it.
	if err := os.Chmod(dir, 0o711); err != nil {
		return config, nil, err
	}
	config = postgres.Config{Prefix: prefix, Dir: filepath.Join(dir, "postgres"), LogDir: dir, Password: rand.Text()}
	release, err = loopback.Reserve(&config.Port)
	return config, release, err
}

// URL creates an empty database and returns its connection string. The
// database is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	if server == nil {
		t.Fatal("pgtest.URL needs a TestMain that calls pgtest.Main")
	}
	name := fmt.Sprintf("test_%d", databases.Add(1))
	runSQL(t, "CREATE DATABASE "+name)
	t.Cleanup(func() { runSQL(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	return server.URL(name)
}

func runSQL(t testing.TB, sql string) {
	t.Helper()
	// Not the test's context, which has ended by the time of a cleanup.
	if err := server.Exec(context.Background(), sql); err != nil {
		t.Fatal(err)
	}
}
