//go:build integration

package worker_test

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func (s *workerSuite) TestWhatHasExpiredIsStoppedWithItsRuns() {
	for name, spec := range map[string]string{"db": idle, "train": "job: {}", "later": idle} {
		s.put(name, spec)
		after := structpb.NewStringValue(map[bool]string{false: "1h", true: "3h"}[name == "later"])
		_, err := s.server.Deployments.PatchDeployment(s.ctx(), &berthv1.PatchDeploymentRequest{
			Project: s.project, Environment: environment, Name: name, Patch: &structpb.Struct{Fields: map[string]*structpb.Value{"expire_after": after}},
		})
		s.Require().NoError(err)
	}
	count := func(c require.TestingT) (sets, jobs int) {
		allSets, err := s.admin.AppsV1().StatefulSets(s.namespace()).List(s.ctx(), metav1.ListOptions{})
		require.NoError(c, err)
		allJobs, err := s.admin.BatchV1().Jobs(s.namespace()).List(s.ctx(), metav1.ListOptions{})
		require.NoError(c, err)
		return len(allSets.Items), len(allJobs.Items)
	}
	s.eventually(func(c *assert.CollectT) {
		sets, jobs := count(c)
		assert.Equal(c, []int{2, 1}, []int{sets, jobs})
	})

	s.clock.leap(2 * time.Hour)
	s.Contains(s.until("db", berthv1.PhaseStopped, berthv1.ReasonExpired).GetMessage(), "`berth start` gives it another 1h")
	s.until("train", berthv1.PhaseStopped, berthv1.ReasonExpired)
	s.Contains(s.timeline("db"), berthv1.EventExpired)
	s.eventually(func(c *assert.CollectT) {
		sets, jobs := count(c)
		assert.Equal(c, []int{1, 0}, []int{sets, jobs})
	})

	started, err := s.server.Deployments.StartDeployment(s.ctx(), &berthv1.StartDeploymentRequest{Project: s.project, Environment: environment, Name: "db"})
	s.Require().NoError(err)
	s.True(started.GetExpireTime().AsTime().After(s.clock.Now()))
	s.until("db", berthv1.PhaseReady, "")
}
