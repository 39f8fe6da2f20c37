package cluster

import (
	"context"
	"math"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// No precondition can fence a create. So a server that hung just before one may
// make it after another has deleted the deployment, or has finished the run.
// What it leaves is a stray.

// Owners returns the uids of the deployments that have objects under a name.
func (c *Cache) Owners(namespace, name string) (uids []string) {
	for _, object := range c.applied(namespace, name) {
		if uid := object.GetLabels()[workload.LabelUID]; !slices.Contains(uids, uid) {
			uids = append(uids, uid)
		}
	}
	return uids
}

func (c *Cache) applied(namespace, name string) (live workload.Live) {
	for _, r := range appliedResources {
		live = append(live, c.lookup(r, byDeployment, deploymentKey(namespace, name))...)
	}
	return slices.DeleteFunc(live, func(object workload.Object) bool { return !isApplied(object) })
}

// Collect deletes the objects of a deployment that is known to have been deleted, but not its volumes.
func (c *Controller) Collect(ctx context.Context, cache *Cache, namespace, name, uid string) error {
	w := c.workload(&berthv1.Deployment{Uid: uid, Generation: math.MaxInt32}, nil)
	for _, object := range cache.applied(namespace, name) {
		if w.Owns(object) {
			if err := c.remove(ctx, w, object, metav1.DeletePropagationBackground); err != nil {
				return err
			}
		}
	}
	return nil
}

// Unreleased returns the ids of the runs whose objects are suspended.
func (s *Snapshot) Unreleased() (ids []string) {
	for _, object := range s.live {
		if run, isRun := runObjectOf(object); isRun && !run.Released {
			ids = append(ids, run.ID)
		}
	}
	return ids
}
