package spark

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	sparkv1 "github.com/kubeflow/spark-operator/v2/api/v1beta2"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// operatorPatience is how long the operator may take to notice an application.
const operatorPatience = time.Minute

// Observe returns the status of a run that has its SparkApplication.
func (Kind) Observe(w workload.Workload, last *berthv1.RunStatus, object workload.Object, live workload.Live, now time.Time) *berthv1.RunStatus {
	app, pods := object.(*sparkv1.SparkApplication), live.Pods(workload.LabelRun, w.Run)
	drivers := slices.DeleteFunc(slices.Clone(pods), IsExecutor)
	status := &berthv1.RunStatus{
		Phase: berthv1.PhasePending, RunningPods: pod.CountReady(pods), StartTime: cmp.Or(last.GetStartTime(), pod.FirstStart(drivers)),
	}
	for _, p := range pods {
		switch p.Status.Phase {
		case corev1.PodSucceeded:
			status.SucceededPods++
		case corev1.PodFailed:
			status.FailedPods++
		default:
			status.ActivePods++
		}
	}
	problem := pod.Diagnose(drivers, live, now)
	age, deadline := now.Sub(app.CreationTimestamp.Time), time.Duration(workload.Seconds(w.Spec().GetSpark().GetDeadline()))*time.Second
	end := cmp.Or(app.Status.TerminationTime.Time, now)

	switch state := app.Status.AppState.State; {
	case state == sparkv1.ApplicationStateCompleted:
		workload.Finish(status, berthv1.PhaseSucceeded, end)
		problem = nil
	case state == sparkv1.ApplicationStateFailed:
		workload.Finish(status, berthv1.PhaseFailed, end)
		problem = cmp.Or(problem, failure(app))
	case deadline > 0 && age >= deadline: // The operator has no deadline of its own.
		workload.Finish(status, berthv1.PhaseFailed, now)
		problem = w.Overdue(last)
	case status.StartTime != nil:
		status.Phase = berthv1.PhaseRunning
		problem = cmp.Or(problem, executorProblem(pods, live, now))
	case pod.CannotStart(drivers, live, now):
		workload.Finish(status, berthv1.PhaseFailed, now)
	case state == sparkv1.ApplicationStateFailedSubmission:
		problem = failure(app)
	case state == sparkv1.ApplicationStateNew && age >= operatorPatience:
		problem = &workload.Problem{
			Reason:  berthv1.ReasonClusterError,
			Message: fmt.Sprintf("the Spark operator has not taken up the application; it may not be watching namespace %q", w.Namespace()),
		}
	}
	return workload.Explain(status, problem)
}

// Finished reports whether the application has ended by itself. The operator may yet retry one in any other state.
func (Kind) Finished(object workload.Object) bool {
	state := object.(*sparkv1.SparkApplication).Status.AppState.State
	return state == sparkv1.ApplicationStateCompleted || state == sparkv1.ApplicationStateFailed
}

// IsExecutor reports whether a pod is a Spark executor.
func IsExecutor(p *corev1.Pod) bool { return p.Labels["spark-role"] == "executor" }

// executorProblem tells why a driver that runs may be getting nowhere.
func executorProblem(pods []*corev1.Pod, live workload.Live, now time.Time) *workload.Problem {
	waiting := slices.DeleteFunc(slices.Clone(pods), func(p *corev1.Pod) bool { return !IsExecutor(p) || p.Status.Phase != corev1.PodPending })
	problem := pod.Diagnose(waiting, live, now)
	if problem != nil {
		problem.Message = "an executor: " + problem.Message
	}
	return problem
}

// exception finds the cause in what spark-submit printed.
var exception = regexp.MustCompile(`(?m)^(?:Exception in thread "main" |Error: )(.*)$`)

// failure is the operator's word, for when no driver tells the cause.
func failure(app *sparkv1.SparkApplication) *workload.Problem {
	message := app.Status.AppState.ErrorMessage
	if strings.Contains(message, "spark-submit") {
		if found := exception.FindStringSubmatch(message); found != nil {
			message = found[1]
		}
		if strings.Contains(message, "is forbidden: ") {
			return pod.Refused(fmt.Sprintf("%.1000s", message))
		}
		return &workload.Problem{Reason: berthv1.ReasonRejected, Message: fmt.Sprintf("spark-submit fails: %.1000s", message)}
	}
	if strings.Contains(strings.ToLower(message), "driver pod not found") {
		return &workload.Problem{Reason: berthv1.ReasonEvicted, Message: "its driver was removed before it finished, and it has no retries left"}
	}
	return &workload.Problem{Reason: berthv1.ReasonCrash, Message: fmt.Sprintf("the Spark operator reports: %.1000s", message)}
}
