package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Retention says how much history is kept. A value of zero keeps all.
type Retention struct {
	// Revisions is how many of each deployment's newest stay.
	Revisions int
	// Runs counts from when a run's pods were removed.
	Runs, Events, Audit time.Duration
	// Usage goes by whole days in UTC.
	Usage time.Duration
}

// sweepBatch keeps each statement's locks short.
const sweepBatch = 1000

// Sweep deletes what has outlived its retention. Servers may do so at the same time.
// A table that fails does not keep the others from being swept.
func (s *Store) Sweep(ctx context.Context, keep Retention, now time.Time) error {
	var failures []error
	firstDay := now.Add(-keep.Usage).Truncate(oneDay)
	for _, old := range []struct {
		table, condition string
		value            time.Time
		applies          bool
	}{
		// The newest is its deployment's status.
		{
			"runs", "removed AND remove_time < ? AND EXISTS (SELECT FROM runs later WHERE later.deployment_uid = t.deployment_uid AND later.seq > t.seq AND (t.moved OR NOT later.moved))",
			now.Add(-keep.Runs), keep.Runs > 0,
		},
		{"events", "time < ?", now.Add(-keep.Events), keep.Events > 0},
		{"audit", "time < ?", now.Add(-keep.Audit), keep.Audit > 0},
		{"usage_spans", "end_time IS NOT NULL AND tstzrange(start_time, end_time, '[]') << tstzrange(?, NULL)", firstDay, keep.Usage > 0},
		// Nobody is left to end the spans of an environment that was deleted.
		{
			"usage_spans", `end_time IS NULL AND account IN (
				SELECT id FROM usage_accounts JOIN usage_heartbeats USING (environment) WHERE time < ? AND environment NOT IN (SELECT name FROM environments))`,
			firstDay, keep.Usage > 0,
		},
		{"usage_days", "day < ?", firstDay, keep.Usage > 0},
		{
			"usage_accounts", "NOT EXISTS (SELECT FROM usage_spans WHERE account = t.id) AND NOT EXISTS (SELECT FROM usage_days WHERE account = t.id AND day >= ?)",
			firstDay, keep.Usage > 0,
		},
		// A day late, so that its holder is told that it has expired.
		{"tokens", "role = '' AND expire_time < ?", now.Add(-24 * time.Hour), true},
		{"tombstones", "time < ?", now.Add(-30 * 24 * time.Hour), true},
		{"servers", "expire_time < ?", now.Add(-time.Hour), true},
	} {
		statement := fmt.Sprintf("DELETE FROM %s WHERE ctid = ANY (ARRAY (SELECT ctid FROM %[1]s t WHERE %s LIMIT %d FOR UPDATE SKIP LOCKED))", old.table, old.condition, sweepBatch)
		for more := old.applies; more; {
			result := s.db.WithContext(ctx).Exec(statement, old.value)
			if result.Error != nil {
				failures = append(failures, fmt.Errorf("delete old %s: %w", old.table, result.Error))
			}
			more = result.RowsAffected == sweepBatch
		}
	}
	if keep.Revisions > 0 {
		failures = append(failures, s.sweepRevisions(ctx, keep.Revisions))
	}
	return errors.Join(failures...)
}
