package platform

import (
	"cmp"
	"context"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/estimate"
)

// estimate says whether a revision's pods, or those of one run, would fit the
// deployment's environment, and what they would cost more than those of today's
// revision, which may be nil. It asks the cluster, so no lock may be held.
func (p *Platform) estimate(ctx context.Context, d *berthv1.Deployment, revision, today *berthv1.Revision) (estimate.Answer, error) {
	environment, err := p.store.Environment(ctx, d.GetEnvironment())
	if err != nil {
		return estimate.Answer{}, missing(err, "environment", d.GetEnvironment())
	}
	controller, err := p.controller(ctx, d)
	if err != nil {
		return estimate.Answer{}, err
	}
	patient, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	q := estimate.Question{Environment: environment.Environment}
	snapshot := new(cluster.Snapshot) // A run is the same whatever there is.
	if !d.HasRuns() {
		snapshot, err = controller.Read(patient, d)
	}
	if err == nil {
		q.Occupancy, err = controller.Occupancy(patient, d.GetStatus().GetNamespace())
	}
	if err != nil {
		return estimate.Answer{}, clusterError(d, err.Error())
	}
	q.Lineup, q.Now = cluster.LineupOf(p.installation, d, standing(revision), snapshot), p.now()
	if today != nil {
		q.Today = cluster.LineupOf(p.installation, d, standing(today), snapshot)
	}
	return q.Answer(), nil
}

// standing returns the revision whose pods run for this one: its baseline, if its guarded rollout has failed.
func standing(r *berthv1.Revision) *berthv1.Revision {
	if r.GetRollout().Failed() {
		return cmp.Or(r.GetBaseline(), r)
	}
	return r
}
