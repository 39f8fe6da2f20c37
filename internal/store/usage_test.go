//go:build integration

package store_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/store"
)

func at(hours float64) time.Time { return noon.Add(time.Duration(hours * float64(time.Hour))) }

// newMetered returns a fixture in which demo has a namespace in staging.
func newMetered(t *testing.T) fixture {
	f := newFixture(t)
	require.NoError(t, f.ClaimNamespace(t.Context(), "demo", environment("staging", "one").Environment, "demo-staging"))
	return f
}

// reading is of a new pod of one core, which starts at noon.
func reading() store.Reading {
	return store.Reading{Pod: uuid.NewString(), Namespace: "demo-staging", Deployment: "scorer", Start: noon, Rate: store.Rate{Cores: 1}}
}

func (f fixture) meter(now time.Time, readings ...store.Reading) {
	f.t.Helper()
	require.NoError(f.t, f.Meter(f.t.Context(), "staging", readings, now))
	require.NoError(f.t, f.Heartbeat(f.t.Context(), "staging", now))
}

func (f fixture) sums(edges []time.Time, groupBy ...store.Dimension) []store.UsageSum {
	f.t.Helper()
	sums, err := f.SumUsage(f.t.Context(), store.UsageQuery{Filter: store.Filter{Within: store.Everywhere}, GroupBy: groupBy, Edges: edges, Limit: 10_000})
	require.NoError(f.t, err)
	return sums
}

// total is the same from the days' sums and from the spans.
func (f fixture) total() store.UsageSum {
	f.t.Helper()
	byDay, bySpan := f.sums([]time.Time{at(-100), at(1000)}), f.sums([]time.Time{at(-100), at(999), at(1000)})
	require.Len(f.t, byDay, 1)
	require.Equal(f.t, byDay, bySpan)
	return byDay[0]
}

func TestSumsAgreeWithAddingUpEachPod(t *testing.T) {
	f, random, now := newMetered(t), rand.New(rand.NewPCG(1, 2)), at(400)
	moment := func() time.Time {
		// Many are on the hour, and so on an edge.
		return at(random.Float64() * 400).Truncate([]time.Duration{time.Second, time.Hour, 24 * time.Hour}[random.IntN(3)])
	}
	pods := make([]store.Reading, 300)
	for i := range pods {
		r := reading()
		r.Deployment, r.Start = fmt.Sprint("model-", random.IntN(3)), moment()
		r.Rate = store.Rate{Cores: random.Float64(), MemoryGiB: random.Float64(), GPUs: float64(random.IntN(5)) / 4}
		if i%4 > 0 {
			r.USDPerHour = new(random.Float64())
		}
		if i%2 == 0 {
			f.meter(r.Start, r)
		}
		if end := moment(); !end.Before(r.Start) {
			r.End = end
		}
		pods[i] = r
	}
	f.meter(now, pods...)
	f.meter(now, pods...)

	for range 40 {
		edges := []time.Time{moment()}
		end, step := edges[0].Add(moment().Sub(at(-24))), []time.Duration{time.Hour, 24 * time.Hour, 1e6 * time.Hour}[random.IntN(3)]
		for edge := edges[0].Truncate(step).Add(step); edge.Before(end); edge = edge.Add(step) {
			edges = append(edges, edge)
		}
		edges = append(edges, end)

		want, got := map[string]float64{}, map[string]float64{}
		add := func(to map[string]float64, interval int, name string, amounts ...float64) {
			for i, amount := range amounts {
				to[fmt.Sprint(interval, " ", name, " ", i)] += amount
			}
		}
		for i := range len(edges) - 1 {
			for _, r := range pods {
				till := slices.MinFunc([]time.Time{cmp.Or(r.End, now), edges[i+1]}, time.Time.Compare)
				if h := till.Sub(slices.MaxFunc([]time.Time{r.Start, edges[i]}, time.Time.Compare)).Hours(); h > 0 && r.USDPerHour == nil {
					add(want, i, r.Deployment, h, h*r.Cores, h*r.MemoryGiB, h*r.GPUs, 0, 0, h)
				} else if h > 0 {
					add(want, i, r.Deployment, h, h*r.Cores, h*r.MemoryGiB, h*r.GPUs, h**r.USDPerHour, h, 0)
				}
			}
		}
		for _, s := range f.sums(edges, store.ByDeployment) {
			add(got, s.Interval, *s.Group[0], s.PodHours, s.CPUHours, s.MemoryGiBHours, s.GPUHours, s.USD, s.PricedHours, s.UnpricedHours)
		}
		require.InDeltaMapValues(t, want, got, 1e-6, "from %v to %v by %v", edges[0], end, step)
	}
}

func TestAPodThatStaysCostsNoWriteAndCountsUntilTheHeartbeat(t *testing.T) {
	f, r := newMetered(t), reading()
	r.USDPerHour = new(2.0)
	f.meter(at(1), r)
	const version = "SELECT sum(xmin::text::bigint) FROM (SELECT xmin FROM usage_spans UNION ALL SELECT xmin FROM usage_accounts) AS t"
	before := f.count(version)

	r.USDPerHour = new(2.0)
	f.meter(at(30), r)
	assert.Equal(t, before, f.count(version))
	assert.InDelta(t, 60, f.total().USD, 1e-9)
}

func TestAReadingFromBeforeAPodsEndChangesNothing(t *testing.T) {
	f, running := newMetered(t), reading()
	ended := running
	ended.End = at(2)
	f.meter(at(3), ended)
	f.meter(at(9), running)
	assert.InDelta(t, 2, f.total().CPUHours, 1e-9)
}

func TestAPodThatVanishesEndsAtItsLastSignAndGoesOnIfItTurnsUp(t *testing.T) {
	f, silent, stopped := newMetered(t), reading(), reading()
	stopped.Cores = 100
	f.meter(at(1), silent, stopped)
	require.NoError(t, f.EndVanished(t.Context(), "staging", silent.Pod, time.Time{}))
	require.NoError(t, f.EndVanished(t.Context(), "staging", stopped.Pod, at(2)))
	require.NoError(t, f.Heartbeat(t.Context(), "staging", at(5)))
	assert.InDelta(t, 201, f.total().CPUHours, 1e-9)

	f.meter(at(7), silent)
	assert.InDelta(t, 207, f.total().CPUHours, 1e-9)
	open, err := f.OpenPods(t.Context(), "staging")
	require.NoError(t, err)
	assert.Equal(t, []string{silent.Pod}, open)
}

func TestAChangeToARunningPodHoldsFromThenButAFirstPriceFromTheStart(t *testing.T) {
	f, r := newMetered(t), reading()
	f.meter(at(1), r)
	assert.InDelta(t, 1, f.total().UnpricedHours, 1e-9)
	r.USDPerHour = new(10.0)
	f.meter(at(2), r)
	r.Labels = map[string]string{"team": "risk"}
	f.meter(at(3), r)
	r.USDPerHour = new(100.0)
	f.meter(at(4), r)
	r.USDPerHour, r.End = nil, at(6) // Its node has gone.
	f.meter(at(7), r)

	assert.Equal(t, []store.UsageSum{
		{Group: []*string{new("risk")}, PodHours: 3, PricedHours: 3, CPUHours: 3, USD: 210},
		{Group: []*string{nil}, PodHours: 3, PricedHours: 3, CPUHours: 3, USD: 30},
	}, f.sums([]time.Time{at(-100), at(100)}, store.ByLabel("team")))
}

func TestAPodInNoProjectsNamespaceIsNotCounted(t *testing.T) {
	f, r := newMetered(t), reading()
	r.Namespace = "kube-system"
	f.meter(at(1), r)
	assert.Empty(t, f.sums([]time.Time{noon, at(1)}))
}

func TestOldUsageIsSweptByWholeDays(t *testing.T) {
	f, old, long, open := newMetered(t), reading(), reading(), reading()
	old.Deployment, old.End, long.End = "old", at(1), at(70)
	f.meter(at(100), old, long, open)
	const keep = 48 * time.Hour

	require.NoError(t, f.Sweep(t.Context(), store.Retention{Usage: keep}, at(100)))
	assert.InDelta(t, 34+64, f.sums([]time.Time{at(36), at(200)})[0].CPUHours, 1e-9, "the first day that is kept is whole")
	assert.Equal(t, []int{1, 2, 2}, each([]string{"accounts", "spans", "days"}, func(table string) int { return f.count("SELECT count(*) FROM usage_" + table) }))

	require.NoError(t, f.Sweep(t.Context(), store.Retention{Usage: keep}, at(1000)))
	assert.Equal(t, 1, f.count("SELECT count(*) FROM usage_spans"), "a pod that is on a node stays")
	require.NoError(t, f.DeleteEnvironment(t.Context(), "staging"))
	require.NoError(t, f.Sweep(t.Context(), store.Retention{Usage: keep}, at(1000)))
	assert.Zero(t, f.count("SELECT count(*) FROM usage_accounts"))
}
