package cluster

import (
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"

	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// applyClaims creates or grows the volumes that a deployment's pods share. They
// are not applied like other objects, because they outlive their deployment.
func (x *writer) applyClaims(ctx context.Context) error {
	for _, wanted := range volume.Shared(x.w) {
		live, err := x.sharedClaim(ctx, wanted)
		switch size := *wanted.Spec.Resources.Requests.Storage(); {
		case err != nil:
		case live == nil:
			wanted.ResourceVersion = noSuchVersion
			if err = x.ensureNamespace(ctx, x.w); err == nil {
				_, err = x.write(ctx, wanted)
			}
		case live.Status.Phase == corev1.ClaimBound && live.Spec.Resources.Requests.Storage().Cmp(size) < 0:
			err = x.grow(ctx, live, size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *writer) sharedClaim(ctx context.Context, wanted *corev1.PersistentVolumeClaim) (*corev1.PersistentVolumeClaim, error) {
	return x.claimFor(ctx, strings.TrimSuffix(wanted.Name, "-"+x.w.Deployment.GetName()), wanted)
}

func (c *Controller) grow(ctx context.Context, claim *corev1.PersistentVolumeClaim, size apiresource.Quantity) error {
	return c.patch(ctx, claim, size.String(), "spec", "resources", "requests", "storage")
}

// checkReplicaClaims keeps a new StatefulSet off other people's data. Kubernetes
// mounts whichever claim has the right name, and volume "a" of deployment "b-c"
// gives the same name as volume "a-b" of deployment "c".
func (x *writer) checkReplicaClaims(ctx context.Context, object workload.Object) error {
	set, ok := object.(*appsv1.StatefulSet)
	if !ok || x.snapshot.counterpart(set) != nil {
		return nil
	}
	for _, first := range set.Spec.VolumeClaimTemplates {
		name := first.Name
		first.Name, first.Namespace = volume.ClaimName(x.w, name)+"-0", x.w.Namespace()
		if _, err := x.claimFor(ctx, name, &first); err != nil {
			return err
		}
	}
	return nil
}

// claimFor returns the claim that a volume would use, or nil, and refuses one that it may not.
func (x *writer) claimFor(ctx context.Context, name string, wanted *corev1.PersistentVolumeClaim) (_ *corev1.PersistentVolumeClaim, err error) {
	live := x.snapshot.counterpart(wanted)
	if live == nil {
		if live, err = x.get(ctx, wanted); live == nil {
			return nil, err
		}
	}
	claim := live.(*corev1.PersistentVolumeClaim)
	switch size := claim.Spec.Resources.Requests.Storage(); {
	case !hasLabels(claim, x.w.Selector()):
		return nil, conflict("volume %q would use %s, which does not belong to this deployment; give the volume another name", name, describe(claim))
	// A run of an earlier revision, or an admin who grew it, is no reason to stop.
	case size.Cmp(*wanted.Spec.Resources.Requests.Storage()) > 0 && !x.w.Applied() && x.w.Run == "":
		return nil, conflict("volume %q is still there from before, with %s, and cannot shrink; give it that size, or another name", name, size)
	}
	return claim, nil
}
