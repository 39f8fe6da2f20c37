package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/rollout"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A Step is the result of Converge.
type Step struct {
	// Status is nil after an error.
	Status *berthv1.DeploymentStatus
	// Again, if not zero, is when there is more to do although nothing has changed.
	Again time.Time
	// Repaired says what others had done to the objects that were set right, even if an error followed.
	Repaired []string
	// Digests are those of the revision's images, by container, once it has taken over.
	Digests map[string]string
	// Pods are the revision's own during a step of a guarded update, by name, and Restarts those of all their containers.
	Pods     []string
	Restarts int32
}

// Converge moves a service or stateful deployment one step towards its
// revision. It never waits, and it makes no request if the snapshot already has
// what is wanted. Of a guarded update it carries out, and reports on, the stage that the revision has on record.
func (c *Controller) Converge(
	ctx context.Context, environment *berthv1.Environment, deployment *berthv1.Deployment, revision *berthv1.Revision, snapshot *Snapshot, now time.Time,
) (step Step, err error) {
	x, kind := &writer{Controller: c, w: c.workload(deployment, revision).Staged(), snapshot: snapshot}, backendOf(deployment).kind
	if revision.GetAdopts() && !x.w.Applied() {
		if err := x.adopt(ctx); err != nil {
			return step, err
		}
	}
	plan := kind.Plan(x.w, snapshot.live)
	plan.Apply = append(plan.Apply, companions(x.w)...)
	if err = x.carryOut(ctx, plan); !deployment.GetHeld() {
		step.Repaired = x.drift
	}
	if err != nil {
		return step, err
	}
	if step.Again, err = x.annotate(ctx, plan.Annotate, now); err != nil {
		return step, err
	}
	progress := kind.Observe(x.w, snapshot.live, now)
	step.Pods, step.Restarts = restartsOf(progress.Watched)
	if progress.Repaired = len(step.Repaired) > 0; progress.Done && x.w.Step() == 0 {
		// Not before: till then an older revision may have to start pods.
		if err := x.pruneSupport(ctx); err != nil {
			return step, err
		}
		if !revision.GetRollout().Failed() {
			step.Digests = progress.Digests
		}
	}
	if step.Status = rollout.Status(x.w, environment, progress, now); deployment.GetHeld() {
		step.Status.Drift = x.drift
	}
	return step, nil
}

func restartsOf(pods []*corev1.Pod) (names []string, restarts int32) {
	for _, p := range pods {
		names = append(names, p.Name)
		for _, status := range pod.Statuses(p) {
			restarts += status.RestartCount
		}
	}
	return names, restarts
}

// annotate sets the annotations that are due, and returns when the next is.
func (x *writer) annotate(ctx context.Context, annotations []workload.Annotation, now time.Time) (next time.Time, err error) {
	for _, a := range annotations {
		switch {
		case !x.w.Owns(a.Object):
		case !now.Before(a.NotBefore):
			err = errors.Join(err, x.patch(ctx, a.Object, a.Value, "metadata", "annotations", a.Key))
		case next.IsZero() || a.NotBefore.Before(next):
			next = a.NotBefore
		}
	}
	return next, err
}

func (x *writer) carryOut(ctx context.Context, plan workload.Plan) error {
	if err := x.applySupport(ctx); err != nil {
		return err
	}
	for _, live := range plan.Replace {
		if x.w.Owns(live) {
			if err := x.remove(ctx, x.w, live, metav1.DeletePropagationOrphan); err != nil {
				return err
			}
			return fmt.Errorf("replace %s: %w", describe(live), ErrBusy)
		}
	}
	for _, object := range plan.Apply {
		if err := x.checkReplicaClaims(ctx, object); err != nil {
			return err
		}
		if err := x.apply(ctx, object, plan.Inherit); err != nil {
			return err
		}
	}
	for _, live := range x.snapshot.live {
		unwanted := isApplied(live) && !isSupport(live) && !contains(plan.Apply, live)
		if x.w.Owns(live) && (unwanted || slices.Contains(plan.Evict, live)) {
			if err := x.remove(ctx, x.w, live, metav1.DeletePropagationBackground); err != nil {
				return err
			}
		}
	}
	for name, size := range plan.Grow {
		if err := x.grow(ctx, workload.Find[*corev1.PersistentVolumeClaim](x.snapshot.live, name), size); err != nil {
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
