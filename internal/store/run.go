package store

import (
	"context"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A Run is the API's, with how far its Job has got.
type Run struct {
	*berthv1.Run
	// ObjectUID is that of its Job, once that is created.
	ObjectUID string
	// Released is set once the Job has been allowed to start.
	Released bool
	// RemoveTime is when the Job is due for removal. It is set with the outcome.
	RemoveTime *time.Time
	// Removed is set once nothing of the run is left in the cluster.
	Removed bool
	// CancelledBy is who has asked for it to stop. Only CancelRun stores it.
	CancelledBy string
	// MovingTo is the environment for which its Job is being taken back from the cluster.
	MovingTo string
	// Moved is set once it has gone there. What stays is over, and keeps its id from being used here.
	Moved bool
}

type runRow struct {
	DeploymentUID     string `gorm:"primaryKey"`
	ID                string `gorm:"primaryKey"`
	Seq               int64  `gorm:"->"`
	Body              message[*berthv1.Run]
	Revision          int32
	ObjectUID         string
	Released, Removed bool
	RemoveTime        *time.Time
	CancelledBy       string `gorm:"->"`
	MovingTo          string
	Moved             bool
}

func (runRow) TableName() string { return "runs" }

func newRunRow(deploymentUID string, run *Run) *runRow {
	return &runRow{
		DeploymentUID: deploymentUID, ID: run.GetId(), Revision: run.GetRevision(), Body: message[*berthv1.Run]{run.Run},
		ObjectUID: run.ObjectUID, Released: run.Released, Removed: run.Removed, RemoveTime: run.RemoveTime, MovingTo: run.MovingTo, Moved: run.Moved,
	}
}

func (r *runRow) run() *Run {
	return &Run{
		Run: r.Body.m, ObjectUID: r.ObjectUID, Released: r.Released, Removed: r.Removed, RemoveTime: r.RemoveTime,
		CancelledBy: r.CancelledBy, MovingTo: r.MovingTo, Moved: r.Moved,
	}
}

// AddRun stores a new run, and pins its secrets.
func (s *Store) AddRun(ctx context.Context, deploymentUID string, run *berthv1.Run) error {
	db := s.db.WithContext(ctx)
	if err := db.Create(newRunRow(deploymentUID, &Run{Run: run})).Error; err != nil {
		return err
	}
	return pinSecrets(db, deploymentUID, run.GetId(), run.GetSecrets())
}

// SaveRun stores a run's progress. It returns ErrNotFound instead of replacing
// the UID on record or undoing a move, which is what makes a run start once, ever.
func (s *Store) SaveRun(ctx context.Context, deploymentUID string, run *Run) error {
	db := s.db.WithContext(ctx)
	err := affected(db.Where("object_uid IN ? AND moved <= ?", []string{"", run.ObjectUID}, run.Moved).Select("*").Updates(newRunRow(deploymentUID, run)))
	if err == nil && run.GetStatus().GetSettled() {
		err = s.release(ctx, deploymentUID, run.GetId())
	}
	if err != nil || len(run.GetSecrets()) == 0 || !run.Released && !run.GetStatus().GetSettled() {
		return err
	}
	return pinSecrets(db, deploymentUID, run.GetId(), nil)
}

// CancelRun records who wants a run stopped. It returns ErrNotFound if the run
// is over, or someone has asked before.
func (s *Store) CancelRun(ctx context.Context, deploymentUID, id, author string) error {
	return affected(s.db.WithContext(ctx).Exec(
		"UPDATE runs SET cancelled_by = ? WHERE deployment_uid = ? AND id = ? AND cancelled_by = '' AND remove_time IS NULL", author, deploymentUID, id))
}

// NewestRun returns the run that was asked for last, of those that have not moved away.
func (s *Store) NewestRun(ctx context.Context, deploymentUID string) (*Run, error) {
	var row runRow
	if err := s.db.WithContext(ctx).Order("seq DESC").Take(&row, "deployment_uid = ? AND NOT moved", deploymentUID).Error; err != nil {
		return nil, err
	}
	return row.run(), nil
}

// CountOpenRuns returns how many runs are not over.
func (s *Store) CountOpenRuns(ctx context.Context, deploymentUID string) (n int64, err error) {
	err = s.db.WithContext(ctx).Model(&runRow{}).Where("deployment_uid = ? AND remove_time IS NULL", deploymentUID).Count(&n).Error
	return n, err
}

// Run returns a run.
func (s *Store) Run(ctx context.Context, deploymentUID, id string) (*Run, error) {
	var row runRow
	if err := s.db.WithContext(ctx).Take(&row, "deployment_uid = ? AND id = ?", deploymentUID, id).Error; err != nil {
		return nil, err
	}
	return row.run(), nil
}

// OpenRuns returns, oldest first, the runs that are not over or whose Job is
// due for removal.
func (s *Store) OpenRuns(ctx context.Context, deploymentUID string, now time.Time) ([]*Run, error) {
	var rows []runRow
	err := s.db.WithContext(ctx).Order("seq").
		Find(&rows, "deployment_uid = ? AND NOT removed AND (remove_time IS NULL OR remove_time <= ?)", deploymentUID, now).Error
	return convert(rows, (*runRow).run), err
}
