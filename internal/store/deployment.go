package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A Key names a deployment or a secret.
type Key struct{ Project, Environment, Name string }

func (k Key) narrow(query *gorm.DB) *gorm.DB {
	return query.Where("project = ? AND environment = ? AND name = ?", k.Project, k.Environment, k.Name)
}

// Named is a deployment or a secret, or a request about one.
type Named interface {
	GetProject() string
	GetEnvironment() string
	GetName() string
}

// KeyOf returns the key of what is named.
func KeyOf(n Named) Key { return Key{n.GetProject(), n.GetEnvironment(), n.GetName()} }

// A Deployment is the API's, with what was asked of its deletion.
type Deployment struct {
	*berthv1.Deployment
	DeleteVolumes, DeleteOrphan bool
	// Trace is the traceparent of the call that made its generation, if that was traced.
	Trace string
}

type deploymentRow struct {
	UID                                       string `gorm:"primaryKey"`
	Project, Environment, Name, Kind, Runtime string
	Generation, ObservedGeneration, Revision  int32
	Labels                                    map[string]string `gorm:"serializer:json"`
	Spec, Overrides                           message[*berthv1.Spec]
	Status                                    message[*berthv1.DeploymentStatus]
	Phase, Trace, ExpireAfter                 string
	Settled, Stopped, Held, Kept              bool
	DeleteVolumes, DeleteOrphan               bool
	ManagedBy                                 *string
	NextRunTime, ExpireTime                   *time.Time
	CreateTime, UpdateTime                    time.Time
}

func (deploymentRow) TableName() string { return "deployments" }

func (r *deploymentRow) deployment() *berthv1.Deployment {
	d := &berthv1.Deployment{
		Uid: r.UID, Project: r.Project, Environment: r.Environment, Name: r.Name, Kind: r.Kind, Runtime: r.Runtime,
		Generation: r.Generation, Revision: r.Revision, Etag: etag(r.UID, r.Generation), ManagedBy: r.ManagedBy,
		Labels: r.Labels, Spec: r.Spec.m, Overrides: r.Overrides.m, Status: r.Status.m, Stopped: r.Stopped, Held: r.Held, Kept: r.Kept,
		CreateTime: timestamppb.New(r.CreateTime), UpdateTime: timestamppb.New(r.UpdateTime), ExpireAfter: r.ExpireAfter,
	}
	if r.ExpireTime != nil {
		d.ExpireTime = timestamppb.New(*r.ExpireTime)
	}
	return d
}

// Deployment returns a deployment.
func (s *Store) Deployment(ctx context.Context, key Key) (Deployment, error) {
	return takeDeployment(s.db.WithContext(ctx), key)
}

// LockDeployment returns a deployment, and keeps its status from changing
// until the transaction ends.
func (s *Store) LockDeployment(ctx context.Context, key Key) (Deployment, error) {
	return takeDeployment(s.db.WithContext(ctx).Clauses(forUpdate), key)
}

func takeDeployment(db *gorm.DB, key Key) (Deployment, error) {
	var row deploymentRow
	if err := key.narrow(db).Take(&row).Error; err != nil {
		return Deployment{}, err
	}
	return Deployment{row.deployment(), row.DeleteVolumes, row.DeleteOrphan, row.Trace}, nil
}

// SaveDeployment stores a new generation, and sets the deployment's etag to it.
func (s *Store) SaveDeployment(ctx context.Context, d Deployment) error {
	row := &deploymentRow{
		UID: d.Uid, Project: d.Project, Environment: d.Environment, Name: d.Name, Kind: d.Kind, Runtime: d.Runtime,
		Generation: d.Generation, Revision: d.Revision, Stopped: d.Stopped, Held: d.Held, Kept: d.Kept, ManagedBy: d.ManagedBy,
		DeleteVolumes: d.DeleteVolumes, DeleteOrphan: d.DeleteOrphan, Trace: d.Trace,
		Labels: labels.Merge(d.Labels, nil), // Never nil, which would be NULL.
		Spec:   message[*berthv1.Spec]{d.Spec}, Overrides: message[*berthv1.Spec]{d.Overrides}, Status: message[*berthv1.DeploymentStatus]{d.Status},
		Phase: d.Status.GetPhase(), Settled: d.Status.GetSettled(), ObservedGeneration: d.Status.GetObservedGeneration(), NextRunTime: timeOrNull(d.Status.GetNextRunTime()),
		CreateTime: d.CreateTime.AsTime(), UpdateTime: d.UpdateTime.AsTime(), ExpireAfter: d.ExpireAfter, ExpireTime: timeOrNull(d.ExpireTime),
	}
	d.Etag = etag(d.Uid, d.Generation)
	if d.Generation == 1 {
		return s.db.WithContext(ctx).Create(row).Error
	}
	return affected(s.db.WithContext(ctx).Select("*").Updates(row))
}

// SetStatus stores a deployment's status. It returns ErrNotFound if a newer
// generation has been accepted, which the status would not describe.
func (s *Store) SetStatus(ctx context.Context, d *berthv1.Deployment, status *berthv1.DeploymentStatus) error {
	return affected(s.db.WithContext(ctx).Model(&deploymentRow{UID: d.GetUid()}).Where("generation = ?", d.GetGeneration()).Updates(map[string]any{
		"status": message[*berthv1.DeploymentStatus]{status}, "phase": status.GetPhase(), "settled": status.GetSettled(),
		"observed_generation": status.GetObservedGeneration(), "next_run_time": timeOrNull(status.GetNextRunTime()),
	}))
}

func timeOrNull(t *timestamppb.Timestamp) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.AsTime())
}

// DeleteDeployment deletes a deployment with its revisions and runs. It returns
// ErrNotFound if a newer generation, which may ask for more, has been accepted.
func (s *Store) DeleteDeployment(ctx context.Context, d *berthv1.Deployment) error {
	return affected(s.db.WithContext(ctx).Delete(&deploymentRow{}, "uid = ? AND generation = ?", d.GetUid(), d.GetGeneration()))
}

// Keys returns the keys of an environment's deployments, in order.
func (s *Store) Keys(ctx context.Context, environment string) ([]Key, error) {
	var keys []Key
	err := s.db.WithContext(ctx).Model(&deploymentRow{}).Where("environment = ?", environment).Order("project, name").Find(&keys).Error
	return keys, err
}

// Expired returns the keys of an environment's deployments that are due to be stopped.
func (s *Store) Expired(ctx context.Context, environment string, now time.Time) (keys []Key, err error) {
	err = s.db.WithContext(ctx).Model(&deploymentRow{}).
		Where("environment = ? AND expire_time <= ? AND NOT stopped AND phase <> ?", environment, now, berthv1.PhaseDeleting).Find(&keys).Error
	return keys, err
}

// Owed returns the keys of an environment's deployments that have work, in order.
// Due are those with a change that no pass has seen, or whose time has come to run
// or to remove a Job. The others wait for their cluster: they are not settled, or have an open run.
func (s *Store) Owed(ctx context.Context, environment string, now time.Time) (due, waiting []Key, err error) {
	var rows []struct {
		Key
		Due bool
	}
	err = s.db.WithContext(ctx).Raw(`
		SELECT project, environment, name, bool_or(due) AS due FROM (
			SELECT project, environment, name, observed_generation < generation OR (next_run_time <= @now) IS TRUE AS due FROM deployments
			WHERE environment = @environment AND (NOT settled OR next_run_time <= @now)
			UNION ALL
			SELECT project, environment, name, remove_time IS NOT NULL FROM deployments JOIN runs ON uid = deployment_uid
			WHERE environment = @environment AND NOT removed AND (remove_time IS NULL OR remove_time <= @now)
		) AS owed GROUP BY project, environment, name ORDER BY project, name`,
		map[string]any{"environment": environment, "now": now}).Scan(&rows).Error
	for _, row := range rows {
		if row.Due {
			due = append(due, row.Key)
		} else {
			waiting = append(waiting, row.Key)
		}
	}
	return due, waiting, err
}
