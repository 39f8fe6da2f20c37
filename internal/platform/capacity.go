package platform

import (
	"cmp"
	"context"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/estimate"
)

// GetCapacity reads an environment's machines from its cluster.
func (p *Platform) GetCapacity(ctx context.Context, request *berthv1.GetCapacityRequest) (*berthv1.Capacity, error) {
	// Only its environment matters to the connection and its errors.
	in := &berthv1.Deployment{Environment: request.GetName()}
	controller, err := p.controller(ctx, in)
	if err != nil {
		return nil, err
	}
	patient, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	machines, err := controller.Machines(patient)
	if err := cmp.Or(err, machines.Denied); err != nil {
		return nil, clusterError(in, err.Error())
	}
	environment, err := p.store.Environment(ctx, request.GetName())
	if err != nil {
		return nil, missing(err, "environment", request.GetName())
	}
	return machines.Capacity(estimate.NewTariff(environment.Environment, machines).Node), nil
}
