package cluster

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/cluster/internal/pod"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// A SecretReader returns the values of a version of a secret. It is called only
// when they are about to be written.
type SecretReader func(ctx context.Context, versionID string) (map[string][]byte, error)

// applyConfig comes before whatever makes pods, so that none finds its files missing.
func (c *Controller) applyConfig(ctx context.Context, w workload.Workload, snapshot *Snapshot, owners ...metav1.OwnerReference) error {
	for _, object := range pod.Config(w) {
		object.SetOwnerReferences(owners)
		if err := c.apply(ctx, w, snapshot, object, nil); err != nil {
			return err
		}
	}
	return nil
}

// pruneConfig deletes that of earlier revisions. It must wait until the newest
// has taken over: till then an older one may have to start pods.
func (c *Controller) pruneConfig(ctx context.Context, w workload.Workload, snapshot *Snapshot) error {
	wanted := pod.Config(w)
	for _, live := range snapshot.live {
		if pod.IsConfig(live) && w.Owns(live) && !slices.ContainsFunc(wanted, func(object workload.Object) bool { return same(object, live) }) {
			if err := c.remove(ctx, w, live, metav1.DeletePropagationBackground); err != nil {
				return err
			}
		}
	}
	return nil
}

// fill gives a rendered Secret its values, and leaves any other object as it is.
func (c *Controller) fill(ctx context.Context, object workload.Object) (err error) {
	if secret, ok := object.(*corev1.Secret); ok {
		if secret.Data, err = c.secrets(ctx, secret.Annotations[pod.AnnotationSecretVersion]); err != nil {
			return fmt.Errorf("fill %s: %w", describe(secret), err)
		}
	}
	return nil
}
