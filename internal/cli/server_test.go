//go:build integration

package cli_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/server/servertest"
	"github.com/berth-ml/berth/internal/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A server has the project demo and the environment staging, and no worker:
// the test plays that part.
type server struct {
	*servertest.Server
	t *testing.T
}

// connection leads nowhere. Its cluster is marked unreachable wherever a
// command would make the server ask it.
const connection = "--server https://127.0.0.1:1 --token-file token"

func startServer(t *testing.T) *server {
	s := &server{servertest.Start(t, servertest.Options{}), t}
	shell(t, s.URL, servertest.Token)
	write(t, "token", "cluster-secret")
	succeed(t, "project create demo")
	succeed(t, "environment create staging "+connection)
	return s
}

// restart stops the server, lets away happen, and starts another in its place.
func (s *server) restart(away func()) {
	s.Stop()
	away()
	s.Server = servertest.Start(s.t, servertest.Options{DatabaseURL: s.DatabaseURL, Address: s.Address})
}

func manifestOf(name, kind string) string {
	return fmt.Sprintf("name: %s\nspec:\n  image: hello:1\n  %s: {}\n", name, kind)
}

// put applies a manifest without waiting.
func (s *server) put(manifest string) result {
	s.t.Helper()
	r := start(s.t, manifest, "apply -f - --no-wait").wait()
	require.Zero(s.t, r.code, r.stderr)
	return r
}

func (s *server) stored(name string) store.Deployment {
	s.t.Helper()
	d, err := s.Store.Deployment(s.t.Context(), store.Key{Project: "demo", Environment: "staging", Name: name})
	require.NoError(s.t, err)
	return d
}

func (s *server) report(name string, status *berthv1.DeploymentStatus) {
	s.t.Helper()
	d := s.stored(name).Deployment
	status.ObservedGeneration = d.GetGeneration()
	require.NoError(s.t, s.Store.SetStatus(s.t.Context(), d, status))
}

func (s *server) remove(name string) {
	s.t.Helper()
	require.NoError(s.t, s.Store.DeleteDeployment(s.t.Context(), s.stored(name).Deployment))
}

func (s *server) loseCluster() {
	s.t.Helper()
	environment, err := s.Store.Environment(s.t.Context(), "staging")
	require.NoError(s.t, err)
	environment.Status = &berthv1.EnvironmentStatus{Message: "no route", TransitionTime: timestamppb.Now()}
	require.NoError(s.t, s.Store.SetEnvironmentStatus(s.t.Context(), environment.Environment))
}

func ready() *berthv1.DeploymentStatus {
	return &berthv1.DeploymentStatus{Phase: "ready", Settled: true, Replicas: 1, ReadyReplicas: 1, Url: "http://a.test"}
}

func crashed() *berthv1.DeploymentStatus {
	return &berthv1.DeploymentStatus{
		Phase: "failed", Settled: true, Reason: "crash", Message: "the container exits with code 1", LastLogLines: []string{"first", "boom", " "},
	}
}
