//go:build integration

package server_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/server/servertest"
	"github.com/berth-ml/berth/internal/store"
)

// lastEvening is two hours before a month ends.
var lastEvening = time.Date(2025, 1, 31, 22, 0, 0, 0, time.UTC)

// fourHours is a pod with so many cores.
func fourHours(cores float64, team string) store.Reading {
	r := store.Reading{Deployment: "app", Start: lastEvening, End: lastEvening.Add(4 * time.Hour), Rate: store.Rate{Cores: cores}}
	if team != "" {
		r.Labels = map[string]string{"team": team}
	}
	return r
}

func (f fixture) report(fields string) *berthv1.Usage {
	f.t.Helper()
	return f.ok(with(req("GetUsage", "start_time: '2025-01-01T00:00:00Z', end_time: '2025-03-01T00:00:00Z'"), "%s", fields)).(*berthv1.Usage)
}

func TestUsageIsCutGroupedAndFiltered(t *testing.T) {
	f := newFixture(t)
	priced := fourHours(1, "risk")
	priced.MemoryGiB, priced.GPUs, priced.GPUType, priced.USDPerHour = 2, 0.25, "t4", new(0.5)
	f.Meter(t, "demo", "staging", time.Now(), priced, fourHours(10, ""))

	f.bothWays(func(t *testing.T, f fixture) {
		const january, february = "start_time: '2025-01-31T23:00:00Z', end_time: '2025-02-01T00:00:00Z'", "start_time: '2025-02-01T00:00:00Z', end_time: '2025-03-01T00:00:00Z'"
		assertSame(t, parse(&berthv1.Usage{}, fmt.Sprintf(`start_time: '2025-01-31T23:00:00Z', end_time: '2025-03-01T00:00:00Z', rows: [
			{%[1]s, labels: {team: risk}, gpu_type: t4, amounts: {pod_hours: 1, cpu_hours: 1, memory_gib_hours: 2, gpu_hours: 0.25, usd: 0.5}},
			{%[1]s, amounts: {pod_hours: 1, cpu_hours: 10, unpriced_pod_hours: 1}},
			{%[2]s, labels: {team: risk}, gpu_type: t4, amounts: {pod_hours: 2, cpu_hours: 2, memory_gib_hours: 4, gpu_hours: 0.5, usd: 1}},
			{%[2]s, amounts: {pod_hours: 2, cpu_hours: 20, unpriced_pod_hours: 2}}],
			total: {pod_hours: 6, cpu_hours: 33, memory_gib_hours: 6, gpu_hours: 0.75, usd: 1.5, unpriced_pod_hours: 3}`, january, february)),
			f.report("start_time: '2025-01-31T23:00:00Z', interval: month, group_by: 'label:team,gpu_type'"))

		for filter, want := range map[string]float64{
			"label_selector: team=risk": 4, "label_selector: '!team'": 40, "label_selector: 'team in (a,risk)', group_by: 'label:b'": 4,
			"deployment: app, project: demo, environment: staging, interval: hour, end_time: '2025-02-02T00:00:00Z'": 44, "deployment: other": 0,
		} {
			assert.InDelta(t, want, f.report(filter).GetTotal().GetCpuHours(), 1e-9, filter)
		}
		assert.Nil(t, f.report("label_selector: '!team'").GetTotal().Usd, "no price is not a price of zero")
	})
}

func TestUsageIsSeenByItsViewersAndOutlivesItsProjectForAdminsAlone(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.Meter(t, "demo", "staging", time.Now(), fourHours(1, ""))
	f.Meter(t, "demo", "qa", time.Now(), fourHours(10, ""))
	f.Meter(t, "risk", "staging", time.Now(), fourHours(100, ""))
	cores := func(f fixture, fields string) float64 { return f.report(fields).GetTotal().GetCpuHours() / 4 }
	for holder, want := range map[string]float64{"project: demo": 11, "project: demo, environment: qa": 10, "environment: staging": 101} {
		assert.InDelta(t, want, cores(f.holding("role: viewer, "+holder), ""), 1e-9, holder)
	}

	f.ok(req("DeleteProject", "name: risk"))
	assert.InDelta(t, 100, cores(f, "project: risk"), 1e-9)
	f.refused(req("GetUsage", "project: rsik"), codes.NotFound, `project "rsik" does not exist`)
	f.ok(req("PutProject", "name: risk"))
	f.Meter(t, "risk", "staging", time.Now(), fourHours(1000, ""))
	assert.InDelta(t, 1000, cores(f.holding("role: admin, project: risk"), ""), 1e-9)
	assert.InDelta(t, 1100, cores(f, "project: risk"), 1e-9)
}

func TestUsageNamesTheEnvironmentsThatItIsBehindOn(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	running, seen := fourHours(1, ""), lastEvening.Add(time.Hour)
	running.End = time.Time{}
	f.Meter(t, "demo", "staging", seen, running)

	report := f.report("")
	assert.InDelta(t, 1, report.GetTotal().GetCpuHours(), 1e-9)
	assert.Equal(t, seen, report.GetStaleEnvironments()["staging"].AsTime())
	assert.Empty(t, f.report("end_time: '2025-01-31T23:00:00Z'").GetStaleEnvironments())
	assert.Empty(t, f.holding("role: viewer, project: risk").report("").GetStaleEnvironments())
}

func TestABadQuestionAboutUsageNamesItsField(t *testing.T) {
	f := newFixture(t)
	f.refuseAlike(
		refusal{req("GetUsage", "group_by: projcet"), "group_by", `did you mean "project"`},
		refusal{req("GetUsage", "group_by: 'project,project'"), "group_by", "twice"},
		refusal{req("GetUsage", "group_by: 'project,'"), "group_by", `"" is not project`},
		refusal{req("GetUsage", `group_by: "label:a'b"`), "group_by", "is not the key of a label"},
		refusal{req("GetUsage", "group_by: 'a,b,c,d,e,f,g,h,i'"), "group_by", "may have 8"},
		refusal{req("GetUsage", "interval: hour, start_time: '2020-01-01T00:00:00Z'"), "interval", "more than 1000 hours"},
		refusal{req("GetUsage", "start_time: '9999-01-01T00:00:00Z'"), "start_time", "is not before the end"},
		refusal{req("GetUsage", "end_time: '0001-01-01T00:00:00Z'"), "end_time", "from 1970"},
		refusal{req("GetUsage", "label_selector: 'a>1'"), "label_selector", "compares numbers"},
	)

	many := make([]store.Reading, 60)
	for i := range many {
		many[i] = store.Reading{Deployment: fmt.Sprint("app-", i), Start: lastEvening}
	}
	f.Meter(t, "demo", "staging", time.Now(), many...)
	_ = refusal{
		req("GetUsage", "group_by: deployment, interval: hour, start_time: '2025-02-01T00:00:00Z', end_time: '2025-03-10T00:00:00Z'"), "group_by", "more than 50000 rows",
	}.check(f)
}
