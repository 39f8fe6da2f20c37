package cluster

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// An Execution is a run's Job or SparkApplication. Unlike other objects it is
// not kept in line with a spec, because creating it again would run it again.
// The caller creates it, stores its UID, and only then releases it; so whichever
// step a crash interrupts, nothing has run whose UID is not on record.
type Execution struct {
	x      *writer
	runner workload.Runner
	last   *berthv1.RunStatus
	uid    string // The one on record.
	wanted workload.Object
	live   workload.Object // nil if it does not exist
}

// Execution finds a run's object. The UID is the one on record, or "" if none is.
func (c *Controller) Execution(
	ctx context.Context, deployment *berthv1.Deployment, revision *berthv1.Revision, run *berthv1.Run, uid string, snapshot *Snapshot,
) (_ *Execution, err error) {
	x := &writer{Controller: c, w: c.workload(deployment, revision).ForRun(run), snapshot: snapshot}
	e := &Execution{x: x, runner: backendOf(deployment).runner, last: run.GetStatus(), uid: uid}
	e.wanted = e.runner.Render(x.w)
	e.live = snapshot.counterpart(e.wanted)
	// A lagging cache must not decide an outcome, which is final: it may lack a
	// new Job, or have the Job's end before the pod's exit code.
	if !e.last.GetSettled() && uid != "" && (e.live == nil || e.Finished()) {
		if x.snapshot, err = c.Read(ctx, deployment); err != nil {
			return nil, err
		}
		e.live = x.snapshot.counterpart(e.wanted)
	}
	if e.live != nil && (!x.w.Owns(e.live) || uid != "" && e.live.GetUID() != types.UID(uid)) {
		e.live = nil
	}
	return e, nil
}

// Create makes the object, suspended, unless it exists, and returns its UID. It
// must not be called for a run that has a UID on record.
func (e *Execution) Create(ctx context.Context) (uid string, err error) {
	if e.live == nil {
		if err := e.x.apply(ctx, e.wanted, nil); err != nil {
			return "", err
		}
		e.live = e.x.snapshot.counterpart(e.wanted)
	}
	return string(e.live.GetUID()), nil
}

// Release gives the object what its pods need, and lets it start. It changes nothing else about it.
func (e *Execution) Release(ctx context.Context) error {
	if e.live == nil || !e.runner.Suspended(e.live) {
		return nil
	}
	kind := resourceOf(e.live).kind()
	owner := metav1.OwnerReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: e.live.GetName(), UID: e.live.GetUID()}
	if err := e.x.applySupport(ctx, owner); err != nil {
		return err
	}
	for _, object := range e.runner.Companions(e.x.w) {
		object.SetOwnerReferences([]metav1.OwnerReference{owner})
		if err := e.x.apply(ctx, object, nil); err != nil {
			return err
		}
	}
	return e.x.patch(ctx, e.live, false, "spec", "suspend")
}

// Status returns the status of a run whose object has been created.
func (e *Execution) Status(now time.Time) *berthv1.RunStatus {
	if e.live == nil || e.live.GetDeletionTimestamp() != nil && !e.Finished() {
		return &berthv1.RunStatus{
			Phase:      berthv1.PhaseFailed,
			Settled:    true,
			Reason:     berthv1.ReasonLost,
			Message:    fmt.Sprintf("its %s was deleted from the cluster before an outcome was seen; it is not started again", resourceOf(e.wanted).kind().Kind),
			StartTime:  e.last.GetStartTime(),
			FinishTime: timestamppb.New(now),
		}
	}
	return e.runner.Observe(e.x.w, e.last, e.live, e.x.snapshot.live, now)
}

// Digests returns those of the images that the run's pods have run, by container.
func (e *Execution) Digests() map[string]string {
	return pod.Digests(e.x.snapshot.live.Pods(workload.LabelRun, e.x.w.Run))
}

// Finished reports whether the object has ended by itself, and so holds no resources.
func (e *Execution) Finished() bool { return e.live != nil && e.runner.Finished(e.live) }

// Remove deletes the object and its pods. One that was released though it is not
// on record stays: a restore has lost its start, and it may be at work.
func (e *Execution) Remove(ctx context.Context) error {
	live, err := e.x.get(ctx, e.wanted)
	if err != nil || live == nil || !e.x.w.Owns(live) || e.uid == "" && !e.runner.Suspended(live) {
		return err
	}
	return e.x.remove(ctx, e.x.w, live, metav1.DeletePropagationBackground)
}

// Tidy deletes what a deployment's earlier revisions needed for their runs. None may be under way.
func (c *Controller) Tidy(ctx context.Context, deployment *berthv1.Deployment, revision *berthv1.Revision, snapshot *Snapshot) error {
	return (&writer{Controller: c, w: c.workload(deployment, revision), snapshot: snapshot}).pruneSupport(ctx)
}
