package job_test

import (
	"strconv"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func TestObserve(t *testing.T) {
	const started, finished = `start_time: "2026-03-01T11:59:00Z"`, `settled: true, finish_time: "2026-03-01T12:00:00Z"`
	type pods = [][]fixture.Step
	ended := func(how batchv1.JobConditionType, reason string) []batchv1.JobCondition {
		return []batchv1.JobCondition{{Type: how, Status: corev1.ConditionTrue, Reason: reason, LastTransitionTime: metav1.NewTime(fixture.Now)}}
	}
	active, exhausted := batchv1.JobStatus{Active: 1}, ended(batchv1.JobFailed, batchv1.JobReasonBackoffLimitExceeded)
	crash, noImage := fixture.Exits(3, "Error", "boom\n"), fixture.Waits("ErrImagePull", "not found")
	const crashed = `reason: crash, message: the container exits with code 3, exit_code: 3, last_log_lines: [boom]`

	for name, test := range map[string]struct {
		job           batchv1.JobStatus
		pods          pods
		refusal, last string
		want          string
	}{
		"without a pod yet": {want: `phase: pending`},
		"over quota": {
			refusal: "exceeded quota",
			want:    `phase: pending, reason: quota, message: "the namespace's quota has no room for a pod: exceeded quota"`,
		},
		"waiting for a node, however long": {
			job: active, pods: pods{{fixture.Aged(time.Hour), fixture.Unschedulable("full")}},
			want: `phase: pending, active_pods: 1, reason: unschedulable, message: "waiting for a node that fits: full"`,
		},
		"a pull gets a second try": {
			job: active, pods: pods{{fixture.Aged(time.Second), noImage}},
			want: `phase: pending, active_pods: 1, reason: image_pull, message: "image hello:1 cannot be pulled: not found"`,
		},
		"a pull that keeps failing ends the run": {
			job: active, pods: pods{{noImage}},
			want: `phase: failed, reason: image_pull, message: "image hello:1 cannot be pulled: not found", ` + finished,
		},
		"running, with an old refusal forgotten": {
			job: active, pods: pods{{fixture.Ready}}, refusal: "exceeded quota",
			want: `phase: running, active_pods: 1, running_pods: 1, ` + started,
		},
		"retrying": {
			job: batchv1.JobStatus{Active: 1, Failed: 1}, pods: pods{{crash}, {fixture.Aged(time.Second), fixture.Ready}},
			want: `phase: running, active_pods: 1, running_pods: 1, failed_pods: 1, ` + started + `, ` + crashed,
		},
		"succeeded on a retry": {
			job:  batchv1.JobStatus{Succeeded: 1, Failed: 1, Conditions: ended(batchv1.JobComplete, "")},
			pods: pods{{crash}, {fixture.Aged(time.Second), fixture.Exits(0, "Completed", "")}},
			want: `phase: succeeded, succeeded_pods: 1, failed_pods: 1, ` + started + `, ` + finished,
		},
		"failed, for the reason of the last try": {
			job:  batchv1.JobStatus{Failed: 2, Conditions: exhausted},
			pods: pods{{fixture.Exits(137, "OOMKilled", "")}, {fixture.Aged(time.Second), crash}},
			want: `phase: failed, failed_pods: 2, ` + started + `, ` + finished + `, ` + crashed,
		},
		"failed with its pods gone": {
			job: batchv1.JobStatus{Conditions: exhausted}, last: `phase: running, ` + started,
			want: `phase: failed, reason: evicted, message: "its pods were removed before they finished, and it has no retries left", ` + started + `, ` + finished,
		},
		"past its deadline while it waited": {
			job:  batchv1.JobStatus{Conditions: ended(batchv1.JobFailed, batchv1.JobReasonDeadlineExceeded)},
			last: `phase: pending, reason: unschedulable, message: no node`,
			want: `phase: failed, reason: deadline_exceeded, message: "the run passed its deadline of 2h; before that: no node", ` + finished,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, last := run("job: {deadline: 2h}"), fixture.Parse[berthv1.RunStatus]("{"+test.last+"}")
			object := render(w)
			object.UID, object.Status = "job", test.job

			anotherRuns := render(w.ForRun(&berthv1.Run{Id: "apply-0"})).Spec.Template
			live := workload.Live{object, fixture.Pod("another", anotherRuns, fixture.Aged(time.Hour), fixture.Exits(9, "Error", ""))}
			for i, steps := range test.pods {
				live = append(live, fixture.Pod(strconv.Itoa(i), object.Spec.Template, steps...))
			}
			if test.refusal != "" {
				live = append(live, fixture.Warning(object, "FailedCreate", test.refusal))
			}
			fixture.AssertMessage(t, fixture.Parse[berthv1.RunStatus]("{"+test.want+"}"), kind.Observe(w, last, object, live, fixture.Now))
		})
	}
}
