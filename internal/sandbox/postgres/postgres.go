// Package postgres runs a PostgreSQL server on loopback.
package postgres

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

const (
	superuser = "berth"
	// DefaultDatabase exists from the start.
	DefaultDatabase = "postgres"
)

// Config describes a server.
type Config struct {
	// Prefix is the installation, from the toolchain.
	Prefix string
	// Dir holds the data, and is initialised on first use.
	Dir    string
	LogDir string
	Port   int
	// Password is set when Dir is initialised, and must not change afterwards.
	Password string
	// Throwaway trades crash safety for speed.
	Throwaway bool
	// Hold are files that the server keeps open until it exits.
	Hold []*os.File
}

// URL returns the connection string of a database.
func (c Config) URL(database string) string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, c.Password),
		Host:     loopback.Addr(c.Port),
		Path:     database,
		RawQuery: "sslmode=disable",
	}
	return u.String()
}

// Start starts the server and waits until it accepts queries.
func Start(ctx context.Context, c Config) (*process.Process, error) {
	if err := c.initialise(ctx); err != nil {
		return nil, fmt.Errorf("initialising Postgres: %w", err)
	}
	args := []string{
		"-D", c.dataDir(),
		"--listen_addresses=127.0.0.1",
		"--port=" + strconv.Itoa(c.Port),
		// A socket's path may be 107 bytes at most, and Dir can be longer.
		"--unix_socket_directories=",
		"--max_connections=300",
	}
	if c.Throwaway {
		args = append(args, "--fsync=off", "--synchronous_commit=off", "--full_page_writes=off")
	}
	spec := c.spec("postgres", args...)
	spec.StopSignal = syscall.SIGINT // SIGTERM would wait for clients to leave.
	return process.StartReady(ctx, spec, func(ctx context.Context) error { return c.Exec(ctx, "SELECT 1") })
}

// Exec runs one statement in the default database.
func (c Config) Exec(ctx context.Context, sql string) error {
	cmd := exec.CommandContext(ctx, c.program("psql"), "--no-psqlrc", "--no-password", "--command", sql)
	cmd.Env = []string{
		"PGHOST=127.0.0.1",
		"PGPORT=" + strconv.Itoa(c.Port),
		"PGUSER=" + superuser,
		"PGPASSWORD=" + c.Password,
		"PGDATABASE=" + DefaultDatabase,
	}
	_, err := process.Output(cmd)
	return err
}

// initialise builds the data directory under another name and renames it, so
// that an interrupted first start does not leave half a database.
func (c Config) initialise(ctx context.Context) error {
	if _, err := os.Stat(c.dataDir()); err == nil {
		return nil
	}
	if err := os.RemoveAll(c.Dir); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	password, staging := filepath.Join(c.Dir, "password"), filepath.Join(c.Dir, "staging")
	if err := os.WriteFile(password, []byte(c.Password), 0o600); err != nil {
		return err
	}
	if err := handOver(c.Dir, password); err != nil {
		return err
	}

	args := []string{"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-instructions"}
	args = append(args, "--username", superuser, "--pwfile", password, "--pgdata", staging)
	if c.Throwaway {
		args = append(args, "--no-sync")
	}
	if err := process.Run(ctx, c.spec("initdb", args...)); err != nil {
		return err
	}
	if err := os.Remove(password); err != nil {
		return err
	}
	return os.Rename(staging, c.dataDir())
}

func (c Config) spec(program string, args ...string) process.Spec {
	cmd := exec.Command(c.program(program), args...)
	cmd.Dir, cmd.ExtraFiles = "/", c.Hold
	cmd.Env = []string{"TZ=UTC"} // The user's PG* variables are meant for another server.
	spec := process.Spec{Name: program, LogDir: c.LogDir, Cmd: cmd}
	dropRoot(&spec, c.Prefix, c.Dir)
	return spec
}

func (c Config) program(name string) string { return filepath.Join(c.Prefix, "bin", name) }

func (c Config) dataDir() string { return filepath.Join(c.Dir, "data") }
