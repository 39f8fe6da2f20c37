package spark_test

import (
	"testing"
	"time"

	sparkv1 "github.com/kubeflow/spark-operator/v2/api/v1beta2"
	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func TestObserve(t *testing.T) {
	const (
		started, finished = `start_time: "2026-03-01T11:59:00Z"`, `settled: true, finish_time: "2026-03-01T12:00:00Z"`
		crashed           = `failed_pods: 1, reason: crash, message: the container exits with code 3, exit_code: 3, last_log_lines: [boom], ` + started
		submit            = "failed to run spark-submit: WARN NativeCodeLoader\nException in thread \"main\" "
	)
	crash := fixture.Exits(3, "Error", "boom\n")

	for name, test := range map[string]struct {
		state            sparkv1.ApplicationStateType
		says             string
		age              time.Duration
		driver, executor fixture.Step
		want             string
	}{
		"new":       {want: `phase: pending`},
		"suspended": {state: "SUSPENDED", age: time.Minute, want: `phase: pending`},
		"not taken up": {
			age:  time.Minute,
			want: `phase: pending, reason: cluster_error, message: 'the Spark operator has not taken up the application; it may not be watching namespace "demo-staging"'`,
		},
		"waiting for a node": {
			state: "SUBMITTED", driver: fixture.Unschedulable("full"),
			want: `phase: pending, active_pods: 1, reason: unschedulable, message: "waiting for a node that fits: full"`,
		},
		"a pull that keeps failing ends the run": {
			state: "SUBMITTED", driver: fixture.Waits("ErrImagePull", "not found"),
			want: `phase: failed, reason: image_pull, message: "image hello:1 cannot be pulled: not found", ` + finished,
		},
		"a failed submission may be tried again": {
			state: "SUBMISSION_FAILED", says: submit + "pods \"driver\" is forbidden: exceeded quota\n\tat Client.run",
			want: `phase: pending, reason: quota, message: "the namespace's quota has no room for a pod: exceeded quota"`,
		},
		"running": {
			state: "RUNNING", driver: fixture.Ready, executor: fixture.Ready,
			want: `phase: running, active_pods: 2, running_pods: 2, ` + started,
		},
		"running without room for an executor": {
			state: "RUNNING", driver: fixture.Ready, executor: fixture.Unschedulable("full"),
			want: `phase: running, active_pods: 2, running_pods: 1, reason: unschedulable, message: "an executor: waiting for a node that fits: full", ` + started,
		},
		"an executor's crash is Spark's to handle": {
			state: "RUNNING", driver: fixture.Ready, executor: crash,
			want: `phase: running, active_pods: 1, running_pods: 1, failed_pods: 1, ` + started,
		},
		"succeeding is not final": {state: "SUCCEEDING", driver: fixture.Exits(0, "Completed", ""), want: `phase: running, succeeded_pods: 1, ` + started},
		"failing is not final":    {state: "FAILING", driver: crash, want: `phase: running, ` + crashed},
		"about to be rerun":       {state: "PENDING_RERUN", driver: crash, want: `phase: running, ` + crashed},
		"completed, however late": {
			state: "COMPLETED", age: 3 * time.Hour, driver: fixture.Exits(0, "Completed", ""),
			want: `phase: succeeded, succeeded_pods: 1, ` + started + `, ` + finished,
		},
		"failed, in the driver's words": {state: "FAILED", says: "driver container failed", driver: crash, want: `phase: failed, ` + crashed + `, ` + finished},
		"failed, in spark-submit's": {
			state: "FAILED", says: submit + "no such scheme\n\tat Client.run",
			want: `phase: failed, reason: rejected, message: "spark-submit fails: no such scheme", ` + finished,
		},
		"failed, in the operator's": {
			state: "FAILED", says: "odd", want: `phase: failed, reason: crash, message: "the Spark operator reports: odd", ` + finished,
		},
		"failed with its driver gone": {
			state: "FAILED", says: "driver pod not found",
			want: `phase: failed, reason: evicted, message: "its driver was removed before it finished, and it has no retries left", ` + finished,
		},
		"past its deadline": {
			state: "RUNNING", age: 2 * time.Hour, driver: fixture.Ready,
			want: `phase: failed, reason: deadline_exceeded, message: the run passed its deadline of 2h, ` + started + `, ` + finished,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := run("spark: {deadline: 2h}")
			app := render(w)
			app.CreationTimestamp = metav1.NewTime(fixture.Now.Add(-test.age))
			app.Status.AppState = sparkv1.ApplicationState{State: test.state, ErrorMessage: test.says}
			live := workload.Live{app}
			if test.driver != nil {
				live = append(live, fixture.Pod("driver", *app.Spec.Driver.Template, test.driver))
			}
			if test.executor != nil {
				app.Spec.Executor.Template.Labels["spark-role"] = "executor"
				live = append(live, fixture.Pod("executor", *app.Spec.Executor.Template, test.executor))
			}

			fixture.AssertMessage(t, fixture.Parse[berthv1.RunStatus]("{"+test.want+"}"), kind.Observe(w, nil, app, live, fixture.Now))
			assert.Equal(t, test.state == "COMPLETED" || test.state == "FAILED", kind.Finished(app))
		})
	}
}
