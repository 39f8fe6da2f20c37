//go:build integration

package cluster_test

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// drifted returns a deployment that was ready until someone edited one of its objects and deleted another.
func (s *clusterSuite) drifted() (w workload.Workload, drift []string) {
	w = s.deploy(1, withPort)
	w.Deployment.Status.Phase, w.Revision.Outcome = berthv1.PhaseReady, berthv1.PhaseReady
	w.Deployment.Status.SetCondition(berthv1.ConditionApplied, true, fixture.Now)
	s.Empty(s.step(w).Repaired)

	s.updateStatefulSet(func(set *appsv1.StatefulSet) { set.Spec.Template.Spec.Containers[0].Image = "hotfix" })
	s.Require().NoError(s.admin.CoreV1().Services(s.namespace).Delete(s.ctx(), "scorer", metav1.DeleteOptions{}))
	return w, []string{`Service "scorer" was deleted`, `StatefulSet "scorer" was edited at spec.template.spec.containers[0].image`}
}

func (s *clusterSuite) step(w workload.Workload) cluster.Step {
	return must(s.controller.Converge(s.ctx(), s.environment, w.Deployment, w.Revision, s.read(w), fixture.Now))(s)
}

func (s *clusterSuite) TestDriftIsRepairedAndReportedOnceWithItsField() {
	w, drift := s.drifted()

	step := s.step(w)
	s.Equal(drift, step.Repaired)
	s.Empty(step.Status.Drift)
	s.Equal("hello:1", s.statefulSet().Spec.Template.Spec.Containers[0].Image)
	s.Empty(s.step(w).Repaired)
}

func (s *clusterSuite) TestDriftIsLeftAloneWhileHeld() {
	w, drift := s.drifted()
	w.Deployment.Held = true

	s.Empty(s.traffic.writesDuring(func() {
		step := s.step(w)
		s.Equal(drift, step.Status.Drift)
		s.Empty(step.Repaired)
	}))
	s.Empty(changes(s.preview(w, nil)))

	w.Deployment.Held = false
	s.Equal([]string{"create Service", "update StatefulSet"}, changes(s.preview(w, nil)))
	s.Equal(drift, s.step(w).Repaired)
}

func (s *clusterSuite) TestANewRevisionIsNoDriftAndIsAppliedWhileHeld() {
	s.drifted()
	w := s.workload(2, "{image: new, "+withPort+"}")
	w.Deployment.Held = true

	s.Empty(s.step(w).Status.Drift)
	s.Equal("new", s.statefulSet().Spec.Template.Spec.Containers[0].Image)
}
