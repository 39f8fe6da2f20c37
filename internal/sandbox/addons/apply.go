package addons

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/berth-ml/berth/internal/sandbox/process"
)

const (
	fieldManager = "berth-sandbox"
	// digestAnnotation records what was applied last.
	digestAnnotation = "sandbox.berth.dev/digest"

	knativeNamespace = "knative-serving"
)

// applyAll goes past an object that fails and comes back to it. After an
// upgrade, a config map waits for a webhook whose Deployment is further down.
func (c cluster) applyAll(ctx context.Context, objects []*unstructured.Unstructured) error {
	return process.Await(ctx, "installing the add-ons", func(ctx context.Context) error {
		var errs []error
		for _, object := range objects {
			if err := c.apply(ctx, object.DeepCopy()); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", describe(object), err))
			}
		}
		return errors.Join(errs...)
	})
}

// apply skips an object that is as it was last time. A restart then needs no
// webhook, and keeps what the user has changed in, say, Knative's config maps.
func (c cluster) apply(ctx context.Context, object *unstructured.Unstructured) error {
	content, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(content))

	live, err := c.resource(object).Get(ctx, object.GetName(), metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	if err == nil && live.GetAnnotations()[digestAnnotation] == digest {
		return nil
	}

	if err := unstructured.SetNestedField(object.Object, digest, "metadata", "annotations", digestAnnotation); err != nil {
		return err
	}
	_, err = c.resource(object).Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	return err
}

// resource guesses the plural, which is right for every kind here. Discovery
// would lag behind the definitions that are installed along the way.
func (c cluster) resource(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return c.dynamic.Resource(resource).Namespace(object.GetNamespace())
}

// releaseLeases saves Knative's controllers from waiting a minute for leaders
// that died with the node's previous run.
func (c cluster) releaseLeases(ctx context.Context) error {
	err := c.typed.CoordinationV1().Leases(knativeNamespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("releasing Knative's leases: %w", err)
	}
	return nil
}
