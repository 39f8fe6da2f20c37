package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm/clause"
	"k8s.io/apimachinery/pkg/labels"
)

// MaxReadings is the most pods that one call takes, which keeps its transaction short.
const MaxReadings = 500

// Meter stores readings of an environment's pods, at most one of each. A reading
// that is given again changes nothing. The caller has to keep others from metering
// the same environment meanwhile.
func (s *Store) Meter(ctx context.Context, environment string, readings []Reading, now time.Time) error {
	db := s.db.WithContext(ctx)
	projects, err := s.projectsByNamespace(ctx, environment)
	if err != nil {
		return err
	}
	var stored []spanRow
	pods := convert(readings, func(r *Reading) string { return r.Pod })
	if err := db.Where("pod IN ?", pods).Order("start_time").Find(&stored).Error; err != nil {
		return err
	}
	newest := map[string]*spanRow{}
	for _, span := range stored {
		newest[span.Pod] = &span
	}

	var spans []spanRow
	accounts := map[string]accountRow{}
	for _, r := range readings {
		account, known := projects[r.Namespace]
		if last := newest[r.Pod]; !known {
			// It was left running, and its project has been deleted since.
			if last != nil && last.EndTime == nil {
				spans = append(spans, last.until(earliest(r.End, now)))
			}
			continue
		}
		account.Name, account.GPUType, account.Labels = r.Deployment, r.GPUType, labels.Merge(r.Labels, nil) // Never nil, which would be NULL.
		account = account.identified()
		for _, span := range follow(newest[r.Pod], r, account.ID, now) {
			if spans = append(spans, span); span.Account == account.ID {
				accounts[account.ID] = account
			}
		}
	}
	if len(accounts) > 0 {
		if err := db.Clauses(clause.OnConflict{DoNothing: true}).Create(slices.Collect(maps.Values(accounts))).Error; err != nil {
			return err
		}
	}
	if len(spans) == 0 {
		return nil
	}
	// The only span with an end that can be met again is one of no length, which has added nothing to its day.
	return db.Clauses(clause.OnConflict{UpdateAll: true}).Create(spans).Error
}

// earliest takes a time of zero for one that has yet to come.
func earliest(end, now time.Time) time.Time {
	if end.IsZero() || end.After(now) {
		return now
	}
	return end
}

// projectsByNamespace returns the part of an account that follows from a pod's namespace.
func (s *Store) projectsByNamespace(ctx context.Context, environment string) (map[string]accountRow, error) {
	var rows []struct{ Namespace, Project, UID string }
	err := s.db.WithContext(ctx).Raw(
		"SELECT n.name AS namespace, n.project, p.uid FROM namespaces n JOIN projects p ON p.name = n.project WHERE n.environment = ?", environment).Scan(&rows).Error
	projects := make(map[string]accountRow, len(rows))
	for _, row := range rows {
		projects[row.Namespace] = accountRow{ProjectUID: row.UID, Project: row.Project, Environment: environment}
	}
	return projects, err
}

// OpenPods returns the UIDs of an environment's pods that are on a node, as far as is stored.
func (s *Store) OpenPods(ctx context.Context, environment string) (pods []string, err error) {
	err = s.db.WithContext(ctx).Raw(
		"SELECT pod FROM usage_spans JOIN usage_accounts ON id = account WHERE end_time IS NULL AND environment = ?", environment).Scan(&pods).Error
	return pods, err
}

// EndVanished ends the span of a pod that went unseen: at the environment's last
// heartbeat, or at a later sign of its life, which may be zero.
func (s *Store) EndVanished(ctx context.Context, environment, pod string, sign time.Time) error {
	return s.db.WithContext(ctx).Exec(`
		UPDATE usage_spans SET vanished = true, end_time = greatest(start_time, ?, (SELECT time FROM usage_heartbeats WHERE environment = ?))
		WHERE pod = ? AND end_time IS NULL`, sign, environment, pod).Error
}

// Heartbeat says that what is stored of an environment's pods was true at that time.
func (s *Store) Heartbeat(ctx context.Context, environment string, at time.Time) error {
	return s.db.WithContext(ctx).Exec(`
		INSERT INTO usage_heartbeats VALUES (?, ?)
		ON CONFLICT (environment) DO UPDATE SET time = greatest(usage_heartbeats.time, excluded.time)`, environment, at).Error
}
