package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"
)

const oneDay = 24 * time.Hour

// A Dimension is what usage can be grouped by: one of the variables, or a label.
type Dimension struct{ column, label string }

// The dimensions that are not labels.
var (
	ByProject     = Dimension{column: "project"}
	ByEnvironment = Dimension{column: "environment"}
	ByDeployment  = Dimension{column: "name"}
	ByGPUType     = Dimension{column: "gpu_type"}
)

// ByLabel returns the dimension of a label's values.
func ByLabel(key string) Dimension { return Dimension{label: key} }

// A UsageQuery chooses usage, and says how to sum it.
type UsageQuery struct {
	Filter
	// Deleted includes the projects that have been deleted.
	Deleted bool
	GroupBy []Dimension
	// Edges are the start of each interval, and the end of the last.
	Edges []time.Time
	Limit int
}

// A UsageSum is one group's hours in one interval.
type UsageSum struct {
	// Interval is the index of its first edge.
	Interval int `gorm:"column:slot"`
	// Group has a value for each dimension, which is nil for a label that is missing.
	Group                                []*string `gorm:"column:names;serializer:json"`
	PodHours, PricedHours, UnpricedHours float64
	CPUHours                             float64 `gorm:"column:cpu_hours"`
	MemoryGiBHours                       float64 `gorm:"column:memory_gib_hours"`
	GPUHours                             float64 `gorm:"column:gpu_hours"`
	USD                                  float64 `gorm:"column:usd"`
}

// sumUsage reads the whole days from their sums, and from the spans only the
// time before and after those, and the pods that are still on a node. Spans that
// cover the same time are added up before they are cut into intervals.
const sumUsage = `
	WITH accounts AS MATERIALIZED (@accounts),
	spans AS (
		SELECT names, greatest(start_time, @start) AS since, least(end_time, @first) AS till, cores, memory_gib, gpus, usd_per_hour
		FROM usage_spans JOIN accounts ON id = account
		WHERE end_time IS NOT NULL AND tstzrange(start_time, end_time, '[]') && tstzrange(@start, @first)
		UNION ALL
		SELECT names, greatest(start_time, @last), least(end_time, @end), cores, memory_gib, gpus, usd_per_hour
		FROM usage_spans JOIN accounts ON id = account
		WHERE end_time IS NOT NULL AND tstzrange(start_time, end_time, '[]') && tstzrange(@last, @end)
		UNION ALL
		SELECT names, greatest(start_time, @start), least(time, @end), cores, memory_gib, gpus, usd_per_hour
		FROM usage_spans JOIN accounts ON id = account JOIN usage_heartbeats USING (environment)
		WHERE end_time IS NULL
	), rates AS (
		SELECT names, date_part('epoch', since) AS since, date_part('epoch', till) AS till, count(*) AS pods, count(usd_per_hour) AS priced,
			sum(cores) AS cores, sum(memory_gib) AS memory_gib, sum(gpus) AS gpus, coalesce(sum(usd_per_hour), 0) AS usd
		FROM spans WHERE till > since GROUP BY names, spans.since, spans.till
	), parts AS (
		SELECT width_bucket(date_part('epoch', day), CAST(@edges AS float8[])) AS slot, names,
			pod_hours, cpu_hours, memory_gib_hours, gpu_hours, usd, priced_hours, unpriced_hours
		FROM usage_days JOIN accounts ON id = account WHERE day >= @first AND day < @last
		UNION ALL
		SELECT slot, names, hours * pods, hours * cores, hours * memory_gib, hours * gpus, hours * usd, hours * priced, hours * (pods - priced)
		FROM rates, generate_series(width_bucket(since, CAST(@edges AS float8[])), width_bucket(till, CAST(@edges AS float8[]))) slot,
			LATERAL (SELECT (least(till, (CAST(@edges AS float8[]))[slot + 1]) - greatest(since, (CAST(@edges AS float8[]))[slot])) / 3600 AS hours) part
		WHERE hours > 0 AND slot <= @intervals
	)
	SELECT slot - 1 AS slot, to_json(names) AS names, sum(pod_hours) AS pod_hours, sum(cpu_hours) AS cpu_hours, sum(memory_gib_hours) AS memory_gib_hours,
		sum(gpu_hours) AS gpu_hours, sum(usd) AS usd, sum(priced_hours) AS priced_hours, sum(unpriced_hours) AS unpriced_hours
	FROM parts GROUP BY parts.slot, parts.names ORDER BY parts.slot, parts.names LIMIT @limit`

// SumUsage returns the sums that are not zero, by interval and then by group.
func (s *Store) SumUsage(ctx context.Context, q UsageQuery) (sums []UsageSum, err error) {
	seconds, err := json.Marshal(convert(q.Edges, func(edge *time.Time) float64 { return float64(edge.UnixMicro()) / 1e6 }))
	if err != nil {
		return nil, err
	}
	first, last := wholeDays(q.Edges)
	err = s.Transact(ctx, func(tx *Store) error {
		// Only the values tell which index serves. Compiling would take longer than the query.
		if err := tx.db.Exec("SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true), set_config('work_mem', '32MB', true)").Error; err != nil {
			return err
		}
		return tx.db.Raw(sumUsage, map[string]any{
			"accounts": q.accounts(tx.db), "start": q.Edges[0], "first": first, "last": last, "end": q.Edges[len(q.Edges)-1],
			"edges": fmt.Sprintf("{%s}", strings.Trim(string(seconds), "[]")), "intervals": len(q.Edges) - 1, "limit": q.Limit,
		}).Scan(&sums).Error
	})
	return sums, err
}

// wholeDays returns the days that no edge cuts, if there is a run of them, and else the last edge twice.
func wholeDays(edges []time.Time) (first, last time.Time) {
	end := edges[len(edges)-1]
	first, last = edges[0].Add(oneDay-1).Truncate(oneDay), end.Truncate(oneDay)
	for _, edge := range edges[1 : len(edges)-1] {
		if !edge.Truncate(oneDay).Equal(edge) {
			return end, end
		}
	}
	if !first.Before(last) {
		return end, end
	}
	return first, last
}

// accounts selects those that count, each with the names of its group.
func (q UsageQuery) accounts(db *gorm.DB) *gorm.DB {
	var (
		names []string
		keys  []any
	)
	for _, d := range q.GroupBy {
		if d.column != "" {
			names = append(names, d.column)
		} else {
			names, keys = append(names, "labels ->> ?"), append(keys, d.label)
		}
	}
	query := q.narrow(db.Table("usage_accounts")).Select(`id, environment, ARRAY[`+strings.Join(names, ", ")+`]::text[] COLLATE "C" AS names`, keys...)
	if !q.Deleted {
		query = query.Where("project_uid IN (SELECT uid FROM projects)")
	}
	return query
}

// StaleEnvironments returns the last heartbeat of each environment that has had
// none since a time, and that had pods of the query's on a node by then.
func (s *Store) StaleEnvironments(ctx context.Context, q UsageQuery, since time.Time) (map[string]time.Time, error) {
	var rows []struct {
		Environment string
		Time        time.Time
	}
	db := s.db.WithContext(ctx)
	err := db.Raw(`
		SELECT environment, time FROM usage_heartbeats h JOIN environments ON name = environment
		WHERE time < ? AND EXISTS (SELECT FROM (?) a JOIN usage_spans ON id = account WHERE a.environment = h.environment AND end_time IS NULL)`,
		since, q.accounts(db)).Scan(&rows).Error
	stale := map[string]time.Time{}
	for _, row := range rows {
		stale[row.Environment] = row.Time
	}
	return stale, err
}
