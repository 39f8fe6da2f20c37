package cluster

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Pods returns a deployment's pods by name.
func (c *Controller) Pods(ctx context.Context, deployment *berthv1.Deployment, now time.Time) ([]*berthv1.Pod, error) {
	snapshot, err := c.read(ctx, c.workload(deployment, nil), claims, pods)
	if err != nil {
		return nil, err
	}
	var described []*berthv1.Pod
	for _, p := range workload.All[*corev1.Pod](snapshot.live) {
		described = append(described, pod.Describe(p, snapshot.live, now))
	}
	return described, nil
}
