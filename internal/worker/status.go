package worker

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster"
)

// These are the statuses that do not come from observing a service or a
// stateful deployment. Each function is pure.

// unreachable keeps the phase: nothing is known to have changed.
func unreachable(d *berthv1.Deployment, environment *berthv1.Environment) *berthv1.DeploymentStatus {
	return waiting(d, berthv1.ReasonClusterUnreachable,
		fmt.Sprintf("the cluster of environment %q cannot be reached: %s", environment.GetName(), environment.GetStatus().GetMessage()))
}

// setback returns the status after a cluster's error, or nil if that is not worth a word.
func setback(d *berthv1.Deployment, err error) *berthv1.DeploymentStatus {
	refusal, refused := errors.AsType[*cluster.Refusal](err)
	switch last := d.GetStatus(); {
	case errors.Is(err, cluster.ErrBusy), cluster.Unreachable(err):
		return nil // The next try, or the monitor, will tell.
	case !refused:
		return waiting(d, berthv1.ReasonClusterError, err.Error())
	case last.GetPhase() == berthv1.PhaseDeleting || d.GetKind() == berthv1.KindJob:
		return waiting(d, refusal.Reason, refusal.Message)
	}
	status := proto.CloneOf(d.GetStatus())
	if outcome(status.GetPhase()) == berthv1.PhaseReady {
		status.Phase = berthv1.PhaseDegraded
	} else {
		status.Phase = berthv1.PhaseFailed
	}
	status.Settled, status.ObservedGeneration = true, d.GetGeneration()
	status.Reason, status.Message, status.LastLogLines = refusal.Reason, refusal.Message, nil
	return status
}

// waiting says why there is no news. An outcome keeps its own reason, whose
// evidence may be gone when the cluster is back.
func waiting(d *berthv1.Deployment, reason, message string) *berthv1.DeploymentStatus {
	status := proto.CloneOf(d.GetStatus())
	if phase := status.GetPhase(); phase != berthv1.PhaseFailed && phase != berthv1.PhaseSucceeded {
		status.Reason, status.Message, status.LastLogLines = reason, message, nil
	}
	return status
}

func stillDeleting(d *berthv1.Deployment) *berthv1.DeploymentStatus {
	return &berthv1.DeploymentStatus{
		Phase:              berthv1.PhaseDeleting,
		Message:            "waiting for its pods to stop",
		Namespace:          d.GetStatus().GetNamespace(),
		ObservedGeneration: d.GetGeneration(),
		Run:                d.GetStatus().GetRun(),
	}
}

// jobStatus is that of the job's newest run.
func jobStatus(d *berthv1.Deployment, run *berthv1.Run, applied bool, now time.Time) *berthv1.DeploymentStatus {
	of := run.GetStatus()
	status := &berthv1.DeploymentStatus{
		Phase: of.GetPhase(), Settled: of.GetSettled(), Reason: of.GetReason(), Message: of.GetMessage(), LastLogLines: of.GetLastLogLines(),
		Replicas: of.GetActivePods(), ReadyReplicas: of.GetRunningPods(), Run: run.GetId(),
		Namespace: d.GetStatus().GetNamespace(), ObservedGeneration: d.GetGeneration(), Conditions: d.GetStatus().GetConditions(),
	}
	status.SetCondition(berthv1.ConditionApplied, applied, now)
	return status
}

// outcome returns what a settled phase says of its revision.
func outcome(phase string) string {
	switch phase {
	case berthv1.PhaseDegraded:
		return berthv1.PhaseReady
	case berthv1.PhaseCancelled:
		return berthv1.ReasonSuperseded
	}
	return phase
}
