//go:build integration

package worker_test

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// untilRuns waits until the job train has these runs, oldest first, each as "id phase reason".
func (s *workerSuite) untilRuns(want ...string) {
	s.T().Helper()
	s.eventually(func(c *assert.CollectT) {
		page, err := s.server.Deployments.ListRuns(s.ctx(), &berthv1.ListRunsRequest{Project: s.project, Environment: environment, Name: "train"})
		require.NoError(c, err)
		var got []string
		for _, run := range page.GetRuns() {
			got = append([]string{fmt.Sprint(run.GetId(), " ", run.GetStatus().GetPhase(), " ", run.GetStatus().GetReason())}, got...)
		}
		assert.Equal(c, want, got)
	})
}

func (s *workerSuite) putRun(id string) {
	_, err := s.server.Deployments.PutRun(s.ctx(), &berthv1.PutRunRequest{Project: s.project, Environment: environment, Name: "train", Id: id})
	s.Require().NoError(err)
}

func (s *workerSuite) cancelRun(id string) {
	_, err := s.server.Deployments.CancelRun(s.ctx(), &berthv1.CancelRunRequest{Project: s.project, Environment: environment, Name: "train", Id: id})
	s.Require().NoError(err)
}

func (s *workerSuite) TestRunsAboveTheCapWaitTheirTurnAndCanBeCancelled() {
	s.put("train", "job: {trigger: manual, max_concurrent_runs: 1, ttl: 0s}")
	s.until("train", berthv1.PhaseReady, "")
	for _, id := range []string{"a", "b", "c", "d"} {
		s.putRun(id)
	}
	s.untilRuns("a pending ", "b pending queued", "c pending queued", "d pending queued")

	s.cancelRun("b")
	s.complete(s.untilReleased())
	s.untilRuns("a succeeded ", "b cancelled cancelled", "c pending ", "d pending queued")

	s.cancelRun("a")
	s.cancelRun("c")
	s.untilRuns("a succeeded ", "b cancelled cancelled", "c cancelled cancelled", "d pending ")
	s.Equal("d", s.untilReleased().Labels["berth.dev/run"])
	s.Equal("d", s.until("train", berthv1.PhaseReady, "").GetRun())
}

func (s *workerSuite) TestRunThatHasEndedUnseenKeepsItsOutcomeWhenCancelled() {
	s.put("train", "job: {}")
	job := s.untilReleased()
	s.proxy.cutOff()
	s.untilReachable(false)
	s.complete(job)
	s.cancelRun("apply-1")

	s.proxy.interfere(nil)
	s.untilRuns("apply-1 succeeded ")
}

func (s *workerSuite) TestScheduleRunsInItsZoneMakesUpOneMissedTimeAndPilesNoneUp() {
	// Nepal has no summer time, so each day has 24 hours.
	d := s.put("train", "job: {schedule: '30 2 * * *', time_zone: Asia/Kathmandu}")
	first := d.GetStatus().GetNextRunTime().AsTime()
	s.Equal("20:45", first.Format("15:04"))
	day := func(n int) time.Time { return first.AddDate(0, 0, n) }
	id := func(n int) string { return day(n).Format("schedule-20060102-1504") }
	leapTo := func(n int) {
		s.clock.leap(day(n).Sub(s.clock.Now()) + time.Minute)
		s.eventually(func(c *assert.CollectT) {
			d, err := s.get("train")
			require.NoError(c, err)
			assert.Equal(c, day(n+1), d.GetStatus().GetNextRunTime().AsTime())
		})
	}

	leapTo(0)
	s.untilRuns(id(0) + " pending ")
	leapTo(3)
	s.untilRuns(id(0)+" pending ", id(3)+" pending queued")
	leapTo(4)
	s.complete(s.untilReleased())
	s.untilRuns(id(0)+" succeeded ", id(3)+" pending ")
	s.until("train", berthv1.PhaseReady, "")
}

func (s *workerSuite) TestStoppedJobLetsItsRunFinishAndHoldsTheNextBack() {
	s.put("train", "job: {trigger: manual, max_concurrent_runs: 1, ttl: 0s}")
	s.putRun("a")
	s.putRun("b")
	job := s.untilReleased()
	_, err := s.server.Deployments.StopDeployment(s.ctx(), &berthv1.StopDeploymentRequest{Project: s.project, Environment: environment, Name: "train"})
	s.Require().NoError(err)
	s.eventually(func(c *assert.CollectT) { assert.True(c, s.until("train", berthv1.PhaseStopped, "").GetSettled()) })

	s.complete(job)
	s.untilRuns("a succeeded ", "b pending queued")
	s.passOverAll()
	s.untilRuns("a succeeded ", "b pending queued")

	_, err = s.server.Deployments.StartDeployment(s.ctx(), &berthv1.StartDeploymentRequest{Project: s.project, Environment: environment, Name: "train"})
	s.Require().NoError(err)
	s.untilRuns("a succeeded ", "b pending ")
}
