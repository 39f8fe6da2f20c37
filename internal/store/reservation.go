package store

import (
	"context"

	"gorm.io/gorm/clause"
)

// An Amount is what counts towards a quota.
type Amount struct {
	Millicores, Memory, Milligpus int64
}

// QuotaUse is what a project has in one environment.
type QuotaUse struct {
	Environment string
	Amount
	Deployments, Secrets int32
}

type reservationRow struct {
	DeploymentUID string `gorm:"primaryKey"`
	RunID         string `gorm:"primaryKey"`
	Amount
}

func (reservationRow) TableName() string { return "reservations" }

// Reserve stores what a run takes, or, for "", the deployment itself. The caller holds the project's lock.
func (s *Store) Reserve(ctx context.Context, deploymentUID, runID string, amount Amount) error {
	return s.db.WithContext(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(&reservationRow{deploymentUID, runID, amount}).Error
}

// Reserved returns what Reserve has stored, or nothing.
func (s *Store) Reserved(ctx context.Context, deploymentUID, runID string) (amount Amount, err error) {
	err = s.db.WithContext(ctx).Model(&reservationRow{}).Where("deployment_uid = ? AND run_id = ?", deploymentUID, runID).Scan(&amount).Error
	return amount, err
}

func (s *Store) release(ctx context.Context, deploymentUID, runID string) error {
	return s.db.WithContext(ctx).Delete(&reservationRow{}, "deployment_uid = ? AND run_id = ?", deploymentUID, runID).Error
}

// QuotaUse returns what a project has in each environment of a scope in which it has anything.
func (s *Store) QuotaUse(ctx context.Context, scope Scope) (usage []QuotaUse, err error) {
	err = Scopes{scope}.narrow(s.db.WithContext(ctx).Table(`(
		SELECT project, environment, millicores, memory, milligpus, 0 AS deployments, 0 AS secrets FROM reservations JOIN deployments ON uid = deployment_uid
		UNION ALL SELECT project, environment, 0, 0, 0, 1, 0 FROM deployments
		UNION ALL SELECT project, environment, 0, 0, 0, 0, 1 FROM secrets) AS used`)).
		Select(`environment, least(sum(millicores), 9e18) AS millicores, least(sum(memory), 9e18) AS memory, least(sum(milligpus), 9e18) AS milligpus,
			sum(deployments) AS deployments, sum(secrets) AS secrets`).
		Group("environment").Scan(&usage).Error
	return usage, err
}
