package store

import (
	"context"

	"gorm.io/gorm"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A placed run has a row in each environment that it has been in. All but the last are Moved.

type locatedRunRow struct {
	Row         runRow `gorm:"embedded"`
	Environment string
}

func (r *locatedRunRow) run() *Run {
	run := r.Row.run()
	run.Environment = r.Environment
	return run
}

// runsOf selects the runs of a project's jobs of one name, in every environment.
func (s *Store) runsOf(ctx context.Context, key Key) *gorm.DB {
	return s.db.WithContext(ctx).Table("runs").Select("runs.*, environment").
		Joins("JOIN deployments ON uid = deployment_uid").Where("project = ? AND name = ?", key.Project, key.Name)
}

// RunsByID returns the runs with an id, oldest first, whatever the key's environment.
func (s *Store) RunsByID(ctx context.Context, key Key, id string) ([]*Run, error) {
	var rows []locatedRunRow
	err := s.runsOf(ctx, key).Where("id = ?", id).Order("seq").Find(&rows).Error
	return convert(rows, (*locatedRunRow).run), err
}

// RunsOf returns a page of a job's runs, newest first, and the next page's token.
// The key's environment may be berthv1.All, and a run that has moved is then listed once.
func (s *Store) RunsOf(ctx context.Context, key Key, within Scopes, page Page) ([]*Run, string, error) {
	query := within.narrow(s.runsOf(ctx, key))
	if key.Environment == berthv1.All {
		query = query.Where("NOT moved")
	} else {
		// By uid, so that the index gives the order.
		query = query.Where("deployment_uid = (?)", key.narrow(s.db.Table("deployments").Select("uid")))
	}
	rows, next, err := newestFirst("seq", func(r *locatedRunRow) int64 { return r.Row.Seq }).page(query, page)
	return convert(rows, (*locatedRunRow).run), next, err
}

// LockRun returns a run, and keeps it from being changed or cancelled until the transaction ends.
func (s *Store) LockRun(ctx context.Context, deploymentUID, id string) (*Run, error) {
	var row runRow
	if err := s.db.WithContext(ctx).Clauses(forUpdate).Take(&row, "deployment_uid = ? AND id = ?", deploymentUID, id).Error; err != nil {
		return nil, err
	}
	return row.run(), nil
}
