package store

import (
	"context"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

type eventRow struct {
	Seq                                             int64 `gorm:"->"`
	Project, Environment, Deployment, DeploymentUID string
	Body                                            message[*berthv1.Event]
}

func (eventRow) TableName() string { return "events" }

// AddEvent appends to a deployment's timeline.
func (s *Store) AddEvent(ctx context.Context, d *berthv1.Deployment, event *berthv1.Event) error {
	return s.db.WithContext(ctx).Create(&eventRow{
		Project: d.GetProject(), Environment: d.GetEnvironment(), Deployment: d.GetName(), DeploymentUID: d.GetUid(),
		Body: message[*berthv1.Event]{event},
	}).Error
}

// Events returns a page of a deployment's events and the next page's token.
func (s *Store) Events(ctx context.Context, deploymentUID string, page Page) ([]*berthv1.Event, string, error) {
	order := newestFirst("seq", func(r *eventRow) int64 { return r.Seq })
	rows, next, err := order.page(s.db.WithContext(ctx).Where("deployment_uid = ?", deploymentUID), page)
	return convert(rows, func(r *eventRow) *berthv1.Event { return r.Body.m }), next, err
}
