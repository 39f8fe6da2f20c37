package platform

import (
	"context"
	"slices"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// clusterPatience bounds a read from a cluster that has gone silent since the worker's last look.
const clusterPatience = 15 * time.Second

// metricsPatience is shorter, as a cluster's metrics server is often down while the rest is well.
const metricsPatience = 3 * time.Second

// ListPods returns a page of a deployment's pods, read from its cluster.
func (p *Platform) ListPods(ctx context.Context, request *berthv1.ListPodsRequest) (*berthv1.ListPodsResponse, error) {
	d, err := p.deployment(ctx, request)
	if err != nil {
		return nil, err
	}
	controller, err := p.controller(ctx, d)
	if err != nil {
		return nil, err
	}
	patient, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	pods, err := controller.Pods(patient, d, p.now())
	if err != nil {
		return nil, clusterError(d, err.Error())
	}

	if request.GetWithMetrics() {
		patient, cancel := context.WithTimeout(patient, metricsPatience)
		defer cancel()
		metrics, _ := controller.Metrics(patient, d) // The pods are worth having without it.
		for _, pod := range pods {
			pod.Metrics = metrics[pod.GetName()]
		}
	}

	// The pods come by name, and a page's token is its last one's.
	page := &berthv1.ListPodsResponse{Pods: slices.DeleteFunc(pods, func(pod *berthv1.Pod) bool { return pod.GetName() <= request.GetPageToken() })}
	if size := store.PageSize(request); len(page.Pods) > size {
		page.Pods, page.NextPageToken = page.Pods[:size], page.Pods[size-1].GetName()
	}
	return page, nil
}

// controller connects to a deployment's cluster, unless that is known to be in vain.
func (p *Platform) controller(ctx context.Context, d *berthv1.Deployment) (*cluster.Controller, error) {
	environment, err := p.store.Environment(ctx, d.GetEnvironment())
	if err != nil {
		return nil, missing(err, "environment", d.GetEnvironment())
	}
	if status := environment.GetStatus(); status.KnownUnreachable() {
		return nil, clusterError(d, status.GetMessage())
	}
	controller, err := p.Connect(ctx, environment)
	if err != nil {
		return nil, clusterError(d, err.Error())
	}
	return controller, nil
}

func clusterError(d *berthv1.Deployment, cause string) error {
	return refuse(ErrCluster, "the cluster of environment %q cannot be read: %s", d.GetEnvironment(), cause)
}
