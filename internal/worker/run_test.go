//go:build integration

package worker_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func isCreate(r *http.Request) bool {
	return strings.Contains(r.URL.Path, "/jobs/") && strings.Contains(r.Header.Get("Content-Type"), "apply-patch")
}

func isRelease(r *http.Request) bool {
	return strings.Contains(r.URL.Path, "/jobs/") && strings.Contains(r.Header.Get("Content-Type"), "merge-patch")
}

func isRemove(r *http.Request) bool {
	return strings.Contains(r.URL.Path, "/jobs/") && r.Method == http.MethodDelete
}

func (s *workerSuite) jobs(t require.TestingT) []batchv1.Job {
	list, err := s.admin.BatchV1().Jobs(s.namespace()).List(s.ctx(), metav1.ListOptions{})
	require.NoError(t, err)
	return list.Items
}

// untilReleased returns the one Job, once it may start.
func (s *workerSuite) untilReleased() (job *batchv1.Job) {
	s.T().Helper()
	s.eventually(func(c *assert.CollectT) {
		jobs := s.jobs(c)
		require.Len(c, jobs, 1)
		job = &jobs[0]
		assert.False(c, *job.Spec.Suspend)
	})
	return job
}

// complete plays the Job controller.
func (s *workerSuite) complete(job *batchv1.Job) {
	now := metav1.Now()
	job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue, LastTransitionTime: now},
		{Type: batchv1.JobComplete, Status: corev1.ConditionTrue, LastTransitionTime: now},
	}}
	_, err := s.admin.BatchV1().Jobs(job.Namespace).UpdateStatus(s.ctx(), job, metav1.UpdateOptions{})
	s.Require().NoError(err)
}

// dieAt stops the server in the middle of the first request that matches, with
// or without the cluster getting it. The channel closes when the server is gone.
func (s *workerSuite) dieAt(matches func(*http.Request) bool, arrives bool) <-chan struct{} {
	dead, server := make(chan struct{}), s.server
	var once sync.Once
	s.proxy.interfere(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if matches(r) {
			once.Do(func() {
				if arrives {
					forward.ServeHTTP(httptest.NewRecorder(), r.WithContext(context.WithoutCancel(r.Context())))
				}
				server.Stop()
				close(dead)
				panic(http.ErrAbortHandler)
			})
		}
		forward.ServeHTTP(w, r)
	})
	return dead
}

func (s *workerSuite) await(done <-chan struct{}) {
	s.T().Helper()
	select {
	case <-done:
	case <-time.After(patience):
		s.FailNow("it never happened")
	}
}

func (s *workerSuite) TestInvariant3RunHasOneJobWhereverTheServerDies() {
	for _, tc := range []struct {
		name    string
		at      func(*http.Request) bool
		arrives bool
		// What the dead server leaves.
		suspended   []bool
		uidOnRecord bool
	}{
		{name: "before the Job is created", at: isCreate},
		{name: "before its UID is stored", at: isCreate, arrives: true, suspended: []bool{true}},
		{name: "before it is released", at: isRelease, suspended: []bool{true}, uidOnRecord: true},
		{name: "before the release is stored", at: isRelease, arrives: true, suspended: []bool{false}, uidOnRecord: true},
	} {
		s.Run(tc.name, func() {
			s.untilReachable(true)
			s.proxy.cutOff() // So that the answer to the PUT is back before the server dies.
			d := s.put("train", "job: {}")
			s.await(s.dieAt(tc.at, tc.arrives))

			left := s.jobs(s.T())
			s.Require().Len(left, len(tc.suspended))
			run, err := s.server.Store.Run(s.ctx(), d.GetUid(), "apply-1")
			s.Require().NoError(err)
			s.Equal(tc.uidOnRecord, run.ObjectUID != "")

			s.server = s.another()
			job := s.untilReleased()
			for i, before := range left {
				s.Equal(tc.suspended[i], *before.Spec.Suspend)
				s.Equal(before.UID, job.UID)
			}
			s.EqualValues(2, job.Generation, "it is created and released, and nothing else")
			s.complete(job)
			s.until("train", berthv1.PhaseSucceeded, "")
		})
	}
}

func (s *workerSuite) TestOutcomeIsStoredBeforeTheTTLRemovesTheJob() {
	d := s.put("train", "job: {ttl: 1h}")
	job := s.untilReleased()
	s.server.Stop()
	s.complete(job)
	s.clock.leap(2 * time.Hour)

	s.proxy.cutOff()
	s.server = s.another()
	s.await(s.dieAt(isRemove, true))
	run, err := s.server.Store.Run(s.ctx(), d.GetUid(), "apply-1")
	s.Require().NoError(err)
	s.Equal(berthv1.PhaseSucceeded, run.GetStatus().GetPhase())

	s.server = s.another()
	s.until("train", berthv1.PhaseSucceeded, "")
	s.Empty(s.jobs(s.T()))
}

func (s *workerSuite) TestJobStaysUntilItsTTLEnds() {
	s.put("train", "job: {ttl: 1h}")
	s.complete(s.untilReleased())
	s.until("train", berthv1.PhaseSucceeded, "")
	s.Len(s.jobs(s.T()), 1)

	s.clock.leap(time.Hour)
	s.eventually(func(c *assert.CollectT) { assert.Empty(c, s.jobs(c)) })
}

func (s *workerSuite) TestInvariant3JobThatVanishesWhileTheServerIsAwayIsLost() {
	s.put("train", "job: {}")
	job := s.untilReleased()
	s.server.Stop()
	s.Require().NoError(s.admin.BatchV1().Jobs(job.Namespace).Delete(s.ctx(), job.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))

	s.server = s.another()
	s.True(s.until("train", berthv1.PhaseFailed, berthv1.ReasonLost).GetSettled())
	s.Empty(s.jobs(s.T()))
}

func (s *workerSuite) TestOfRunsThatNeverReachedTheClusterTheNewestAloneStarts() {
	s.proxy.cutOff()
	for _, arg := range []string{"a", "b", "c"} {
		s.put("train", "args: ["+arg+"], job: {}")
	}
	s.proxy.interfere(nil)

	s.Equal([]string{"c"}, s.untilReleased().Spec.Template.Spec.Containers[0].Args)
	page, err := s.server.Deployments.ListRuns(s.ctx(), &berthv1.ListRunsRequest{Project: s.project, Environment: environment, Name: "train"})
	s.Require().NoError(err)
	for _, run := range page.GetRuns()[1:] {
		s.Equal(berthv1.PhaseCancelled, run.GetStatus().GetPhase())
	}
	s.Len(page.GetRuns(), 3)
}
