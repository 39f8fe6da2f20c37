package pod

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const (
	exitKilled  = 137 // 128 + SIGKILL
	maxLogLines = 10
	queueProxy  = "queue-proxy" // Knative's sidecar
)

// tooLittleMemory matches runc's words for it under cgroup v1 and v2.
var tooLittleMemory = regexp.MustCompile(`unable to set memory limit|OOM-killed`)

// runtimeWrapping is what containerd and runc put before the cause.
var runtimeWrapping = regexp.MustCompile(`^failed to create containerd task: .*unable to start container process: (error during container init: )?|: unknown$`)

func diagnoseContainer(pod *corev1.Pod, status corev1.ContainerStatus, live workload.Live) *workload.Problem {
	subject := "the container"
	if status.Name != MainName(pod) {
		subject = "container " + status.Name
	}
	if waiting := status.State.Waiting; waiting != nil {
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
			return &workload.Problem{
				Reason:  berthv1.ReasonImagePull,
				Message: fmt.Sprintf("image %s cannot be pulled: %s", status.Image, pullError(waiting.Message)),
				Fatal:   true,
			}
		case "CreateContainerConfigError", "CreateContainerError":
			return &workload.Problem{Reason: berthv1.ReasonCannotStart, Message: subject + " cannot start: " + waiting.Message, Fatal: true}
		}
	}

	exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	container := containerOf(pod, status.Name)
	isInit := container.RestartPolicy == nil && named(pod.Spec.InitContainers, status.Name).Name != ""
	mustRun := !isInit && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && status.Name != queueProxy
	if exit == nil || exit.ExitCode == 0 && !mustRun {
		return nil
	}
	problem := exited(pod, container, subject, exit, live)
	if status.RestartCount > 0 {
		problem.Message += " (" + count(int64(status.RestartCount), "restart") + ")"
	}
	// One exit may be bad luck, so a restarted container gets its chance.
	exits := status.RestartCount
	if status.State.Running == nil {
		exits++
	}
	final := pod.Spec.RestartPolicy == corev1.RestartPolicyNever && container.RestartPolicy == nil // A run's sidecar is restarted all the same.
	problem.Fatal = exits > 1 && problem.Reason != berthv1.ReasonEvicted || final
	return problem
}

func exited(pod *corev1.Pod, container corev1.Container, subject string, exit *corev1.ContainerStateTerminated, live workload.Live) *workload.Problem {
	problem := &workload.Problem{ExitCode: new(exit.ExitCode), LogLines: lastLines(exit.Message)}
	limits := container.Resources.Limits
	liveness, notAlive := probeFailure(pod, "Liveness", live)
	startup, notStarted := probeFailure(pod, "Startup", live)
	// A container that a probe stops gets SIGTERM and then SIGKILL. Any other
	// code is its own doing, of which the failed probes are only a symptom.
	stopped := exit.ExitCode == 0 || exit.ExitCode > 128

	switch {
	case exit.Reason == "OOMKilled":
		problem.Reason = berthv1.ReasonOutOfMemory
		problem.Message = fmt.Sprintf("%s runs out of memory at its limit of %s", subject, limits.Memory())
	case exit.Reason == "StartError" && tooLittleMemory.MatchString(exit.Message):
		problem.Reason, problem.LogLines = berthv1.ReasonOutOfMemory, nil
		problem.Message = fmt.Sprintf("%s cannot even start within its memory limit of %s", subject, limits.Memory())
	case exit.Reason == "Unknown" || exit.Reason == "ContainerStatusUnknown":
		problem.Reason, problem.ExitCode = berthv1.ReasonEvicted, nil
		problem.Message = subject + " was lost, as happens when its node restarts"
	case exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun":
		problem.Reason, problem.LogLines = berthv1.ReasonCannotStart, nil
		problem.Message = subject + " cannot start: " + runtimeWrapping.ReplaceAllString(exit.Message, "")
	case stopped && notAlive:
		problem.Reason = berthv1.ReasonProbeFailing
		problem.Message = subject + " is restarted because its liveness probe fails: " + liveness
	case stopped && notStarted && startupExhausted(container.StartupProbe, exit):
		problem.Reason = berthv1.ReasonProbeFailing
		problem.Message = subject + " is restarted because its startup probe fails: " + startup
	case exit.ExitCode == exitKilled:
		// Some runtimes miss the kernel's notice and report a plain error.
		problem.Reason = berthv1.ReasonOutOfMemory
		problem.Message = fmt.Sprintf("%s is killed (code 137), most likely for running out of memory at its limit of %s", subject, limits.Memory())
	case exit.ExitCode == 0:
		problem.Reason = berthv1.ReasonCrash
		problem.Message = subject + " exits with code 0, but only a job may finish"
	default:
		problem.Reason = berthv1.ReasonCrash
		problem.Message = fmt.Sprintf("%s exits with code %d", subject, exit.ExitCode)
	}
	return problem
}

// startupExhausted tells a container that its startup probe gave up on from
// one that died, say for memory, while the probe was still waiting for it.
func startupExhausted(probe *corev1.Probe, exit *corev1.ContainerStateTerminated) bool {
	return probe != nil &&
		exit.FinishedAt.Sub(exit.StartedAt.Time).Seconds() >= float64(probe.FailureThreshold-1)*float64(probe.PeriodSeconds)
}

// pullError drops the wrapping that the kubelet adds while it backs off, and
// the runtime's, so that the message is the same from one try to the next.
func pullError(message string) string {
	if _, cause, ok := strings.Cut(message, "ErrImagePull: "); ok {
		message = cause
	}
	for _, wrapper := range []string{"failed to pull and unpack image ", "failed to resolve reference "} {
		if _, rest, ok := strings.Cut(message, wrapper); ok {
			_, message, _ = strings.Cut(rest, ": ")
		}
	}
	return message
}

// chatter matches what comes after the cause: the frames of a JVM's stack, and
// the dozen lines that Spark logs as it shuts down.
var chatter = regexp.MustCompile(`^(\t(at |\.\.\. \d+ more)|\d\d/\d\d/\d\d \d\d:\d\d:\d\d (INFO|WARN) \S+: )`)

func lastLines(log string) []string {
	if log = strings.TrimRight(log, "\r\n"); log == "" {
		return nil
	}
	lines := strings.Split(strings.ReplaceAll(log, "\r\n", "\n"), "\n")
	if rest := slices.DeleteFunc(slices.Clone(lines), chatter.MatchString); len(rest) > 0 {
		lines = rest
	}
	return lines[max(0, len(lines)-maxLogLines):]
}
