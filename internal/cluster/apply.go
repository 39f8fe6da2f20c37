package cluster

import (
	"context"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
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

// A writer makes the writes of one pass over one workload.
type writer struct {
	*Controller
	w        workload.Workload
	snapshot *Snapshot
	// drift says what others had done to the objects, whether it was repaired or is held.
	drift []string
}

// apply makes the cluster have an object, writing only if it differs, and puts
// the result in the snapshot.
//
// A lease cannot fence Kubernetes, so a server that has lost its own may still
// be here with an old generation. It is stopped by the annotation, and the
// resource version makes that check and the write one step.
func (x *writer) apply(ctx context.Context, object workload.Object, inherit func(object, live workload.Object)) error {
	planned := x.snapshot.counterpart(object)
	if isCurrent(x.w, object, planned) {
		return nil
	}
	if planned == nil && x.snapshot.fenced && !x.w.Applied() {
		// Most likely it is new. If it is not, the create fails, and the long way finds out why.
		if _, err := x.send(ctx, object.DeepCopyObject().(workload.Object), nil, nil); err == nil || Unreachable(err) {
			return err
		}
	}
	// The snapshot may lag, and does not hold what belongs to others.
	live, err := x.get(ctx, object)
	if err != nil {
		return err
	}
	if isCurrent(x.w, object, live) {
		x.snapshot.put(live)
		return nil
	}
	drift := driftOf(x.w, object, live)
	if drift != "" && x.w.Deployment.GetHeld() {
		x.drift = append(x.drift, drift)
		return nil
	}

	if live == nil {
		err = x.ensureNamespace(ctx, x.w)
	} else {
		err = mayChange(x.w, live, planned)
	}
	if err != nil {
		return err
	}
	written, err := x.send(ctx, object, live, inherit)
	// A webhook that alters the object makes every apply a no-op, and that is nobody's edit.
	if err == nil && drift != "" && written.GetResourceVersion() != object.GetResourceVersion() {
		x.drift = append(x.drift, drift)
	}
	return err
}

// send writes an object over just that live one, or creates it if that is nil.
func (x *writer) send(ctx context.Context, object, live workload.Object, inherit func(object, live workload.Object)) (workload.Object, error) {
	prepare(x.w, object, live, inherit)
	// Only now, so that no hash depends on a secret.
	if err := x.fill(ctx, object); err != nil {
		return nil, err
	}
	written, err := x.write(ctx, object)
	if err == nil {
		x.snapshot.put(written)
	}
	return written, err
}

// isCurrent reports whether a live object, which may be nil, needs no write.
func isCurrent(w workload.Workload, object, live workload.Object) bool {
	return live != nil && w.Owns(live) && live.GetDeletionTimestamp() == nil &&
		live.GetAnnotations()[annotationApplied] == appliedHash(object) && edited(object, live) == ""
}

// appliedHash leaves out a Deployment's replicas, which Berth sets at first and
// then leaves to the autoscaler. Where it does set them, edited compares them.
func appliedHash(object workload.Object) string {
	if deployment, ok := object.(*appsv1.Deployment); ok {
		without := *deployment
		without.Spec.Replicas = nil
		return workload.Hash(&without)
	}
	return workload.Hash(object)
}

// prepare readies a rendered object to overwrite just that live one, or none if it is nil.
func prepare(w workload.Workload, object, live workload.Object, inherit func(object, live workload.Object)) {
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), map[string]string{
		annotationApplied:    appliedHash(object),
		annotationGeneration: strconv.Itoa(int(w.Deployment.GetGeneration())),
	}))
	object.SetResourceVersion(noSuchVersion)
	if live != nil {
		if object.SetResourceVersion(live.GetResourceVersion()); inherit != nil {
			inherit(object, live)
		}
	}
}

// mayChange decides on a live object, given the state of it that the plan saw.
func mayChange(w workload.Workload, live, planned workload.Object) error {
	if !w.Owns(live) {
		return conflict("%s in namespace %q does not belong to this deployment; `berth adopt` takes over a workload, or choose another name", describe(live), live.GetNamespace())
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
		return conflict("%s is at generation %d and the database at %d, as after a restore from a backup; Berth leaves it as it is until `berth environment resume`",
			describe(live), generation, w.Deployment.GetGeneration())
	}
	return nil
}

// write is the one server-side apply.
func (c *Controller) write(ctx context.Context, object workload.Object, dryRun ...string) (workload.Object, error) {
	raw, err := encode(object)
	if err == nil && dryRun == nil {
		err = c.mayWrite(ctx, object)
	}
	if err != nil {
		return nil, err
	}
	raw, err = c.clientFor(object).Apply(ctx, object.GetName(), raw, metav1.ApplyOptions{FieldManager: fieldManager, Force: true, DryRun: dryRun})
	if err != nil {
		return nil, classify("apply "+describe(object), err)
	}
	return resourceOf(object).decode(raw)
}

// patch merges a JSON value into one field of the very object that was seen.
func (c *Controller) patch(ctx context.Context, live workload.Object, value any, path ...string) error {
	change := &unstructured.Unstructured{Object: map[string]any{}}
	if err := unstructured.SetNestedField(change.Object, value, path...); err != nil {
		return err
	}
	change.SetUID(live.GetUID())
	change.SetResourceVersion(live.GetResourceVersion())
	body, err := change.MarshalJSON()
	if err == nil {
		err = c.mayWrite(ctx, live)
	}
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
	if err := c.mayWrite(ctx, live); err != nil {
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
