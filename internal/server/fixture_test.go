//go:build integration

package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/server/servertest"
	"github.com/berth-ml/berth/internal/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	patience, tick = time.Minute, 5 * time.Millisecond
	clusterToken   = "the-token-of-the-cluster"
)

// A fixture is a server with the project demo and the environment staging. It
// has no worker: a test plays that part through the store.
type fixture struct {
	*servertest.Server
	t        *testing.T
	cluster  *fakeCluster
	token    string
	protocol protocol
	// issuer is nil unless the server trusts one.
	issuer *issuer
}

func newFixture(t *testing.T) fixture { return newFixtureWith(t, servertest.Options{}) }

func newFixtureWith(t *testing.T, options servertest.Options) fixture {
	t.Helper()
	f := fixture{t: t, cluster: newFakeCluster(t), Server: servertest.Start(t, options), token: servertest.Token, protocol: overGRPC}
	f.ok(req("PutProject", "name: demo"))
	f.putEnvironment("staging", "")
	return f
}

// run runs a subtest on the same server.
func (f fixture) run(name string, test func(*testing.T, fixture)) {
	f.t.Run(name, func(t *testing.T) { f.t = t; test(t, f) })
}

// bothWays runs a subtest for each protocol on the same server.
func (f fixture) bothWays(test func(*testing.T, fixture)) {
	f.over(overGRPC).run("gRPC", test)
	f.over(overREST).run("REST", test)
}

func (f fixture) over(p protocol) fixture { f.protocol = p; return f }
func (f fixture) as(token string) fixture { f.token = token; return f }

// call returns the answer to a request, or the first message of a stream.
func (f fixture) call(request proto.Message) (proto.Message, error) { return f.protocol(f, request)() }

func (f fixture) ok(request proto.Message) proto.Message {
	f.t.Helper()
	answer, err := f.call(request)
	require.NoError(f.t, err)
	return answer
}

func (f fixture) refused(request proto.Message, code codes.Code, words string) {
	f.t.Helper()
	_, err := f.call(request)
	assertStatus(f.t, err, code, words)
}

func assertStatus(t *testing.T, err error, code codes.Code, words string) {
	t.Helper()
	assert.Equal(t, code, status.Code(err), err)
	assert.Contains(t, status.Convert(err).Message(), words)
}

func (f fixture) deployment(request proto.Message) *berthv1.Deployment {
	f.t.Helper()
	return f.ok(request).(*berthv1.Deployment)
}

func (f fixture) get() *berthv1.Deployment { return f.deployment(req("GetDeployment", "")) }

func (f fixture) revisions() []*berthv1.Revision {
	return f.ok(req("ListRevisions", "")).(*berthv1.ListRevisionsResponse).GetRevisions()
}

// putEnvironment puts an environment on the fixture's cluster.
func (f fixture) putEnvironment(name, fields string) *berthv1.Environment {
	f.t.Helper()
	return f.ok(req("PutEnvironment", "name: %s, environment: {cluster: {%s, token: %s}, %s}", name, f.cluster.fields(), clusterToken, fields)).(*berthv1.Environment)
}

// discover records what a worker would have seen of an environment's cluster.
func (f fixture) discover(name, seen string) {
	f.t.Helper()
	environment, err := f.Store.Environment(f.t.Context(), name)
	require.NoError(f.t, err)
	environment.Status = parse(&berthv1.EnvironmentStatus{}, seen)
	environment.Status.TransitionTime = timestamppb.Now()
	require.NoError(f.t, f.Store.SetEnvironmentStatus(f.t.Context(), environment.Environment))
}

// settle records a deployment as ready, as a worker would.
func (f fixture) settle(d *berthv1.Deployment) {
	f.t.Helper()
	require.NoError(f.t, f.Store.SetStatus(f.t.Context(), d, &berthv1.DeploymentStatus{
		Phase: berthv1.PhaseReady, Settled: true, Namespace: d.GetStatus().GetNamespace(),
		ObservedGeneration: d.GetGeneration(), ServingRevision: d.GetRevision(), Run: d.GetStatus().GetRun(),
	}))
}

// reach records a phase of a deployment's rollout, as a worker would.
func (f fixture) reach(d *berthv1.Deployment, phase string) {
	f.t.Helper()
	revision := must(f.Store.Revision(f.t.Context(), d.GetUid(), d.GetRevision()))
	revision.Rollout.Phase, d.Status.Rollout = phase, revision.GetRollout()
	require.NoError(f.t, f.Store.SetRollout(f.t.Context(), d.GetUid(), revision))
	require.NoError(f.t, f.Store.SetStatus(f.t.Context(), d, d.GetStatus()))
}

// remove deletes a deployment, and finishes the deletion as a worker would.
func (f fixture) remove(d *berthv1.Deployment) {
	f.t.Helper()
	key := store.KeyOf(d)
	deleting := f.deployment(req("DeleteDeployment", "project: %s, environment: %s, name: %s", key.Project, key.Environment, key.Name))
	require.NoError(f.t, f.Store.DeleteDeployment(f.t.Context(), deleting))
}

// dump returns every row of every table, with bytea in readable form.
func (f fixture) dump() string {
	f.t.Helper()
	ctx := f.t.Context()
	conn, err := pgx.Connect(ctx, f.DatabaseURL)
	require.NoError(f.t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "SET bytea_output = escape")
	require.NoError(f.t, err)
	texts := func(query string) []string {
		rows, _ := conn.Query(ctx, query) // CollectRows has its error.
		all, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(f.t, err)
		return all
	}
	var all []string
	for _, table := range texts("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1") {
		all = append(all, texts(fmt.Sprintf("SELECT '%[1]s ' || r::text FROM %[1]s r ORDER BY 1", table))...)
	}
	return strings.Join(all, "\n")
}

// storesNothing runs a function and checks that no row was added, changed or
// deleted, but for the audit trail's refusals.
func (f fixture) storesNothing(do func()) {
	f.t.Helper()
	rows := func() []string {
		return slices.DeleteFunc(strings.Split(f.dump(), "\n"), func(row string) bool {
			return strings.HasPrefix(row, "audit ") && strings.Contains(row, `,t,"{`)
		})
	}
	before := rows()
	do()
	assert.Equal(f.t, before, rows())
}

func (f fixture) log() string {
	var all strings.Builder
	for _, entry := range f.Logs.All() {
		fmt.Fprintln(&all, entry.Message, entry.ContextMap())
	}
	return all.String()
}

func assertSame(t *testing.T, want, got proto.Message) {
	t.Helper()
	assert.True(t, proto.Equal(want, got), "want: %v\n got: %v", want, got)
}

func each[In, Out any](items []In, field func(In) Out) (out []Out) {
	for _, item := range items {
		out = append(out, field(item))
	}
	return out
}

func decode(t *testing.T, text string) (value map[string]any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}
