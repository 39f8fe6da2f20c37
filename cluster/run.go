package cluster

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/job"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// An Execution is a run's Job. Unlike other objects it is not kept in line with
// a spec, because creating it again would run it again. The caller creates it,
// stores its UID, and only then releases it; so whichever step a crash
// interrupts, no Job has run whose UID is not on record.
type Execution struct {
	controller *Controller
	w          workload.Workload
	run        *berthv1.Run
	snapshot   *Snapshot
	job        *batchv1.Job // nil if it does not exist
}

// Execution finds a run's Job. The UID is the one on record, or "" if none is.
func (c *Controller) Execution(
	ctx context.Context, deployment *berthv1.Deployment, revision *berthv1.Revision, run *berthv1.Run, uid string, snapshot *Snapshot,
) (*Execution, error) {
	e := &Execution{controller: c, w: job.ForRun(c.workload(deployment, revision), run), run: run, snapshot: snapshot}
	name := job.Name(e.w, run)
	e.job = workload.Find[*batchv1.Job](snapshot.live, name)
	// A lagging cache must not decide an outcome, which is final: it may lack a
	// new Job, or have the Job's end before the pod's exit code.
	if !run.GetStatus().GetSettled() && uid != "" && (e.job == nil || job.Outcome(e.job) != nil) {
		var err error
		if e.snapshot, err = c.Read(ctx, deployment); err != nil {
			return nil, err
		}
		e.job = workload.Find[*batchv1.Job](e.snapshot.live, name)
	}
	if e.job != nil && (!e.w.Owns(e.job) || uid != "" && e.job.UID != types.UID(uid)) {
		e.job = nil
	}
	return e, nil
}

// Create makes the Job, suspended, unless it exists, and returns its UID. It
// must not be called for a run that has a UID on record.
func (e *Execution) Create(ctx context.Context) (uid string, err error) {
	if e.job == nil {
		wanted := job.Render(e.w, e.run)
		if err := e.controller.apply(ctx, e.w, e.snapshot, wanted, nil); err != nil {
			return "", err
		}
		e.job = workload.Find[*batchv1.Job](e.snapshot.live, wanted.Name)
	}
	return string(e.job.UID), nil
}

// Release gives the Job its files and secrets, which go when it does, and lets
// it start. It changes nothing else about it.
func (e *Execution) Release(ctx context.Context) error {
	if e.job == nil || !ptr.Deref(e.job.Spec.Suspend, false) {
		return nil
	}
	owner := metav1.OwnerReference{APIVersion: batchv1.SchemeGroupVersion.String(), Kind: "Job", Name: e.job.Name, UID: e.job.UID}
	if err := e.controller.applyConfig(ctx, e.w, e.snapshot, owner); err != nil {
		return err
	}
	return e.controller.patch(ctx, e.job, false, "spec", "suspend")
}

// Status returns the status of a run whose Job has been created.
func (e *Execution) Status(now time.Time) *berthv1.RunStatus {
	if e.job == nil || e.job.DeletionTimestamp != nil && job.Outcome(e.job) == nil {
		return &berthv1.RunStatus{
			Phase:      berthv1.PhaseFailed,
			Settled:    true,
			Reason:     berthv1.ReasonLost,
			Message:    "its Job was deleted from the cluster before an outcome was seen; it is not started again",
			StartTime:  e.run.GetStatus().GetStartTime(),
			FinishTime: timestamppb.New(now),
		}
	}
	return job.Observe(e.w, e.run, e.job, e.snapshot.live, now)
}

// Finished reports whether the Job has ended by itself, and so holds no resources.
func (e *Execution) Finished() bool { return e.job != nil && job.Outcome(e.job) != nil }

// Remove deletes the Job and its pods.
func (e *Execution) Remove(ctx context.Context) error {
	live, err := e.controller.get(ctx, &batchv1.Job{ObjectMeta: e.w.Meta(job.Name(e.w, e.run))})
	if err != nil || live == nil || !e.w.Owns(live) {
		return err
	}
	return e.controller.remove(ctx, e.w, live, metav1.DeletePropagationBackground)
}
