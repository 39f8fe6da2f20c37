//go:build integration

package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/server/servertest"
	"github.com/berth-ml/berth/internal/store"
)

// twoSites has the job app in production, which is first of the two, and in staging.
func twoSites(t *testing.T, job string) (f fixture, move func(id, target string) error) {
	var config *platform.Config
	f = newFixtureWith(t, servertest.Options{Platform: func(c *platform.Config) { config = c }})
	f.putEnvironment("production", "labels: {region: eu}")
	for _, environment := range []string{"production", "staging"} {
		f.ok(req("PutSecret", "environment: %s, name: db, secret: {data: {key: %[1]s}}", environment))
		f.ok(with(spec("resources: {cpu: '1'}, secret_env: {KEY: {secret: db, key: key}}, job: {%s}", job), "environment: %s", environment))
	}
	p := must(platform.New(t.Context(), *config))
	// As the worker of production would, having read the run earlier on.
	return f, func(id, target string) error {
		ctx := t.Context()
		d := must(f.Store.Deployment(ctx, store.Key{Project: "demo", Environment: "production", Name: "app"}))
		run, review := must(f.Store.Run(ctx, d.GetUid(), id)), p.Review(d.Deployment)
		stale := must(f.Store.Run(ctx, d.GetUid(), id))
		require.NoError(t, review.Visit(ctx, run))
		err := f.Store.Transact(ctx, func(tx *store.Store) error {
			obstacle, err := review.Move(ctx, tx, run, target)
			assert.Empty(t, obstacle)
			return err
		})
		if stale.ObjectUID = "late"; err == nil {
			assert.ErrorIs(t, f.Store.SaveRun(ctx, d.GetUid(), stale), store.ErrNotFound, "a server that hung can put no Job on record")
		}
		return err
	}
}

func anywhere(call, fields string, args ...any) proto.Message {
	return with(req(call, fields, args...), "environment: '-'")
}

func (f fixture) runOf(request proto.Message) *berthv1.Run {
	f.t.Helper()
	return f.ok(request).(*berthv1.Run)
}

func TestAPlacementIsNarrowedByNamesLabelsAndRoles(t *testing.T) {
	f, _ := twoSites(t, "trigger: manual")
	candidates := func(f fixture, id, placement string) []string {
		return f.runOf(anywhere("PutRun", "id: %s, run: {placement: {%s}}", id, placement)).GetPlacement().CandidateNames()
	}
	assert.Equal(t, []string{"production", "staging"}, candidates(f, "all", ""))
	assert.Equal(t, []string{"staging"}, candidates(f, "named", "environments: [staging]"))
	assert.Equal(t, []string{"production"}, candidates(f.over(overREST), "labelled", "label_selector: region=eu"))

	stager := f.as(f.createToken("name: s, role: deployer, project: demo, environment: staging").GetSecret())
	assert.Equal(t, []string{"staging"}, candidates(stager, "own", ""))
	stager.refused(anywhere("PutRun", "id: x, run: {placement: {environments: [production]}}"), codes.InvalidArgument, "placement.environments[0]")
	stager.refused(anywhere("PutRun", "id: all"), codes.AlreadyExists, "has no role")
	for _, call := range []string{"GetRun", "WaitRun", "CancelRun", "StreamRunLogs"} {
		stager.refused(anywhere(call, "id: all"), codes.NotFound, `has no run "all"`)
	}
	assert.Equal(t, []string{"own", "named"}, each(stager.ok(anywhere("ListRuns", "")).(*berthv1.ListRunsResponse).GetRuns(), (*berthv1.Run).GetId))

	watcher := f.as(f.createToken("name: w, role: viewer, project: demo, environment: production").GetSecret())
	watcher.refused(anywhere("PutRun", "id: x"), codes.PermissionDenied, "lacks the role deployer")
	watcher.refused(anywhere("CancelRun", "id: all"), codes.PermissionDenied, "lacks the role deployer")
	assert.NotEmpty(t, f.runOf(anywhere("GetRun", "id: all")).GetPlacement().GetCandidates()[1].GetMessage())
	assert.Empty(t, watcher.runOf(anywhere("GetRun", "id: all")).GetPlacement().GetCandidates()[1].GetMessage())

	f.storesNothing(func() {
		for placement, words := range map[string]string{
			"environments: [stagin]": `did you mean "staging"`, "label_selector: region=us": "matches none of", "label_selector: '!!'": "placement.label_selector", "prefer: cheap": "placement.prefer",
		} {
			f.refused(anywhere("PutRun", "id: x, run: {placement: {%s}}", placement), codes.InvalidArgument, words)
		}
		f.refused(req("PutRun", "id: x, run: {placement: {}}"), codes.InvalidArgument, `placement: needs the environment "-"`)
		f.refused(anywhere("PutRun", "id: x, name: other"), codes.NotFound, "in any environment")
	})
}

func TestInvariant3AnIdThatIsPlacedIsTakenEverywhere(t *testing.T) {
	f, _ := twoSites(t, "trigger: manual")
	assertSame(t, f.runOf(anywhere("PutRun", "id: placed")), f.runOf(req("PutRun", "id: placed")))
	assertSame(t, f.runOf(req("PutRun", "id: named")), f.runOf(anywhere("PutRun", "id: named")))
	f.refused(anywhere("PutRun", "id: named, run: {args: [other]}"), codes.AlreadyExists, "other args or env")

	assert.Equal(t, "production", f.runOf(req("PutRun", "id: named, environment: production")).GetEnvironment())
	f.refused(anywhere("PutRun", "id: named"), codes.FailedPrecondition, "each have a run")
}

func TestARunIsPlacedWhereItNeedNotWait(t *testing.T) {
	for verdict, blocks := range map[string][]proto.Message{
		"unavailable; stopped":         {req("StopDeployment", "environment: production")},
		"later; max_concurrent_runs":   {req("PutRun", "environment: production, id: a"), req("PutRun", "environment: production, id: b")},
		"later; room in the quota":     {req("PutProject", "name: demo, project: {quotas: {production: {cpu: 1500m}}}"), req("PutRun", "environment: production, id: a")},
		"unavailable; is being delete": {req("DeleteDeployment", "environment: production")},
	} {
		f, _ := twoSites(t, "trigger: manual, max_concurrent_runs: 2")
		for _, request := range blocks {
			f.ok(request)
		}
		run := f.runOf(anywhere("PutRun", "id: x"))
		other := run.GetPlacement().GetCandidates()[1]
		assert.Equal(t, "staging", run.GetEnvironment())
		assert.Regexp(t, strings.Replace(verdict, "; ", ";.*", 1), other.GetVerdict()+";"+other.GetMessage())
	}
}

func TestARunThatNoEnvironmentTakesIsRefused(t *testing.T) {
	f, _ := twoSites(t, "trigger: manual")
	f.refused(anywhere("PutRun", "id: x, run: {env: {KEY: a}}"), codes.InvalidArgument, "secret_env")
	f.ok(req("StopDeployment", ""))
	f.discover("production", "paused: true")
	f.refused(anywhere("PutRun", "id: x"), codes.FailedPrecondition, `staging: job "app" is stopped`)
}

func TestCallsFollowAMove(t *testing.T) {
	f, move := twoSites(t, "")
	before := f.runOf(anywhere("PutRun", "id: x, run: {args: [a]}"))
	require.NoError(t, move("x", "staging"))

	after := f.runOf(anywhere("GetRun", "id: x"))
	assert.Equal(t, []string{"production", "staging", "a"}, []string{before.GetEnvironment(), after.GetEnvironment(), after.GetArgs()[0]})
	assert.NotEqual(t, before.GetSecrets()["db"].GetId(), after.GetSecrets()["db"].GetId(), "each environment has its own secrets")
	for _, request := range []proto.Message{req("GetRun", "environment: production, id: x"), req("PutRun", "environment: production, id: x, run: {args: [a]}")} {
		assertSame(t, after, f.runOf(request))
	}
	listed := func(request proto.Message) []string {
		return each(f.ok(request).(*berthv1.ListRunsResponse).GetRuns(), func(r *berthv1.Run) string { return r.GetEnvironment() + " " + r.GetId() + r.GetStatus().GetReason() })
	}
	assert.Equal(t, []string{"staging x", "staging apply-1", "production apply-1"}, listed(anywhere("ListRuns", "")))
	assert.Equal(t, []string{"production xmoved", "production apply-1"}, listed(req("ListRuns", "environment: production")))

	local := f.as(f.createToken("name: p, role: deployer, project: demo, environment: production").GetSecret())
	assert.Equal(t, berthv1.ReasonMoved, local.runOf(anywhere("GetRun", "id: x")).GetStatus().GetReason())
	local.refused(anywhere("CancelRun", "id: x"), codes.FailedPrecondition, `has moved to environment "staging"`)
	f.ok(req("CancelRun", "environment: production, id: x"))
	assert.NotEmpty(t, must(f.Store.Run(t.Context(), f.get().GetUid(), "x")).CancelledBy)

	// The id stays taken without the job that had it last.
	f.remove(f.get())
	assert.Equal(t, berthv1.ReasonMoved, f.runOf(anywhere("PutRun", "id: x, run: {args: [a]}")).GetStatus().GetReason())
}

func TestTheStatusOfAJobKeepsTheLastRunThatHasNotMoved(t *testing.T) {
	f, move := twoSites(t, "")
	ctx, uid := t.Context(), f.deployment(req("GetDeployment", "environment: production")).GetUid()
	applied := must(f.Store.Run(ctx, uid, "apply-1"))
	applied.Removed, applied.RemoveTime = true, new(time.Now().Add(-time.Hour))
	require.NoError(t, f.Store.SaveRun(ctx, uid, applied))
	f.ok(anywhere("PutRun", "id: x"))
	require.NoError(t, move("x", "staging"))

	require.NoError(t, f.Store.Sweep(ctx, store.Retention{Runs: time.Minute}, time.Now()))
	assert.Equal(t, "apply-1", must(f.Store.NewestRun(ctx, uid)).GetId())
}

func TestARunThatIsCancelledDoesNotMove(t *testing.T) {
	f, move := twoSites(t, "trigger: manual")
	f.ok(anywhere("PutRun", "id: x"))
	f.ok(anywhere("CancelRun", "id: x"))
	f.storesNothing(func() { assert.ErrorIs(t, move("x", "staging"), store.ErrNotFound) })
}

func TestALogThatIsFollowedComesFromWhereTheRunHasMoved(t *testing.T) {
	f, move := twoSites(t, "trigger: manual")
	ctx, uid := t.Context(), f.get().GetUid()
	f.ok(anywhere("PutRun", "id: x"))
	next := f.protocol(f, anywhere("StreamLogs", "follow: true"))
	require.NoError(t, move("x", "staging"))

	run := must(f.Store.Run(ctx, uid, "x"))
	run.Status, run.Removed, run.RemoveTime = &berthv1.RunStatus{Phase: berthv1.PhaseSucceeded, Settled: true}, true, new(time.Now())
	require.NoError(t, f.Store.SetRunLog(ctx, uid, "x", []*berthv1.LogLine{{Container: berthv1.MainContainer, Text: "done"}}))
	require.NoError(t, f.Store.SaveRun(ctx, uid, run))
	assert.Equal(t, "done", must(next()).(*berthv1.LogLine).GetText())
}
