//go:build integration

package store_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

const day = 24 * time.Hour

// pastRevision returns a revision of a service that sends traffic to earlier ones.
func pastRevision(image, outcome string, traffic ...int32) *berthv1.Revision {
	// Postgres can read no field of JSON that has a NUL.
	r := &berthv1.Revision{Outcome: outcome, Spec: &berthv1.Spec{Image: image, Files: map[string]string{"/a": "\x00"}, Service: &berthv1.Service{}}}
	for _, number := range traffic {
		r.Spec.Service.Traffic = append(r.Spec.Service.Traffic, &berthv1.TrafficTarget{Revision: number})
		r.TrafficRevisions = append(r.TrafficRevisions, &berthv1.Revision{Number: number})
	}
	return r
}

func wasReady(image string, traffic ...int32) *berthv1.Revision {
	return pastRevision(image, berthv1.PhaseReady, traffic...)
}

func hasFailed(image string, traffic ...int32) *berthv1.Revision {
	return pastRevision(image, berthv1.PhaseFailed, traffic...)
}

// withHistory stores a deployment with these revisions, numbered from 1.
func (f fixture) withHistory(name string, serving int32, revisions ...*berthv1.Revision) *berthv1.Deployment {
	f.t.Helper()
	d := f.accept(deployment(name), func(d *berthv1.Deployment) { d.Revision, d.Status.ServingRevision = int32(len(revisions)), serving })
	for i, r := range revisions {
		r.Number = int32(i + 1)
		require.NoError(f.t, f.AddRevision(f.t.Context(), d.GetUid(), r))
		require.NoError(f.t, f.SetOutcome(f.t.Context(), d.GetUid(), r.GetNumber(), r.GetOutcome()))
	}
	return d
}

// revisionsLeft returns their numbers, oldest first.
func (f fixture) revisionsLeft(d *berthv1.Deployment) []int32 {
	f.t.Helper()
	revisions, _, err := f.Revisions(f.t.Context(), d.GetUid(), page(1000, ""))
	require.NoError(f.t, err)
	return slices.Sorted(slices.Values(each(revisions, (*berthv1.Revision).GetNumber)))
}

func TestASweepSparesTheRevisionsThatAreNeeded(t *testing.T) {
	type history = []*berthv1.Revision
	keptPods := wasReady("d")
	keptPods.PodsRevision = 1
	steps := history{wasReady("a"), wasReady("b"), wasReady("b")}
	for percent := range int32(4) {
		step := wasReady("c", 2)
		step.Spec.Service.Traffic[0].Percent = percent
		steps = append(steps, step)
	}
	cases := map[string]struct {
		history history
		serving int32
		want    []int32
	}{
		"few":       {history{hasFailed("a"), hasFailed("b")}, 0, []int32{1, 2}},
		"none-good": {history{hasFailed("a"), hasFailed("b"), hasFailed("c"), hasFailed("d")}, 0, []int32{3, 4}},
		"all-good":  {history{wasReady("a"), wasReady("b"), wasReady("c"), wasReady("d"), wasReady("e")}, 5, []int32{3, 4, 5}},
		"serving":   {history{hasFailed("a"), hasFailed("b"), hasFailed("c"), hasFailed("d"), hasFailed("e")}, 2, []int32{2, 4, 5}},
		"last-good": {history{wasReady("a"), pastRevision("a", berthv1.PhaseSucceeded), hasFailed("b"), hasFailed("c"), hasFailed("d")}, 0, []int32{2, 4, 5}},
		"restarts":  {append(history{wasReady("a")}, slices.Repeat(history{wasReady("b")}, 25)...), 26, []int32{1, 25, 26}},
		"canary":    {append(steps, wasReady("c"), wasReady("c")), 9, []int32{2, 3, 7, 8, 9}},
		"traffic":   {history{wasReady("a"), wasReady("b"), wasReady("c"), wasReady("d"), wasReady("e"), hasFailed("f", 1)}, 5, []int32{1, 3, 4, 5, 6}},
		"traffic-of-the-serving": {
			history{wasReady("a"), wasReady("a"), wasReady("b", 1), hasFailed("c"), hasFailed("d"), hasFailed("e")}, 3, []int32{1, 2, 3, 5, 6},
		},
		"pods": {history{wasReady("d"), wasReady("d"), wasReady("d"), keptPods}, 4, []int32{1, 3, 4}},
	}
	f, deployments := newFixture(t), map[string]*berthv1.Deployment{}
	for name, c := range cases {
		deployments[name] = f.withHistory(name, c.serving, c.history...)
	}
	for range 2 {
		require.NoError(t, f.Sweep(t.Context(), store.Retention{Revisions: 2}, noon))
		for name, c := range cases {
			assert.Equal(t, c.want, f.revisionsLeft(deployments[name]), name)
		}
	}
}

func TestASweepLeavesADeploymentThatIsBeingChanged(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	busy, other := f.withHistory("busy", 0, hasFailed("a"), hasFailed("b")), f.withHistory("other", 0, hasFailed("a"), hasFailed("b"))
	require.NoError(t, f.Transact(ctx, func(tx *store.Store) error {
		_, err := tx.LockDeployment(ctx, store.KeyOf(busy))
		require.NoError(t, err)
		return f.Sweep(ctx, store.Retention{Revisions: 1}, noon)
	}))
	assert.Equal(t, []int32{1, 2}, f.revisionsLeft(busy))
	assert.Equal(t, []int32{2}, f.revisionsLeft(other))
}

func TestASweepDeletesOnlyRunsThatAreLongGoneAndKeepsTheRevisionsOfTheOthers(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	d := f.withHistory("train", 0, hasFailed("a"), hasFailed("b"), hasFailed("c"), hasFailed("d"), hasFailed("e"))
	long, lately := noon.Add(-31*day), noon.Add(-29*day)
	for _, run := range []*store.Run{
		{Run: &berthv1.Run{Id: "long-gone", Revision: 1}, RemoveTime: &long, Removed: true},
		{Run: &berthv1.Run{Id: "unfinished", Revision: 2}},
		{Run: &berthv1.Run{Id: "in-the-cluster", Revision: 3}, RemoveTime: &long},
		{Run: &berthv1.Run{Id: "lately-gone", Revision: 4}, RemoveTime: &lately, Removed: true},
		{Run: &berthv1.Run{Id: "newest", Revision: 4}, RemoveTime: &long, Removed: true},
	} {
		require.NoError(t, f.AddRun(ctx, d.GetUid(), run.Run))
		require.NoError(t, f.SaveRun(ctx, d.GetUid(), run))
		require.NoError(t, f.SetRunLog(ctx, d.GetUid(), run.GetId(), []*berthv1.LogLine{{}}))
	}

	require.NoError(t, f.Sweep(ctx, store.Retention{}, noon))
	assert.Equal(t, 5, f.count("SELECT count(*) FROM runs"), "zero keeps all")
	assert.Len(t, f.revisionsLeft(d), 5, "zero keeps all")

	require.NoError(t, f.Sweep(ctx, store.Retention{Revisions: 1, Runs: 30 * day}, noon))
	runs, _, err := f.RunsOf(ctx, store.KeyOf(d), store.Everywhere, page(10, ""))
	require.NoError(t, err)
	assert.Equal(t, []string{"newest", "lately-gone", "in-the-cluster", "unfinished"}, each(runs, (*store.Run).GetId))
	assert.Equal(t, 4, f.count("SELECT count(*) FROM run_logs"))
	assert.Equal(t, []int32{2, 3, 5}, f.revisionsLeft(d))
}

func TestServersThatSweepAtOnceDeleteAllOldEventsAndAuditEntries(t *testing.T) {
	f, ctx, now := newFixture(t), t.Context(), time.Now() // An event's time is the database's.
	require.NoError(t, f.AddEvent(ctx, deployment("scorer"), &berthv1.Event{}))
	require.Equal(t, 2500, f.count(`WITH added AS (
		INSERT INTO events (project, environment, deployment, deployment_uid, body, time)
		SELECT project, environment, deployment, deployment_uid, body, time - interval '31 days' FROM events, generate_series(1, 2500) RETURNING seq
	) SELECT count(*) FROM added`))
	for _, age := range []int{31, 59, 61} {
		require.NoError(t, f.AddAuditEntry(ctx, &berthv1.AuditEntry{Name: strconv.Itoa(age), Time: timestamppb.New(now.AddDate(0, 0, -age))}, false))
	}
	require.NoError(t, f.Sweep(ctx, store.Retention{}, now))
	require.Equal(t, 2504, f.count("SELECT (SELECT count(*) FROM events) + count(*) FROM audit"), "zero keeps all")

	var servers errgroup.Group
	for range 2 {
		servers.Go(func() error { return f.Sweep(ctx, store.Retention{Events: 30 * day, Audit: 60 * day}, now) })
	}
	require.NoError(t, servers.Wait())
	assert.Equal(t, 1, f.count("SELECT count(*) FROM events"))
	entries, _, err := f.AuditEntries(ctx, &berthv1.ListAuditEntriesRequest{}, store.Everywhere)
	require.NoError(t, err)
	assert.Equal(t, []string{"59", "31"}, each(entries, (*berthv1.AuditEntry).GetName))
}

func TestASweepForgetsOnlySignInsThatExpiredADayAgo(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	for _, token := range []*berthv1.Token{
		{Name: "long-over", ExpireTime: timestamppb.New(noon.Add(-2 * day))},
		{Name: "just-over", ExpireTime: timestamppb.New(noon.Add(-time.Hour))},
		{Name: "named", Role: berthv1.RoleViewer, ExpireTime: timestamppb.New(noon.Add(-2 * day))},
	} {
		require.NoError(t, f.CreateToken(ctx, store.Token{Token: token}, []byte(token.GetName())))
	}
	require.NoError(t, f.Sweep(ctx, store.Retention{}, noon))
	tokens, _, err := f.Tokens(ctx, store.Filter{Within: store.Everywhere}, page(10, ""))
	require.NoError(t, err)
	assert.Equal(t, []string{"just-over", "named"}, each(tokens, (*berthv1.Token).GetName))
}
