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
}

// sweepBatch keeps each statement's locks short.
const sweepBatch = 1000

// Sweep deletes what has outlived its retention. Servers may do so at the same time.
// A table that fails does not keep the others from being swept.
func (s *Store) Sweep(ctx context.Context, keep Retention, now time.Time) error {
	var failures []error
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
