//go:build integration

package cluster_test

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// requireConflict checks that a pass is refused, and writes nothing.
func (s *clusterSuite) requireConflict(w workload.Workload, saying string) {
	s.T().Helper()
	s.Empty(s.traffic.writesDuring(func() { s.requireRefusal(s.converge(w), "conflict", saying) }))
}

func (s *clusterSuite) TestAForeignNamespaceIsNotUsed() {
	s.createNamespace(nil)

	s.requireConflict(s.workload(1, plain), "an admin can hand it over")
}

func (s *clusterSuite) TestAForeignObjectIsNeitherChangedNorDeleted() {
	s.createOurNamespace()
	w := s.workload(1, plain)
	but := func(label, value string) map[string]string {
		labels := w.Labels()
		labels[label] = value
		return labels
	}
	for name, labels := range map[string]map[string]string{
		"unmarked":               nil,
		"another installation's": but(workload.LabelInstallation, "theirs"),
		"a namesake's":           but(workload.LabelUID, "earlier"),
	} {
		s.Run(name, func() {
			s.createService("scorer-headless", labels)

			s.requireConflict(w, "does not belong to this deployment")
			s.Empty(s.traffic.writesDuring(func() { s.True(s.delete(w, true)) }))
			s.NoError(s.admin.CoreV1().Services(s.namespace).Delete(s.ctx(), "scorer-headless", metav1.DeleteOptions{}))
		})
	}
}

func (s *clusterSuite) TestAnObjectThatBerthDidNotApplyIsNotPruned() {
	s.createService("by-hand", s.deploy(1, plain).Labels())

	s.deploy(1, plain)
	s.Contains(s.services(), "by-hand")
}

func (s *clusterSuite) TestAForeignVolumeIsNotMounted() {
	s.deploy(1, withVolume)
	s.createClaim()
	claim := s.claims()[0]
	claim.Labels[workload.LabelDeployment] = "another"
	must(s.admin.CoreV1().PersistentVolumeClaims(s.namespace).Update(s.ctx(), &claim, metav1.UpdateOptions{}))(s)
	s.Require().NoError(s.admin.AppsV1().StatefulSets(s.namespace).Delete(s.ctx(), "scorer", metav1.DeleteOptions{}))

	s.requireConflict(s.workload(1, withVolume), "give the volume another name")
}

func (s *clusterSuite) TestCreationLosesARaceForAnObject() {
	s.createOurNamespace()
	var theirs *corev1.Service
	s.traffic.beforeWrite = func() { theirs = s.createService("scorer-headless", nil) }

	s.ErrorIs(s.converge(s.workload(1, plain)), cluster.ErrBusy)
	s.Equal(theirs, must(s.admin.CoreV1().Services(s.namespace).Get(s.ctx(), "scorer-headless", metav1.GetOptions{}))(s))
}

func (s *clusterSuite) TestCreationLosesARaceForTheNamespace() {
	s.traffic.beforeWrite = func() { s.createNamespace(nil) }

	s.ErrorIs(s.converge(s.workload(1, plain)), cluster.ErrBusy)
	s.requireConflict(s.workload(1, plain), "is not this project's")
}

func (s *clusterSuite) TestAnOlderGenerationLeavesANewerAlone() {
	older := s.deploy(1, plain)
	s.deploy(2, "{image: new, "+withPort+"}")

	s.requireConflict(older, "is at generation 2 and the database at 1")
	s.Empty(s.traffic.writesDuring(func() {
		_, err := s.controller.Delete(s.ctx(), older.Deployment, true)
		s.requireRefusal(err, "conflict", "is at generation 2")
	}))
}

func (s *clusterSuite) TestAnOlderGenerationLosesARaceWithANewer() {
	s.deploy(1, plain)
	older, newer := s.workload(2, "{stateful: {}, image: older}"), s.workload(3, "{stateful: {}, image: newer}")
	successor := must(cluster.New(s.config, "ours", readSecret))(s)
	snapshot := s.read(newer)
	s.traffic.beforeWrite = func() {
		must(successor.Converge(s.ctx(), s.environment, newer.Deployment, newer.Revision, snapshot, fixture.Now))(s)
	}

	s.ErrorIs(s.converge(older), cluster.ErrBusy)
	s.Equal("newer", s.statefulSet().Spec.Template.Spec.Containers[0].Image)
}
