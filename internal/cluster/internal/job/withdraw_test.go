package job_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/job"
)

// A scene is a Job and its two pods.
type scene struct {
	job  *batchv1.Job
	pods []*corev1.Pod
}

var suspended = []batchv1.JobCondition{{Type: batchv1.JobSuspended, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(fixture.Now)}}

func waitingForNodes() *scene {
	start := metav1.NewTime(fixture.Now)
	s := &scene{job: &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Generation: 2},
		Spec:       batchv1.JobSpec{Parallelism: new(int32(2)), Completions: new(int32(5))},
		Status:     batchv1.JobStatus{StartTime: &start},
	}}
	for _, name := range []string{"a", "b"} {
		s.pods = append(s.pods, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: start}})
	}
	return s
}

func takenBack() *scene {
	s := waitingForNodes()
	s.job.Generation, s.job.Status.Conditions = 3, suspended
	for _, p := range s.pods {
		p.Finalizers, p.DeletionTimestamp = []string{job.Finalizer}, s.job.Status.StartTime
	}
	return s
}

type doubt struct {
	change func(*scene)
	words  string
}

// signsOfARun count both before and after the suspension.
var signsOfARun = map[string]doubt{
	"a pod is bound":       {func(s *scene) { s.pods[1].Spec.NodeName = "n" }, "has been given a node"},
	"a pod has succeeded":  {func(s *scene) { s.job.Status.Succeeded = 1 }, "may have run"},
	"a pod is missing":     {func(s *scene) { s.pods = s.pods[:1] }, "does not have just"},
	"a pod was made since": {func(s *scene) { s.pods = append(s.pods, &corev1.Pod{}) }, "does not have just"},
	"it was resumed":       {func(s *scene) { s.job.Generation += 2 }, "changed"},
	"a pod is evicted": {func(s *scene) {
		s.pods[0].Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}
	}, "may have run"},
}

func TestASignOfARunKeepsAJobWhereItIs(t *testing.T) {
	for name, sign := range signsOfARun {
		before, after := waitingForNodes(), takenBack()
		sign.change(before)
		sign.change(after)
		assert.Contains(t, job.Obstacle(before.job, before.pods), sign.words, name)
		done, obstacle := job.Withdrawn(after.job, after.pods)
		assert.False(t, done, name)
		assert.Contains(t, obstacle, sign.words, name)
	}
}

func TestOnlyAJobWithItsFirstPodsIsWithdrawn(t *testing.T) {
	s := waitingForNodes()
	assert.Empty(t, job.Obstacle(s.job, s.pods))
	for name, d := range map[string]doubt{
		"a pod replaces one that was evicted": {func(s *scene) { s.pods[1].CreationTimestamp.Time = fixture.Now.Add(10 * time.Second) }, "pod b may not be the first"},
		"a pod has failed":                    {func(s *scene) { s.job.Status.Failed = 1 }, "may have run"},
		"a pod is uncounted": {func(s *scene) {
			s.job.Status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{Failed: []types.UID{"c"}}
		}, "may have run"},
		"a pod is being deleted":             {func(s *scene) { s.pods[0].DeletionTimestamp = s.job.Status.StartTime }, "pod a may not be the first"},
		"the condition is from its creation": {func(s *scene) { s.job.Status.Conditions = suspended }, "has yet to report"},
	} {
		s := waitingForNodes()
		d.change(s)
		assert.Contains(t, job.Obstacle(s.job, s.pods), d.words, name)
	}
}

// failedAfter has a pod fail that was fenced so long before the suspension.
func failedAfter(wait time.Duration, retries int32) func(*scene) {
	return func(s *scene) {
		s.job.Spec.BackoffLimit, s.job.Status.Failed = &retries, 1
		s.pods[0].Status.Phase, s.pods[0].DeletionTimestamp = corev1.PodFailed, new(metav1.NewTime(fixture.Now.Add(-wait)))
	}
}

func TestAWithdrawalIsDoneOnceTheClusterHasConfirmedIt(t *testing.T) {
	for name, test := range map[string]struct {
		change        func(*scene)
		done, blocked bool
	}{
		"confirmed":                 {change: func(*scene) {}, done: true},
		"the controller is behind":  {change: func(s *scene) { s.job.Status.Conditions = nil }},
		"a pod can still be bound":  {change: func(s *scene) { s.pods[1].DeletionTimestamp = nil }, blocked: true},
		"a pod has failed since":    {change: failedAfter(time.Second, 1), done: true},
		"it may have been replaced": {change: failedAfter(10*time.Second, 1), blocked: true},
		"it had no retry":           {change: failedAfter(time.Hour, 0), done: true},
		"a pod was not held":        {change: func(s *scene) { s.pods[1].Finalizers = nil }, blocked: true},
	} {
		s := takenBack()
		test.change(s)
		done, obstacle := job.Withdrawn(s.job, s.pods)
		assert.Equal(t, []bool{test.done, test.blocked}, []bool{done, obstacle != ""}, name)
	}
}
