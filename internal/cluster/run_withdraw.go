package cluster

import (
	"context"
	"encoding/json"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/job"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// annotationWithdrawn tells a Job that Berth has suspended from one that someone else has.
const annotationWithdrawn = "berth.dev/withdrawn"

// ObstacleBound means that a run's containers may be starting.
const ObstacleBound = job.Bound

const jobGone = "its Job is gone"

// Obstacle says why a released run cannot be withdrawn, or "" if that is worth a try.
func (e *Execution) Obstacle() string {
	switch live := e.live.(type) {
	case nil:
		return jobGone
	case *batchv1.Job:
		return job.Obstacle(live, podsOfRun(e.x.snapshot.live, e.x.w.Run))
	}
	// Its operator submits in its own time, and nothing tells that it will not.
	return "a Spark run moves only before it is given to a cluster"
}

// Withdraw takes the next step in taking a released Job back. It is done once the
// cluster has shown that no container has started and none can. The caller stores
// its intent first, and after an obstacle drops that, and calls Reinstate and LetGo.
func (e *Execution) Withdraw(ctx context.Context) (done bool, obstacle string, err error) {
	// Not from a cache, and the Job first: the pods must be no older than its confirmation.
	object, err := e.x.get(ctx, e.wanted)
	if err != nil {
		return false, "", err
	}
	live, isJob := object.(*batchv1.Job)
	if !isJob || e.live == nil || live.UID != e.live.GetUID() || live.DeletionTimestamp != nil {
		return false, jobGone, nil
	}
	e.live = live
	listed, err := e.x.list(ctx, e.x.w, pods)
	if err != nil {
		return false, "", err
	}
	own := podsOfRun(listed, e.x.w.Run)
	if withdrawn(live) || job.AllFenced(own) {
		if done, obstacle = job.Withdrawn(live, own); done || obstacle != "" || withdrawn(live) {
			return done, obstacle, nil
		}
	} else if obstacle := job.Obstacle(live, own); obstacle != "" {
		return false, obstacle, nil
	}
	for _, p := range slices.DeleteFunc(own, job.Fenced) {
		if err := e.fence(ctx, p); err != nil {
			return false, "", err
		}
	}
	return false, "", e.setWithdrawn(ctx, new("true"))
}

// fence fails with ErrBusy if the pod has changed since it was seen, as one has that was bound.
func (e *Execution) fence(ctx context.Context, p *corev1.Pod) error {
	var held workload.Object = p
	if !job.Held(p) {
		var err error
		if held, err = e.x.amend(ctx, p, map[string]any{"finalizers": append(p.Finalizers, job.Finalizer)}, map[string]any{}); err != nil {
			return err
		}
	}
	return e.x.remove(ctx, e.x.w, held, metav1.DeletePropagationBackground)
}

// Reinstate lets a Job go on that Withdraw has suspended. It is for every pass over a
// run that is not moving, since the write of a server that hung may arrive at any time.
func (e *Execution) Reinstate(ctx context.Context) error {
	if e.live == nil || !withdrawn(e.live) {
		return nil
	}
	return e.setWithdrawn(ctx, nil)
}

func withdrawn(object workload.Object) bool {
	return object.GetAnnotations()[annotationWithdrawn] != ""
}

// setWithdrawn suspends and marks the Job in one write, or for nil undoes both.
func (e *Execution) setWithdrawn(ctx context.Context, mark *string) error {
	_, err := e.x.amend(ctx, e.live, map[string]any{"annotations": map[string]any{annotationWithdrawn: mark}}, map[string]any{"suspend": mark != nil})
	return err
}

// amend merges fields into the metadata and the spec of the very object that was seen, and returns the result.
func (c *Controller) amend(ctx context.Context, live workload.Object, metadata, spec map[string]any) (workload.Object, error) {
	metadata["uid"], metadata["resourceVersion"] = live.GetUID(), live.GetResourceVersion()
	body, err := json.Marshal(map[string]any{"metadata": metadata, "spec": spec})
	if err == nil {
		err = c.mayWrite(ctx, live)
	}
	if err != nil {
		return nil, err
	}
	raw, err := c.clientFor(live).Patch(ctx, live.GetName(), types.MergePatchType, body, metav1.PatchOptions{FieldManager: fieldManager})
	if err != nil {
		return nil, classify("change "+describe(live), err)
	}
	return resourceOf(live).decode(raw)
}

// LetGo takes Withdraw's finalizer off the pods of all runs but those that are moving.
func (c *Controller) LetGo(ctx context.Context, snapshot *Snapshot, moving func(run string) bool) error {
	for _, p := range workload.All[*corev1.Pod](snapshot.live) {
		if job.Held(p) && !moving(p.Labels[workload.LabelRun]) {
			if _, err := c.amend(ctx, p, map[string]any{"finalizers": job.Unheld(p)}, map[string]any{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// LetAllGo is LetGo for a deployment that is being deleted, and so may get no pass after a cache has caught up.
func (c *Controller) LetAllGo(ctx context.Context, deployment *berthv1.Deployment) error {
	if deployment.GetKind() != berthv1.KindJob {
		return nil
	}
	live, err := c.list(ctx, c.workload(deployment, nil), pods)
	if err != nil {
		return err
	}
	return c.LetGo(ctx, &Snapshot{live: live}, func(string) bool { return false })
}

// podsOfRun includes those that are being deleted.
func podsOfRun(live workload.Live, run string) []*corev1.Pod {
	return slices.DeleteFunc(workload.All[*corev1.Pod](live), func(p *corev1.Pod) bool { return p.Labels[workload.LabelRun] != run })
}
