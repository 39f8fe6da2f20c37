// Package explain words statuses for people at a terminal.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A Command returns the line that runs a berth command on one deployment.
type Command func(verb string) string

// Summary is a deployment's status in one line of progress.
func Summary(d *berthv1.Deployment) string {
	switch status := d.GetStatus(); {
	case failed(d):
		// A failure is told in full at the end, and once is enough.
		return status.GetPhase()
	case status.GetMessage() != "":
		return status.GetPhase() + ", " + status.GetMessage()
	default:
		return State(d)
	}
}

// State is the phase, with the replicas once it is settled. Until then they are
// those of the revision before, and would seem to contradict the message.
func State(d *berthv1.Deployment) string {
	switch status := d.GetStatus(); {
	case !status.GetSettled(), d.HasRuns():
		return status.GetPhase()
	case status.GetReplicas() > 0:
		return status.GetPhase() + ", " + Readiness(d) + " replicas ready"
	case status.GetPhase() == berthv1.PhaseReady:
		return status.GetPhase() + ", scaled to zero"
	default:
		return status.GetPhase()
	}
}

// OlderServing reports whether a revision before the newest takes the traffic.
func OlderServing(d *berthv1.Deployment) bool {
	serving := d.GetStatus().GetServingRevision()
	return serving != 0 && serving != d.GetRevision()
}

// Readiness is empty for a job without pods, which has nothing to get ready, and for what is not observed.
func Readiness(d *berthv1.Deployment) string {
	status := d.GetStatus()
	if d.HasRuns() && status.GetReplicas() == 0 || d.GetKept() {
		return ""
	}
	return fmt.Sprintf("%d/%d", status.GetReadyReplicas(), status.GetReplicas())
}

// Cause joins a reason and its message, either of which may be empty.
func Cause(reason, message string) string {
	if reason == "" || message == "" {
		return reason + message
	}
	return reason + ": " + message
}

// badPhases words the phases that are a bad outcome.
var badPhases = map[string]string{
	berthv1.PhaseFailed:    "failed",
	berthv1.PhaseDegraded:  "is degraded",
	berthv1.PhaseCancelled: "was cancelled",
}

func failed(d *berthv1.Deployment) bool {
	return d.GetStatus().GetSettled() && badPhases[d.GetStatus().GetPhase()] != ""
}

// Failure tells what went wrong and what to do next, or is nil if nothing did.
func Failure(label string, d *berthv1.Deployment, command Command) error {
	if !failed(d) {
		return nil
	}
	status := d.GetStatus()
	text := label + " " + badPhases[status.GetPhase()]
	if why := cmp.Or(status.GetMessage(), status.GetReason()); why != "" {
		text += ": " + strings.TrimSuffix(Printable(why), ".")
	}
	text += "."
	if OlderServing(d) {
		text += fmt.Sprintf(" Revision %d is still serving.", status.GetServingRevision())
	}
	text += evidence(status.GetReason(), status.GetLastLogLines())
	text += "\n  next: " + cmp.Or(Next(d, command), command("describe"))
	if d.HasRuns() {
		text += "\n  to run it again as it is: " + command("run")
	} else if status.GetRollout().Failed() {
		text += "\n  to try it again as it is: " + command("rollout retry")
	}
	return errors.New(text)
}

// RunFailure is Failure for a run.
func RunFailure(label string, run *berthv1.Run, command Command) error {
	status := run.GetStatus()
	if badPhases[status.GetPhase()] == "" {
		return nil
	}
	text := fmt.Sprintf("run %s of %s %s: %s.", run.GetId(), label, badPhases[status.GetPhase()], strings.TrimSuffix(Printable(status.GetMessage()), "."))
	return errors.New(text + evidence(status.GetReason(), status.GetLastLogLines()) + "\n  next: " + command("logs") + " --run " + run.GetId() + containerFlag(status.GetContainer()))
}

// evidence returns the lines that go under a failure.
func evidence(reason string, log []string) (text string) {
	if line := lastWords(log); line != "" {
		text += "\n  last log line: " + line
	}
	if hint := advice[reason]; hint != "" {
		text += "\n  advice: " + hint
	}
	return text
}

// lastWords returns the last line that is not blank.
func lastWords(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if line = strings.TrimSpace(Printable(line)); line != "" {
			return line
		}
	}
	return ""
}

// Next returns the command that shows more of a problem than describe
// does, or "" if there is none.
func Next(d *berthv1.Deployment, command Command) string {
	if next := NextOfRollout(d, command); next != "" {
		return next
	}
	logs := command("logs") + containerFlag(d.GetStatus().GetContainer())
	if d.GetKind() == berthv1.KindService && d.GetRevision() > 1 {
		// The pods of other revisions are still there, and would mislead.
		logs += fmt.Sprint(" --revision ", d.GetRevision())
	}
	switch d.GetStatus().GetReason() {
	case berthv1.ReasonCrash, berthv1.ReasonOutOfMemory:
		if d.HasRuns() {
			// A job's container is not restarted: it gets a new pod.
			return logs
		}
		return logs + " --previous"
	case berthv1.ReasonProbeFailing, berthv1.ReasonDeadlineExceeded:
		return logs
	case berthv1.ReasonClusterUnreachable, berthv1.ReasonClusterError, berthv1.ReasonEnvironmentPaused:
		return "berth environment get " + d.GetEnvironment()
	}
	return ""
}

// NextOfRollout returns the command that a rollout waits for, or that shows why it has failed; or "".
func NextOfRollout(d *berthv1.Deployment, command Command) string {
	switch rollout := d.GetStatus().GetRollout(); {
	case rollout.GetPhase() == berthv1.RolloutPaused:
		return command("rollout resume")
	case rollout.GetPhase() == berthv1.RolloutAwaitingApproval:
		return command("rollout approve")
	case rollout.Failed():
		return command("rollout get") // Its pods, and so their logs, are on their way out.
	}
	return ""
}

func containerFlag(container string) string {
	if container == "" {
		return ""
	}
	return " --container " + container
}

// Advice says where in the manifest to look, if a reason tells.
func Advice(reason string) string { return advice[reason] }

var advice = map[string]string{
	berthv1.ReasonImagePull:     "check spec.image, and that the cluster may pull it",
	berthv1.ReasonOutOfMemory:   "raise spec.resources.memory, or memory_limit if that is set; in Spark, memory_overhead",
	berthv1.ReasonCannotStart:   "check spec.command against what the image holds",
	berthv1.ReasonProbeFailing:  "check spec.probes, and the port that the process listens on",
	berthv1.ReasonUnschedulable: "ask for less in spec.resources, or wait for room in the cluster",
	berthv1.ReasonQuota:         "ask for less in spec.resources, or have the quota raised",
	berthv1.ReasonNoData:        "a gate needs requests to measure, and Prometheus has to scrape the pods",
	berthv1.ReasonVolume:        "check the size, storage_class or claim in spec.volumes",
}
