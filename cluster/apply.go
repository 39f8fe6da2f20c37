package cluster

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	psa "k8s.io/pod-security-admission/api"

	"github.com/berth-ml/berth/cluster/internal/workload"
)

const (
	fieldManager = "berth"

	// annotationApplied is a hash of the object as rendered. Comparing objects
	// cannot tell a field that Berth no longer sets from one of the cluster's defaults.
	annotationApplied = "berth.dev/applied"
	// annotationGeneration is the deployment's generation at the last write.
	annotationGeneration = "berth.dev/generation"

	// noSuchVersion makes an apply create-only. The API server ignores it for a
	// new object, and no stored object has it: etcd's first revision is empty.
	noSuchVersion = "1"
)

// apply makes the cluster have an object, writing only if it differs, and puts
// the result in the snapshot.
//
// A lease cannot fence Kubernetes, so a server that has lost its own may still
// be here with an old generation. It is stopped by the annotation, and the
// resource version makes that check and the write one step.
func (c *Controller) apply(ctx context.Context, w workload.Workload, snapshot *Snapshot, object workload.Object, inherit func(object, live workload.Object)) error {
	hash := workload.Hash(object)
	current := func(live workload.Object) bool {
		return live != nil && w.Owns(live) && live.GetDeletionTimestamp() == nil && live.GetAnnotations()[annotationApplied] == hash && !drifted(object, live)
	}
	if current(snapshot.counterpart(object)) {
		return nil
	}
	// The snapshot may lag, and does not hold what belongs to others.
	live, err := c.get(ctx, object)
	switch {
	case err != nil:
		return err
	case current(live):
		snapshot.put(live)
		return nil
	case live == nil:
		object.SetResourceVersion(noSuchVersion)
		err = c.ensureNamespace(ctx, w)
	default:
		object.SetResourceVersion(live.GetResourceVersion())
		if err = mayChange(w, live, snapshot.counterpart(object)); inherit != nil {
			inherit(object, live)
		}
	}
	if err == nil {
		err = c.fill(ctx, object)
	}
	if err != nil {
		return err
	}
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), map[string]string{
		annotationApplied:    hash,
		annotationGeneration: strconv.Itoa(int(w.Deployment.GetGeneration())),
	}))
	if live, err = c.write(ctx, object); err != nil {
		return err
	}
	snapshot.put(live)
	return nil
}

// mayChange decides on a live object, given the state of it that the plan saw.
func mayChange(w workload.Workload, live, planned workload.Object) error {
	if !w.Owns(live) {
		return conflict("%s in namespace %q does not belong to this deployment; delete it, or choose another name", describe(live), live.GetNamespace())
	}
	if err := notAhead(w, live); err != nil {
		return err
	}
	if live.GetDeletionTimestamp() != nil || planned == nil || planned.GetAnnotations()[annotationApplied] != live.GetAnnotations()[annotationApplied] {
		// A plan made from before Berth's own last write could undo that write.
		return fmt.Errorf("apply %s: %w", describe(live), ErrBusy)
	}
	return nil
}

func notAhead(w workload.Workload, live workload.Object) error {
	if generation := workload.Int(live.GetAnnotations()[annotationGeneration]); generation > w.Deployment.GetGeneration() {
		return conflict("%s is at generation %d and the database at %d, as after a restore from a backup; Berth leaves it as it is",
			describe(live), generation, w.Deployment.GetGeneration())
	}
	return nil
}

// write is the one server-side apply.
func (c *Controller) write(ctx context.Context, object workload.Object) (workload.Object, error) {
	raw, err := encode(object)
	if err != nil {
		return nil, err
	}
	raw, err = c.clientFor(object).Apply(ctx, object.GetName(), raw, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	if err != nil {
		return nil, classify("apply "+describe(object), err)
	}
	return resourceOf(object).decode(raw)
}

// patch sets one field of the very object that was seen.
func (c *Controller) patch(ctx context.Context, live workload.Object, value any, path ...string) error {
	change := &unstructured.Unstructured{}
	change.SetUID(live.GetUID())
	change.SetResourceVersion(live.GetResourceVersion())
	if err := unstructured.SetNestedField(change.Object, value, path...); err != nil {
		return err
	}
	body, err := change.MarshalJSON()
	if err != nil {
		return err
	}
	_, err = c.clientFor(live).Patch(ctx, live.GetName(), types.MergePatchType, body, metav1.PatchOptions{FieldManager: fieldManager})
	return classify("change "+describe(live), err)
}

// remove deletes the very object that was seen, not a later one of its name.
func (c *Controller) remove(ctx context.Context, w workload.Workload, live workload.Object, dependents metav1.DeletionPropagation) error {
	if live.GetDeletionTimestamp() != nil {
		return nil
	}
	if err := notAhead(w, live); err != nil {
		return err
	}
	err := c.clientFor(live).Delete(ctx, live.GetName(), metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())},
		PropagationPolicy: &dependents,
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return classify("delete "+describe(live), err)
}

// ensureNamespace creates the project's namespace, or checks that it is the project's.
func (c *Controller) ensureNamespace(ctx context.Context, w workload.Workload) error {
	marks := w.Selector()
	delete(marks, workload.LabelDeployment)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace(), Labels: maps.Clone(marks), ResourceVersion: noSuchVersion}}
	namespace.Labels[psa.EnforceLevelLabel] = string(psa.LevelBaseline)

	live, err := c.get(ctx, namespace)
	switch {
	case err != nil:
		return err
	case live == nil:
		_, err = c.write(ctx, namespace)
		return err
	case !labels.SelectorFromSet(marks).Matches(labels.Set(live.GetLabels())):
		return conflict("namespace %q exists and is not this project's; an admin can hand it over with `kubectl label --overwrite namespace %s %s`",
			live.GetName(), live.GetName(), strings.ReplaceAll(labels.FormatLabels(marks), ",", " "))
	}
	return nil
}
