package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/pod"
	"github.com/berth-ml/berth/cluster/internal/rollout"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// A Step is the result of Converge.
type Step struct {
	Status *berthv1.DeploymentStatus
	// Again, if not zero, is when there is more to do although nothing has changed.
	Again time.Time
}

// Converge moves a service or stateful deployment one step towards its
// revision. It never waits, and it makes no request if the snapshot already has
// what is wanted.
func (c *Controller) Converge(
	ctx context.Context, environment *berthv1.Environment, deployment *berthv1.Deployment, revision *berthv1.Revision, snapshot *Snapshot, now time.Time,
) (step Step, err error) {
	w, kind := c.workload(deployment, revision), kinds[deployment.GetKind()]
	plan := kind.Plan(w, snapshot.live)
	if err := c.carryOut(ctx, w, snapshot, plan); err != nil {
		return Step{}, err
	}
	if step.Again, err = c.annotate(ctx, w, plan.Annotate, now); err != nil {
		return Step{}, err
	}
	progress := kind.Observe(w, snapshot.live, now)
	if progress.Done {
		if err := c.pruneConfig(ctx, w, snapshot); err != nil {
			return Step{}, err
		}
	}
	step.Status = rollout.Status(w, environment, progress, now)
	return step, nil
}

// annotate sets the annotations that are due, and returns when the next is.
func (c *Controller) annotate(ctx context.Context, w workload.Workload, annotations []workload.Annotation, now time.Time) (next time.Time, err error) {
	for _, a := range annotations {
		switch {
		case !w.Owns(a.Object):
		case !now.Before(a.NotBefore):
			err = errors.Join(err, c.patch(ctx, a.Object, a.Value, "metadata", "annotations", a.Key))
		case next.IsZero() || a.NotBefore.Before(next):
			next = a.NotBefore
		}
	}
	return next, err
}

func (c *Controller) carryOut(ctx context.Context, w workload.Workload, snapshot *Snapshot, plan workload.Plan) error {
	if err := c.applyConfig(ctx, w, snapshot); err != nil {
		return err
	}
	for _, live := range plan.Replace {
		if w.Owns(live) {
			if err := c.remove(ctx, w, live, metav1.DeletePropagationOrphan); err != nil {
				return err
			}
			return fmt.Errorf("replace %s: %w", describe(live), ErrBusy)
		}
	}
	for _, object := range plan.Apply {
		if set, ok := object.(*appsv1.StatefulSet); ok && snapshot.counterpart(set) == nil {
			if err := c.checkClaims(ctx, w, set); err != nil {
				return err
			}
		}
		if err := c.apply(ctx, w, snapshot, object, plan.Inherit); err != nil {
			return err
		}
	}
	for _, live := range snapshot.live {
		wanted := pod.IsConfig(live) || slices.ContainsFunc(plan.Apply, func(object workload.Object) bool { return same(object, live) })
		if w.Owns(live) && (isApplied(live) && !wanted || slices.Contains(plan.Evict, live)) {
			if err := c.remove(ctx, w, live, metav1.DeletePropagationBackground); err != nil {
				return err
			}
		}
	}
	for name, size := range plan.Grow {
		claim := workload.Find[*corev1.PersistentVolumeClaim](snapshot.live, name)
		if err := c.patch(ctx, claim, size.String(), "spec", "resources", "requests", "storage"); err != nil {
			return err
		}
	}
	return nil
}

// isApplied tells Berth's own objects from those that a controller derived
// from them, which may have copies of their labels and annotations.
func isApplied(live workload.Object) bool {
	return live.GetAnnotations()[annotationApplied] != "" && metav1.GetControllerOf(live) == nil
}

// checkClaims keeps a new StatefulSet off other people's data. Kubernetes
// mounts whichever claim has the right name, and volume "a" of deployment "b-c"
// gives the same name as volume "a-b" of deployment "c".
func (c *Controller) checkClaims(ctx context.Context, w workload.Workload, set *appsv1.StatefulSet) error {
	for _, template := range set.Spec.VolumeClaimTemplates {
		live, err := c.get(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: w.Meta(template.Name + "-" + set.Name + "-0")})
		if err != nil {
			return err
		}
		if live != nil && !labels.SelectorFromSet(w.Selector()).Matches(labels.Set(live.GetLabels())) {
			return conflict("volume %q would use %s, which does not belong to this deployment; give the volume another name", template.Name, describe(live))
		}
		if claim, ok := live.(*corev1.PersistentVolumeClaim); ok && claim.Spec.Resources.Requests.Storage().Cmp(*template.Spec.Resources.Requests.Storage()) > 0 {
			return conflict("volume %q is still there from before, with %s, and cannot shrink; give it that size, or another name", template.Name, claim.Spec.Resources.Requests.Storage())
		}
	}
	return nil
}

// Delete removes a deployment's objects, and its volumes if asked. It reports
// whether they and their pods are gone.
func (c *Controller) Delete(ctx context.Context, deployment *berthv1.Deployment, volumes bool) (gone bool, err error) {
	w := c.workload(deployment, nil)
	// Not from a cache, which may have yet to hear of the last thing created.
	live, err := c.list(ctx, w, observed[deployment.GetKind()]...)
	if err != nil {
		return false, err
	}
	gone = true
	for _, object := range live {
		if _, isVolume := object.(*corev1.PersistentVolumeClaim); isVolume && !volumes || !isVolume && !w.Owns(object) {
			continue
		}
		gone = false
		if metav1.GetControllerOf(object) == nil {
			if err := c.remove(ctx, w, object, metav1.DeletePropagationBackground); err != nil {
				return false, err
			}
		}
	}
	return gone, nil
}
