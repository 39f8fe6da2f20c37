package pod

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// patience is how long a probe or a mount may fail before that is worth a
// word. Both fail for a moment in many a healthy start.
const patience = 5 * time.Second

// schedulerPatience allows for one replica of berth-capacity to take over from another.
const schedulerPatience = 30 * time.Second

// Diagnose returns what is wrong with the pods, or nil. A fatal problem wins
// over a wait, and otherwise the first pod does, so the answer is steady.
func Diagnose(pods []*corev1.Pod, live workload.Live, now time.Time) *workload.Problem {
	var worst *workload.Problem
	for _, pod := range pods {
		if problem := diagnose(pod, live, now); problem != nil && (worst == nil || problem.Fatal && !worst.Fatal) {
			worst = problem
		}
	}
	return worst
}

// Displaced returns why Berth's scheduler has evicted one of the pods, or nil.
func Displaced(pods []*corev1.Pod, live workload.Live) *workload.Problem {
	for _, pod := range pods {
		if events := append(live.Warnings(pod, "Preempted"), live.Warnings(pod, "GangReleased")...); len(events) > 0 {
			return &workload.Problem{Reason: berthv1.ReasonEvicted, Message: "the scheduler has evicted a pod, which costs no retry: " + events[0].Message}
		}
	}
	return nil
}

// Uncreated returns why a controller last failed to create a pod, or nil.
func Uncreated(controller metav1.Object, live workload.Live) *workload.Problem {
	if events := live.Warnings(controller, "FailedCreate"); len(events) > 0 {
		return Refused(events[0].Message)
	}
	return nil
}

// Refused explains the API server's refusal of a pod. It is a wait: quota is
// freed, and a new namespace gets its service account.
func Refused(message string) *workload.Problem {
	// What comes before names the pod, which is another one on each try.
	if _, cause, ok := strings.Cut(message, "is forbidden: "); ok {
		message = cause
	}
	if strings.Contains(message, "exceeded quota") || strings.Contains(message, "failed quota") {
		return &workload.Problem{Reason: berthv1.ReasonQuota, Message: "the namespace's quota has no room for a pod: " + message}
	}
	return &workload.Problem{Reason: berthv1.ReasonRejected, Message: "the cluster refuses a pod: " + message}
}

func diagnose(pod *corev1.Pod, live workload.Live, now time.Time) *workload.Problem {
	if Ready(pod) || pod.Status.Phase == corev1.PodSucceeded {
		return nil
	}
	if scheduled := condition(pod, corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		return unschedulable(pod, scheduled.Message)
	} else if scheduled.Status == "" && pod.Spec.SchedulerName == capacityv1.SchedulerName && pod.Spec.NodeName == "" && now.Sub(pod.CreationTimestamp.Time) >= schedulerPatience {
		// It also says nothing while a volume is made for the node that it has chosen.
		return cmp.Or(unmounted(pod, live, now), &workload.Problem{
			Reason: berthv1.ReasonUnschedulable, Message: "the scheduler has neither bound the pod nor said why; berth-capacity may not be running",
		})
	}
	if problem := cellless(pod); problem != nil {
		return problem
	}
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" {
		return &workload.Problem{
			Reason:  berthv1.ReasonEvicted,
			Message: fmt.Sprintf("the node gave up the pod (%s): %s", pod.Status.Reason, pod.Status.Message),
		}
	}
	for _, status := range suspects(pod) {
		if problem := diagnoseContainer(pod, status, live); problem != nil {
			if status.Name != MainName(pod) {
				problem.Container = status.Name
			}
			return problem
		}
	}
	if pod.Status.Phase == corev1.PodPending {
		return unmounted(pod, live, now)
	}
	return unready(pod, live, now)
}

// suspects returns the containers that may be to blame. Once a run's main
// container has ended, its sidecars are killed, and that is no fault of theirs.
func suspects(pod *corev1.Pod) []corev1.ContainerStatus {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == MainName(pod) && status.State.Terminated != nil && pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
			return pod.Status.ContainerStatuses
		}
	}
	return Statuses(pod)
}

// schedulerAside is the scheduler's account of what else it tried.
var schedulerAside = regexp.MustCompile(`\.? +(no new claims to deallocate|preemption:).*`)

func unschedulable(pod *corev1.Pod, message string) *workload.Problem {
	message = schedulerAside.ReplaceAllString(message, "")
	switch machine := condition(pod, capacityv1.ConditionMachineComing); machine.Status {
	case corev1.ConditionTrue:
		return &workload.Problem{Reason: berthv1.ReasonBooting, Message: "waiting for a machine: " + machine.Message}
	case corev1.ConditionFalse:
		message = strings.TrimSuffix(message, ".") + "; " + machine.Message
	default:
	}
	wanted := "a node that fits"
	if pod.Spec.SchedulerName == capacityv1.SchedulerName {
		wanted = "a node"
	}
	for name, amount := range containerOf(pod, MainName(pod)).Resources.Limits {
		if strings.Contains(string(name), "/") && strings.Contains(message, "Insufficient "+string(name)) {
			wanted = "a node with " + count(amount.Value(), "free GPU")
		}
	}
	if pod.Spec.NodeSelector[capacityv1.LabelCells] != "" {
		wanted = "the node of the cells, which must be set up, have room, and have the labels of any node_selector"
	}
	return &workload.Problem{Reason: berthv1.ReasonUnschedulable, Message: fmt.Sprintf("waiting for %s: %s", wanted, message)}
}

func unmounted(pod *corev1.Pod, live workload.Live, now time.Time) *workload.Problem {
	if now.Sub(pod.CreationTimestamp.Time) < patience {
		return nil
	}
	events := append(live.Warnings(pod, "FailedMount"), live.Warnings(pod, "FailedAttachVolume")...)
	for _, volume := range pod.Spec.Volumes {
		if source := volume.PersistentVolumeClaim; source != nil {
			claim := workload.Find[*corev1.PersistentVolumeClaim](live, source.ClaimName)
			if claim != nil && claim.Status.Phase == corev1.ClaimPending {
				events = append(events, live.Warnings(claim, "ProvisioningFailed")...)
			}
		}
	}
	if len(events) == 0 {
		return nil
	}
	return &workload.Problem{Reason: berthv1.ReasonVolume, Message: "waiting for a volume: " + events[0].Message}
}

func unready(pod *corev1.Pod, live workload.Live, now time.Time) *workload.Problem {
	for _, status := range pod.Status.ContainerStatuses {
		if running := status.State.Running; status.Name == MainName(pod) && (running == nil || now.Sub(running.StartedAt.Time) < patience) {
			return nil
		}
	}
	for _, name := range []string{"Startup", "Readiness"} {
		if result, failed := probeFailure(pod, name, live); failed {
			return &workload.Problem{
				Reason:  berthv1.ReasonProbeFailing,
				Message: fmt.Sprintf("the container runs, but its %s probe fails: %s", strings.ToLower(name), result),
			}
		}
	}
	return nil
}

// NotListening words the failure of the probe that a service gets if it has none.
func NotListening(w workload.Workload) string {
	return fmt.Sprintf("the container runs, but nothing listens on port %d (spec.service.port)", w.Spec().GetService().GetPort())
}

// probeFailure returns the result of the named probe's last failure.
func probeFailure(pod *corev1.Pod, name string, live workload.Live) (string, bool) {
	for _, event := range live.Warnings(pod, "Unhealthy") {
		if result, ok := strings.CutPrefix(event.Message, name+" probe failed:"); ok {
			return strings.TrimSpace(result), true
		}
	}
	return "", false
}

func count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
