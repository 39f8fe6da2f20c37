package store

import (
	"context"
	"maps"

	"gorm.io/gorm"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

type revisionRow struct {
	DeploymentUID string
	Number        int32
	Body          message[*berthv1.Revision]
	Outcome       string
	ImageDigests  map[string]string `gorm:"serializer:json"`
	Rollout       message[*berthv1.RolloutStatus]
}

func (revisionRow) TableName() string { return "revisions" }

func (r *revisionRow) revision() *berthv1.Revision {
	r.Body.m.Outcome, r.Body.m.ImageDigests, r.Body.m.Rollout = r.Outcome, r.ImageDigests, r.Rollout.m
	return r.Body.m
}

// AddRevision stores a deployment's next revision, and pins its secrets in
// place of the last one's. One before it that had no outcome yet is superseded.
func (s *Store) AddRevision(ctx context.Context, deploymentUID string, revision *berthv1.Revision) error {
	db := s.db.WithContext(ctx)
	if revision.GetNumber() > 1 {
		before := db.Model(&revisionRow{}).Where("deployment_uid = ? AND number = (SELECT max(number) FROM revisions WHERE deployment_uid = ?)", deploymentUID, deploymentUID)
		if err := before.Where("outcome = ?", berthv1.PhasePending).Update("outcome", berthv1.ReasonSuperseded).Error; err != nil {
			return err
		}
	}
	if err := pinRevision(db, deploymentUID, revision); err != nil {
		return err
	}
	return db.Create(&revisionRow{
		DeploymentUID: deploymentUID, Number: revision.GetNumber(), Body: message[*berthv1.Revision]{revision},
		Outcome: berthv1.PhasePending, ImageDigests: revision.GetImageDigests(), Rollout: message[*berthv1.RolloutStatus]{revision.GetRollout()},
	}).Error
}

func pinRevision(db *gorm.DB, deploymentUID string, revision *berthv1.Revision) error {
	versions := map[string]*berthv1.SecretVersion{}
	maps.Copy(versions, revision.LiveBaseline().GetSecrets())
	maps.Copy(versions, revision.GetSecrets())
	return pinSecrets(db, deploymentUID, "", versions)
}

// SetRollout stores the rollout of a deployment's newest revision. Once that has
// succeeded, it lets go of the secrets that only the baseline uses.
func (s *Store) SetRollout(ctx context.Context, deploymentUID string, revision *berthv1.Revision) error {
	db := s.db.WithContext(ctx)
	err := db.Model(&revisionRow{}).Where("deployment_uid = ? AND number = ?", deploymentUID, revision.GetNumber()).
		Update("rollout", message[*berthv1.RolloutStatus]{revision.GetRollout()}).Error
	if err != nil || revision.LiveBaseline() != nil {
		return err
	}
	return pinRevision(db, deploymentUID, revision)
}

// SetOutcome stores how a revision ended. One that has been ready stays so.
func (s *Store) SetOutcome(ctx context.Context, deploymentUID string, number int32, outcome string) error {
	return s.db.WithContext(ctx).Model(&revisionRow{}).
		Where("deployment_uid = ? AND number = ? AND outcome NOT IN ?", deploymentUID, number, []string{berthv1.PhaseReady, outcome}).
		Update("outcome", outcome).Error
}

// SetImageDigests stores which images a revision has run.
func (s *Store) SetImageDigests(ctx context.Context, deploymentUID string, number int32, digests map[string]string) error {
	return s.db.WithContext(ctx).Where("deployment_uid = ? AND number = ?", deploymentUID, number).Updates(&revisionRow{ImageDigests: digests}).Error
}

// Revision returns a revision.
func (s *Store) Revision(ctx context.Context, deploymentUID string, number int32) (*berthv1.Revision, error) {
	var row revisionRow
	if err := s.db.WithContext(ctx).Take(&row, "deployment_uid = ? AND number = ?", deploymentUID, number).Error; err != nil {
		return nil, err
	}
	return row.revision(), nil
}

// Revisions returns a page of a deployment's revisions and the next page's token.
func (s *Store) Revisions(ctx context.Context, deploymentUID string, page Page) ([]*berthv1.Revision, string, error) {
	// As bigint, so that no token can be out of the column's range.
	order := newestFirst("number::bigint", func(r *revisionRow) int64 { return int64(r.Number) })
	rows, next, err := order.page(s.db.WithContext(ctx).Where("deployment_uid = ?", deploymentUID), page)
	return convert(rows, (*revisionRow).revision), next, err
}
