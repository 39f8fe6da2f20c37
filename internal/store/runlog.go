package store

import (
	"context"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

type runLogRow struct {
	DeploymentUID, RunID string
	Line                 int
	Body                 message[*berthv1.LogLine]
}

func (runLogRow) TableName() string { return "run_logs" }

// SetRunLog replaces the lines that are kept of a run's log, unless there are none.
func (s *Store) SetRunLog(ctx context.Context, deploymentUID, runID string, lines []*berthv1.LogLine) error {
	if len(lines) == 0 {
		return nil
	}
	rows := make([]runLogRow, len(lines))
	for i, line := range lines {
		rows[i] = runLogRow{deploymentUID, runID, i, message[*berthv1.LogLine]{line}}
	}
	db := s.db.WithContext(ctx)
	if err := db.Delete(&runLogRow{}, "deployment_uid = ? AND run_id = ?", deploymentUID, runID).Error; err != nil {
		return err
	}
	return db.Create(rows).Error
}

// RunLog returns them.
func (s *Store) RunLog(ctx context.Context, deploymentUID, runID string) ([]*berthv1.LogLine, error) {
	var rows []runLogRow
	err := s.db.WithContext(ctx).Order("line").Find(&rows, "deployment_uid = ? AND run_id = ?", deploymentUID, runID).Error
	return convert(rows, func(r *runLogRow) *berthv1.LogLine { return r.Body.m }), err
}
