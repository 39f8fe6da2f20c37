//go:build integration

package cluster_test

import (
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// execution finds the Job of a run, given the UID on record.
func (s *clusterSuite) execution(uid string) *cluster.Execution {
	return s.executionFrom(s.read(s.workload(1, "job: {}")), uid)
}

func (s *clusterSuite) executionFrom(snapshot *cluster.Snapshot, uid string) *cluster.Execution {
	w := s.workload(1, "job: {}")
	return must(s.controller.Execution(s.ctx(), w.Deployment, w.Revision, &berthv1.Run{Id: "apply-1"}, uid, snapshot))(s)
}

func (s *clusterSuite) createJob() (uid string) { return must(s.execution("").Create(s.ctx()))(s) }

func (s *clusterSuite) jobs() []batchv1.Job {
	return must(s.admin.BatchV1().Jobs(s.namespace).List(s.ctx(), metav1.ListOptions{}))(s).Items
}

func (s *clusterSuite) onlyJob() *batchv1.Job {
	jobs := s.jobs()
	s.Require().Len(jobs, 1)
	return &jobs[0]
}

func (s *clusterSuite) TestAJobIsCreatedSuspendedAndReleasedOnce() {
	execution := s.execution("")
	uid := must(execution.Create(s.ctx()))(s)
	created := s.onlyJob()
	s.EqualValues(uid, created.UID)
	s.True(*created.Spec.Suspend)

	s.Require().NoError(execution.Release(s.ctx()))
	created.Spec.Suspend = new(false)
	s.Equal(created.Spec, s.onlyJob().Spec)
	s.Empty(s.traffic.writesDuring(func() { s.NoError(s.execution(uid).Release(s.ctx())) }))
}

func (s *clusterSuite) TestAJobIsNeverCreatedTwice() {
	lagging := s.read(s.workload(1, "job: {}"))
	uid := s.createJob()
	s.Require().NoError(s.execution(uid).Release(s.ctx()))

	s.Empty(s.traffic.writesDuring(func() {
		s.Equal(uid, s.createJob())
		_, err := s.executionFrom(lagging, "").Create(s.ctx())
		s.ErrorIs(err, cluster.ErrBusy, "and is not suspended again")
	}))
}

func (s *clusterSuite) TestTheLongestNameLeavesRoomForTheMostCompletions() {
	w := s.workload(1, "job: {completions: 100000}")
	w.Deployment.Name = strings.Repeat("a", 52)

	_, err := must(s.controller.Execution(s.ctx(), w.Deployment, w.Revision, &berthv1.Run{Id: "apply-1"}, "", s.read(w)))(s).Create(s.ctx())
	s.NoError(err)
}

func (s *clusterSuite) TestALaggingSnapshotDoesNotLoseARun() {
	lagging := s.read(s.workload(1, "job: {}"))

	s.Equal("pending", s.executionFrom(lagging, s.createJob()).Status(fixture.Now).Phase)
}

func (s *clusterSuite) TestARunWhoseJobVanishesIsLost() {
	uid := s.createJob()
	assertLost := func() {
		execution := s.execution(uid)
		s.Empty(s.traffic.writesDuring(func() { s.NoError(execution.Release(s.ctx())) }))
		status := execution.Status(fixture.Now)
		s.Equal([]any{"failed", "lost", true}, []any{status.Phase, status.Reason, status.Settled})
	}

	s.Require().NoError(s.admin.BatchV1().Jobs(s.namespace).Delete(s.ctx(), s.onlyJob().Name,
		metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
	assertLost()

	s.NotEqual(uid, s.createJob(), "as a server that has lost its lease might")
	assertLost()
}

func (s *clusterSuite) TestAnOutcomeIsReadWithThePodsThatExplainIt() {
	uid := s.createJob()
	s.Require().NoError(s.execution(uid).Release(s.ctx()))
	s.False(s.execution(uid).Finished())
	failed := s.onlyJob()
	failed.Status = batchv1.JobStatus{Failed: 1, StartTime: new(metav1.Now()), Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobFailureTarget, Status: corev1.ConditionTrue}, {Type: batchv1.JobFailed, Status: corev1.ConditionTrue},
	}}
	must(s.admin.BatchV1().Jobs(s.namespace).UpdateStatus(s.ctx(), failed, metav1.UpdateOptions{}))(s)
	withoutThePod := s.read(s.workload(1, "job: {}"))
	s.createPod("try", failed, "Job", failed.Spec.Template, fixture.Exits(3, "Error", "boom"))

	execution := s.executionFrom(withoutThePod, uid)
	s.True(execution.Finished())
	s.EqualValues(3, execution.Status(fixture.Now).GetExitCode())
}

func (s *clusterSuite) TestRemovingAJobCanBeRepeated() {
	uid := s.createJob()
	for range 2 {
		s.NoError(s.execution(uid).Remove(s.ctx()))
		s.Empty(s.jobs())
	}
}

func (s *clusterSuite) TestAJobThatIsNotOnRecordIsRemovedOnlyIfItWasNeverReleased() {
	s.createJob()
	s.NoError(s.execution("").Remove(s.ctx()))
	s.Empty(s.jobs())

	s.Require().NoError(s.execution(s.createJob()).Release(s.ctx()))
	s.NoError(s.execution("").Remove(s.ctx()))
	s.Len(s.jobs(), 1)
}

// start creates and releases a run, and returns its UID.
func (s *clusterSuite) start(w workload.Workload, id string) (uid string) {
	execution := s.executionOf(w, id, "")
	uid = must(execution.Create(s.ctx()))(s)
	s.Require().NoError(execution.Release(s.ctx()))
	return uid
}

func (s *clusterSuite) executionOf(w workload.Workload, id, uid string) *cluster.Execution {
	return must(s.controller.Execution(s.ctx(), w.Deployment, w.Revision, &berthv1.Run{Id: id, Secrets: w.Revision.Secrets}, uid, s.read(w)))(s)
}

func (s *clusterSuite) TestASparkRunsReleaseChangesSuspendAlone() {
	w := fixture.WithWholePod(s.workload(1, "spark: {}"))
	rendered, execution := s.render(w), s.executionOf(w, "example", "")
	must(execution.Create(s.ctx()))(s)
	app := s.live(rendered[len(rendered)-1])
	spec := app.Object["spec"].(map[string]any)
	s.Equal(true, spec["suspend"])

	s.Require().NoError(execution.Release(s.ctx()))
	spec["suspend"] = false
	s.Equal(spec, s.live(app).Object["spec"])
	s.Equal(app.GetUID(), s.secrets()[0].OwnerReferences[0].UID, "its secrets go when it does")
}

func (s *clusterSuite) TestTidyRemovesTheAccountThatNoRunNeedsAnyMore() {
	s.start(s.workload(1, "{job: {}, files: {/a: b}, identity: {gcp_service_account: a@example.com}}"), "one")
	w := s.workload(2, "job: {}")

	s.Equal([]string{"DELETE serviceaccounts/scorer"}, s.traffic.writesDuring(func() { s.NoError(s.controller.Tidy(s.ctx(), w.Deployment, w.Revision, s.read(w))) }))
}
