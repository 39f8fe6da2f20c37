// Package rollout turns a long-running deployment's progress into its status.
package rollout

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const bootStep = 30 * time.Second

// Status returns the status that follows from the deployment's last one and
// what has been observed. The progress deadline counts only time in which the
// revision was applied and the cluster could be reached.
func Status(w workload.Workload, environment *berthv1.Environment, progress workload.Progress, now time.Time) *berthv1.DeploymentStatus {
	last := w.Deployment.GetStatus()
	status := &berthv1.DeploymentStatus{
		Namespace:          last.GetNamespace(),
		ObservedGeneration: w.Deployment.GetGeneration(),
		Url:                progress.URL,
		ServingRevision:    progress.ServingRevision,
		Replicas:           progress.Replicas,
		ReadyReplicas:      progress.ReadyReplicas,
		Traffic:            progress.Traffic,
		Conditions:         last.GetConditions(),
	}
	if w.Spec().GetService().GetVisibility() == "public" {
		status.Url = throughIngress(status.Url, environment.GetIngress())
		for _, share := range status.Traffic {
			share.Url = throughIngress(share.Url, environment.GetIngress())
		}
	}
	// A machine's boot is no time of the revision's. It is taken off in steps, so that not every pass has news.
	booting := progress.Problem != nil && progress.Problem.Reason == berthv1.ReasonBooting &&
		now.Sub(status.Condition(berthv1.ConditionApplied).GetTransitionTime().AsTime()) >= bootStep
	if (progress.Repaired || booting) && !progress.Done {
		status.SetCondition(berthv1.ConditionApplied, false, now) // So that the deadline counts from now.
	}
	status.SetCondition(berthv1.ConditionApplied, true, now)
	status.SetCondition(berthv1.ConditionAvailable, progress.ServingRevision != 0, now)

	waited := min(
		now.Sub(status.Condition(berthv1.ConditionApplied).GetTransitionTime().AsTime()),
		now.Sub(environment.GetStatus().GetTransitionTime().AsTime()),
	)
	explainSurge(w, progress)
	phase, problem := judge(w, progress, waited)
	status.Phase, status.Settled = phase, phase != berthv1.PhaseDeploying
	if problem != nil {
		status.Reason, status.Message, status.Container, status.LastLogLines = problem.Reason, problem.Message, problem.Container, problem.LogLines
	}
	return status
}

// explainSurge names the way out when an update waits for what the revision before it holds.
func explainSurge(w workload.Workload, progress workload.Progress) {
	p, before := progress.Problem, progress.ServingRevision
	noRoom := p != nil && (p.Reason == berthv1.ReasonQuota || p.Reason == berthv1.ReasonUnschedulable && strings.Contains(p.Message, "Insufficient"))
	if noRoom && w.Spec().GetRollout().GetStrategy() == berthv1.StrategySurge && progress.ReadyReplicas > 0 && before != 0 && before != w.Revision.GetNumber() {
		p.Message = fmt.Sprintf("%s. Revision %d keeps what it has until this one is ready; rollout.strategy: recreate would stop it first", strings.TrimSuffix(p.Message, "."), before)
	}
}

func judge(w workload.Workload, progress workload.Progress, waited time.Duration) (string, *workload.Problem) {
	last, problem := w.Deployment.GetStatus(), progress.Problem
	deadline := w.Spec().GetProgressDeadline()
	// A refusal before the revision was applied says nothing of its pods.
	failed := last.GetPhase() == berthv1.PhaseFailed && w.Applied()
	// A guard's step that has taken effect starts over if it is not ready, with a deadline of its own.
	watched := w.Step() > 0 && w.Revision.GetRollout().GetStepTime() != nil
	late := waited >= time.Duration(workload.Seconds(deadline))*time.Second && !watched
	repairing := w.WasReady() && !w.Deployment.GetHeld() && (progress.Repaired || last.GetPhase() == berthv1.PhaseDeploying)

	switch {
	case w.Step() > 0 && problem != nil && problem.Fatal:
		return berthv1.PhaseFailed, problem
	// In a step, one more replica may well have to wait for room that the baseline holds.
	case progress.Done && (problem == nil || isStarting(problem) || w.Step() > 0):
		return berthv1.PhaseReady, nil
	case repairing && !progress.Done && !late && (problem == nil || !problem.Fatal):
		// Whoever waits for a repair is to hear how it ends.
	case progress.Done || w.WasReady():
		return berthv1.PhaseDegraded, cmp.Or(problem, &workload.Problem{Reason: berthv1.ReasonReplicasMissing, Message: progress.Step})
	case problem != nil && problem.Fatal:
		return berthv1.PhaseFailed, problem
	case failed:
		// The evidence comes and goes: a crashing container runs for a moment,
		// and Knative removes a failed revision's pods. Only success lifts this.
		return berthv1.PhaseFailed, &workload.Problem{Reason: last.GetReason(), Message: last.GetMessage(), Container: last.GetContainer(), LogLines: last.GetLastLogLines()}
	case late && (problem == nil || problem.Reason != berthv1.ReasonBooting):
		overdue := *cmp.Or(problem, &workload.Problem{Reason: berthv1.ReasonDeadlineExceeded, Message: progress.Step})
		overdue.Message = fmt.Sprintf("not ready within the progress deadline of %s: %s", deadline, overdue.Message)
		return berthv1.PhaseFailed, &overdue
	}
	return berthv1.PhaseDeploying, cmp.Or(problem, &workload.Problem{Message: progress.Step})
}

// isStarting reports whether the problem is only a replica that is not ready
// yet, as is usual while a service scales up.
func isStarting(problem *workload.Problem) bool {
	return problem.Reason == berthv1.ReasonProbeFailing && problem.ExitCode == nil
}

func throughIngress(address string, ingress *berthv1.Ingress) string {
	parsed, err := url.Parse(address)
	if err != nil || address == "" {
		return address
	}
	parsed.Scheme = cmp.Or(ingress.GetScheme(), parsed.Scheme)
	if port := ingress.GetPort(); port != 0 {
		parsed.Host = net.JoinHostPort(parsed.Hostname(), strconv.Itoa(int(port)))
	}
	return parsed.String()
}
