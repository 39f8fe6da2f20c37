//go:build integration

package cluster_test

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func (s *clusterSuite) delete(w workload.Workload, volumes bool) (gone bool) {
	return must(s.controller.Delete(s.ctx(), w.Deployment, volumes))(s)
}

func (s *clusterSuite) TestADeploymentIsGoneWhenItsPodsAre() {
	w := s.deploy(1, withPort)
	member := s.createMember(fixture.Ready)

	s.ElementsMatch([]string{"DELETE statefulsets/scorer", "DELETE services/scorer", "DELETE services/scorer-headless"},
		s.traffic.writesDuring(func() { s.False(s.delete(w, false)) }))
	s.False(s.delete(w, false))

	s.Require().NoError(s.admin.CoreV1().Pods(s.namespace).Delete(s.ctx(), member.Name, metav1.DeleteOptions{}))
	s.True(s.delete(w, false))
}

func (s *clusterSuite) TestVolumesOutliveTheirDeploymentUnlessAskedFor() {
	w := s.deploy(1, withVolume)
	s.createClaim()
	s.delete(w, false)
	s.True(s.delete(w, false))
	s.Len(s.claims(), 1)

	w.Deployment.Uid = "namesake"
	s.Require().NoError(s.converge(w), "a namesake takes them over")
	s.delete(w, true)
	s.True(s.delete(w, true))
	s.Empty(s.claims())
}

func (s *clusterSuite) TestWhatWasNeverAppliedIsGoneAtOnce() {
	for _, spec := range []string{"service: {}", "stateful: {}", "job: {}"} {
		s.True(s.delete(s.workload(1, spec), true), spec)
	}
}

func (s *clusterSuite) TestAnOrphanKeepsRunningAndIsNoLongerBerths() {
	w := s.deploy(1, "{files: {/a: b}, "+withPort+"}")
	before := s.statefulSet()

	s.Require().NoError(s.controller.Orphan(s.ctx(), w.Deployment))
	s.Equal(before.Spec, s.statefulSet().Spec)
	s.Empty(s.statefulSet().Annotations)
	s.Empty(s.traffic.writesDuring(func() {
		s.NoError(s.controller.Orphan(s.ctx(), w.Deployment))
		s.True(s.delete(w, true))
	}))
	s.requireConflict(w, "does not belong to this deployment")
}
