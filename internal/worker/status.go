package worker

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// These are the statuses that do not come from observing a service or a
// stateful deployment. Each function is pure.

// unreachable keeps the phase: nothing is known to have changed.
func unreachable(d *berthv1.Deployment, environment *berthv1.Environment) *berthv1.DeploymentStatus {
	return waiting(d, berthv1.ReasonClusterUnreachable,
		fmt.Sprintf("the cluster of environment %q cannot be reached: %s", environment.GetName(), environment.GetStatus().GetMessage()))
}

func paused(d *berthv1.Deployment) *berthv1.DeploymentStatus {
	return waiting(d, berthv1.ReasonEnvironmentPaused,
		fmt.Sprintf("Berth's database was restored, and this status is the backup's until an admin runs `berth environment resume %s`", d.GetEnvironment()))
}

// kept is not ready, since nothing says how objects of an unknown spec are doing.
func kept(d *berthv1.Deployment) *berthv1.DeploymentStatus {
	return &berthv1.DeploymentStatus{
		Phase: berthv1.PhaseDegraded, Settled: true, ObservedGeneration: d.GetGeneration(), Namespace: d.GetStatus().GetNamespace(), Url: d.GetStatus().GetUrl(),
		Reason: berthv1.ReasonKept, Message: "what runs is newer than the restored spec, and is left alone; apply the current manifest",
	}
}

// setback returns the status after a cluster's error, or nil if that is not worth a word.
func setback(d *berthv1.Deployment, err error) *berthv1.DeploymentStatus {
	refusal, refused := errors.AsType[*cluster.Refusal](err)
	switch last := d.GetStatus(); {
	case errors.Is(err, cluster.ErrBusy), cluster.Unreachable(err):
		return nil // The next try, or the monitor, will tell.
	case !refused:
		return waiting(d, berthv1.ReasonClusterError, err.Error())
	case last.GetPhase() == berthv1.PhaseDeleting || d.GetStopped() || d.HasRuns():
		return waiting(d, refusal.Reason, refusal.Message)
	}
	status := proto.CloneOf(d.GetStatus())
	if outcome(status.GetPhase()) == berthv1.PhaseReady {
		status.Phase = berthv1.PhaseDegraded
	} else {
		status.Phase = berthv1.PhaseFailed
	}
	status.Settled, status.ObservedGeneration = true, d.GetGeneration()
	status.SetCause(refusal.Reason, refusal.Message)
	return status
}

// waiting says why there is no news. An outcome keeps its own reason, whose
// evidence may be gone when the cluster is back.
func waiting(d *berthv1.Deployment, reason, message string) *berthv1.DeploymentStatus {
	status := proto.CloneOf(d.GetStatus())
	if phase := status.GetPhase(); phase != berthv1.PhaseFailed && phase != berthv1.PhaseSucceeded && phase != berthv1.PhaseCancelled {
		status.SetCause(reason, message)
	}
	return status
}

// leaving is the status of a deployment that is being taken out of its cluster.
func leaving(d *berthv1.Deployment, phase string, gone bool) *berthv1.DeploymentStatus {
	status := &berthv1.DeploymentStatus{
		Phase: phase, Settled: gone, ObservedGeneration: d.GetGeneration(), Namespace: d.GetStatus().GetNamespace(), Run: d.GetStatus().GetRun(),
	}
	if !gone {
		status.Message = "waiting for its pods to stop"
	} else {
		explainExpiry(status, d)
	}
	return status
}

// explainExpiry is for a stopped deployment, which has an expire_time only if that is what has stopped it.
func explainExpiry(status *berthv1.DeploymentStatus, d *berthv1.Deployment) {
	if d.GetExpireTime() == nil {
		return
	}
	message := fmt.Sprintf("it expired at %s; `berth start` gives it another %s", d.GetExpireTime().AsTime().Format(time.RFC3339), d.GetExpireAfter())
	if d.HasRuns() {
		message += ", and `berth run` then runs it again"
	}
	status.SetCause(berthv1.ReasonExpired, message)
}

// jobStatus is that of the newest run if applying the job is what runs it.
// Otherwise the job is ready, whatever becomes of its runs. There may be none.
func jobStatus(d *berthv1.Deployment, job berthv1.RunPolicy, newest *store.Run, now time.Time) *berthv1.DeploymentStatus {
	last := d.GetStatus()
	status := &berthv1.DeploymentStatus{
		Phase: berthv1.PhaseReady, Settled: true, ObservedGeneration: d.GetGeneration(),
		Namespace: last.GetNamespace(), Conditions: last.GetConditions(), NextRunTime: last.GetNextRunTime(),
	}
	if newest != nil {
		status.Run = newest.GetId()
	}
	if d.GetStopped() {
		status.Phase = berthv1.PhaseStopped
		explainExpiry(status, d)
	} else if job.GetTrigger() == berthv1.TriggerApply {
		of := newest.GetStatus()
		status.Phase, status.Settled, status.Reason, status.Message = of.GetPhase(), of.GetSettled(), of.GetReason(), of.GetMessage()
		status.Container = of.GetContainer()
		status.LastLogLines, status.Replicas, status.ReadyReplicas = of.GetLastLogLines(), of.GetActivePods(), of.GetRunningPods()
	}
	status.SetCondition(berthv1.ConditionApplied, job.GetTrigger() != berthv1.TriggerApply || newest.ObjectUID != "", now)
	return status
}

// outcome returns what a settled phase says of its revision.
func outcome(phase string) string {
	if phase == berthv1.PhaseDegraded {
		return berthv1.PhaseReady
	}
	return phase
}
