//go:build integration

package store_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const patience, tick = time.Minute, 5 * time.Millisecond

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// A fixture is a database with the projects demo and risk, and the environments
// staging and production on one cluster.
type fixture struct {
	*store.Store
	t   *testing.T
	url string
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	url := pgtest.URL(t)
	f := fixture{open(t, url), t, url}
	for _, name := range []string{"demo", "risk"} {
		require.NoError(t, f.PutProject(t.Context(), &berthv1.Project{Name: name}, noon))
	}
	for _, name := range []string{"staging", "production"} {
		require.NoError(t, f.PutEnvironment(t.Context(), environment(name, "one"), noon))
	}
	return f
}

func open(t *testing.T, url string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func environment(name, cluster string) store.Environment {
	return store.Environment{
		Environment: &berthv1.Environment{Name: name, Cluster: &berthv1.ClusterConnection{Server: "https://" + cluster + ".invalid"}},
		Credentials: []byte("sealed"),
	}
}

func deployment(name string) *berthv1.Deployment {
	return &berthv1.Deployment{
		Uid: uuid.NewString(), Project: "demo", Environment: "staging", Name: name, Kind: berthv1.KindService, Revision: 1,
		Spec:       &berthv1.Spec{Image: "hello:1", Service: &berthv1.Service{}},
		Status:     &berthv1.DeploymentStatus{Phase: berthv1.PhasePending},
		CreateTime: timestamppb.New(noon), UpdateTime: timestamppb.New(noon),
	}
}

// accept stores and returns the next generation of a deployment.
func (f fixture) accept(d *berthv1.Deployment, changes ...func(*berthv1.Deployment)) *berthv1.Deployment {
	f.t.Helper()
	d = proto.CloneOf(d)
	d.Generation++
	for _, change := range changes {
		change(d)
	}
	require.NoError(f.t, f.SaveDeployment(f.t.Context(), store.Deployment{Deployment: d}))
	return d
}

func settled(d *berthv1.Deployment)      { d.Status = ready() }
func inProduction(d *berthv1.Deployment) { d.Environment = "production" }

func ready() *berthv1.DeploymentStatus {
	return &berthv1.DeploymentStatus{Phase: berthv1.PhaseReady, Settled: true}
}

// read returns what is stored of a deployment.
func (f fixture) read(d *berthv1.Deployment) store.Deployment {
	f.t.Helper()
	stored, err := f.Deployment(f.t.Context(), store.KeyOf(d))
	require.NoError(f.t, err)
	return stored
}

// count runs a query for one number on a connection of its own.
func (f fixture) count(query string) (n int) {
	f.t.Helper()
	conn, err := pgx.Connect(f.t.Context(), f.url)
	require.NoError(f.t, err)
	defer conn.Close(f.t.Context())
	require.NoError(f.t, conn.QueryRow(f.t.Context(), query).Scan(&n))
	return n
}

// killConnections has Postgres end the database's sessions, as its restart would.
func (f fixture) killConnections() {
	f.t.Helper()
	require.NotZero(f.t, f.count(`
		SELECT count(pg_terminate_backend(pid, 60000)) FROM (
			SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
			ORDER BY cardinality(pg_blocking_pids(pid)) DESC -- Or one that waits would get its lock.
		) AS sessions`))
}

// blocked starts a call, returns once it waits for a lock, and gives the way to its result.
func (f fixture) blocked(call func() error) <-chan error {
	f.t.Helper()
	result := make(chan error, 1)
	go func() { result <- call() }()
	require.Eventually(f.t, func() bool {
		return len(result) > 0 || f.count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") > 0
	}, patience, tick)
	require.Empty(f.t, result, "the call did not wait")
	return result
}

func page(size int32, token string) store.Page {
	return &berthv1.ListProjectsRequest{PageSize: size, PageToken: token}
}

func each[In, Out any](items []In, field func(In) Out) (out []Out) {
	for _, item := range items {
		out = append(out, field(item))
	}
	return out
}

func assertSame(t *testing.T, want, got proto.Message) {
	t.Helper()
	assert.True(t, proto.Equal(want, got), "want: %v\n got: %v", want, got)
}
