package cluster

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/spark"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A SecretReader returns the values of a version of a secret. It is called only
// when they are about to be written.
type SecretReader func(ctx context.Context, versionID string) (map[string][]byte, error)

// Support is what pods need before they can start. It comes before whatever
// makes them, and goes only when no pod of an earlier revision may need it.

// configuration renders the files and secrets of all revisions that are to serve.
func configuration(w workload.Workload) (objects []workload.Object) {
	for _, of := range append(w.TrafficRevisions(), w) {
		objects = union(objects, pod.Config(of))
	}
	return objects
}

// access renders who the pods are, which all revisions and runs share.
func access(w workload.Workload) (objects []workload.Object) {
	for _, of := range append([]workload.Workload{w}, w.TrafficRevisions()...) {
		if account := pod.Account(of); account != nil {
			account.Labels = w.Labels()
			objects = append(objects, account)
			break
		}
	}
	if w.Spec().GetSpark() != nil {
		objects = append(objects, spark.Access(w)...)
	}
	return objects
}

func isSupport(object workload.Object) bool {
	switch object.(type) {
	case *corev1.ConfigMap, *corev1.Secret, *corev1.ServiceAccount, *rbacv1.Role, *rbacv1.RoleBinding:
		return true
	}
	return false
}

// applySupport gives the files and secrets the owners, if any, so that they go when those do.
func (x *writer) applySupport(ctx context.Context, owners ...metav1.OwnerReference) error {
	objects := configuration(x.w)
	for _, object := range objects {
		object.SetOwnerReferences(owners)
	}
	for _, object := range append(objects, access(x.w)...) {
		if err := x.apply(ctx, object, nil); err != nil {
			return err
		}
	}
	return x.applyClaims(ctx)
}

// pruneSupport deletes what only earlier revisions needed.
func (x *writer) pruneSupport(ctx context.Context) error {
	wanted := slices.Concat(configuration(x.w), access(x.w))
	for _, live := range x.snapshot.live {
		if isSupport(live) && isApplied(live) && x.w.Owns(live) && len(live.GetOwnerReferences()) == 0 && !contains(wanted, live) {
			if err := x.remove(ctx, x.w, live, metav1.DeletePropagationBackground); err != nil {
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

func contains(objects []workload.Object, object workload.Object) bool {
	return slices.ContainsFunc(objects, func(other workload.Object) bool { return same(other, object) })
}

// union lets the later of two objects of one name stand.
func union(earlier, later []workload.Object) []workload.Object {
	return append(slices.DeleteFunc(earlier, func(object workload.Object) bool { return contains(later, object) }), later...)
}
