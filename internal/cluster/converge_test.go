//go:build integration

package cluster_test

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
)

const (
	plain      = "stateful: {}"
	withPort   = "stateful: {ports: [{name: http, port: 80, target_port: 8080, protocol: tcp}]}"
	withVolume = "{stateful: {}, volumes: [{name: data, mount_path: /data, size: 1.1Gi, storage_class: elastic}]}"
)

func (s *clusterSuite) TestTheFirstPassCreatesAndTheSecondMakesNoRequest() {
	w := s.workload(1, `{`+withPort+`, resources: {cpu: "0.5"}, volumes: [{name: data, mount_path: /data, size: 1.1Gi}]}`)
	s.Equal([]string{"PATCH namespaces/" + s.namespace, "PATCH services/scorer-headless", "PATCH services/scorer", "PATCH statefulsets/scorer"},
		s.traffic.writesDuring(func() { s.NoError(s.converge(w)) }))
	namespace := must(s.admin.CoreV1().Namespaces().Get(s.ctx(), s.namespace, metav1.GetOptions{}))(s)
	s.Equal("baseline", namespace.Labels["pod-security.kubernetes.io/enforce"])

	snapshot := s.read(w)
	s.Empty(s.traffic.during(func() { s.Equal("deploying", must(s.convergeFrom(snapshot, w))(s).Phase) }))
}

func (s *clusterSuite) TestASnapshotThatLagsCausesNoWrite() {
	w := s.workload(1, plain)
	lagging := s.read(w)
	s.deploy(1, plain)

	s.Empty(s.traffic.writesDuring(func() { must(s.convergeFrom(lagging, w))(s) }))
}

func (s *clusterSuite) TestAnUpdateWritesOnlyWhatChanges() {
	s.deploy(1, withPort)

	s.Equal([]string{"PATCH statefulsets/scorer"}, s.traffic.writesDuring(func() { s.deploy(2, "{image: new, "+withPort+"}") }))
	s.Equal("new", s.statefulSet().Spec.Template.Spec.Containers[0].Image)
}

func (s *clusterSuite) TestAnObjectThatIsDeletedByHandComesBack() {
	s.deploy(1, withPort)
	s.Require().NoError(s.admin.CoreV1().Services(s.namespace).Delete(s.ctx(), "scorer", metav1.DeleteOptions{}))

	s.deploy(1, withPort)
	s.Contains(s.services(), "scorer")
}

func (s *clusterSuite) TestAnEditByHandIsUndoneAndAnAdditionStays() {
	const spec = "{args: [serve], stateful: {}}"
	s.deploy(1, spec)
	wanted := s.statefulSet().Spec
	for name, edit := range map[string]func(*appsv1.StatefulSet){
		"replicas": func(set *appsv1.StatefulSet) { set.Spec.Replicas = new(int32(0)) },
		"image":    func(set *appsv1.StatefulSet) { set.Spec.Template.Spec.Containers[0].Image = "other" },
		"args": func(set *appsv1.StatefulSet) {
			set.Spec.Template.Spec.Containers[0].Args = []string{"serve", "--debug"}
		},
	} {
		s.updateStatefulSet(edit)
		s.deploy(1, spec)
		s.Equal(wanted, s.statefulSet().Spec, name)
	}

	s.updateStatefulSet(func(set *appsv1.StatefulSet) { set.Spec.Template.Annotations = map[string]string{"restarted": "now"} })
	s.Empty(s.traffic.writesDuring(func() { s.deploy(1, spec) }))
}

func (s *clusterSuite) TestTwoPortsMayLeadToOne() {
	s.deploy(1, "stateful: {ports: [{name: http, port: 80, target_port: 8080, protocol: tcp}, {name: alt, port: 8080, target_port: 8080, protocol: tcp}]}")

	service := must(s.admin.CoreV1().Services(s.namespace).Get(s.ctx(), "scorer", metav1.GetOptions{}))(s)
	s.Equal([]string{"http", "http"}, []string{service.Spec.Ports[0].TargetPort.StrVal, service.Spec.Ports[1].TargetPort.StrVal})
	s.Len(s.statefulSet().Spec.Template.Spec.Containers[0].Ports, 1)
}

func (s *clusterSuite) TestAnObjectThatLeavesTheSpecIsDeleted() {
	s.deploy(1, withPort)
	s.deploy(2, plain)

	s.Equal([]string{"scorer-headless"}, s.services())
}

func (s *clusterSuite) TestAGrownVolumeReplacesTheSetAndKeepsItsData() {
	s.createStorageClass("elastic")
	s.deploy(1, withVolume)
	s.createClaim()
	grown := s.workload(2, strings.Replace(withVolume, "1.1Gi", "2Gi", 1))

	s.ErrorIs(s.converge(grown), cluster.ErrBusy)
	s.Equal([]string{metav1.FinalizerOrphanDependents}, s.statefulSet().Finalizers, "its pods stay")
	s.Empty(s.traffic.writesDuring(func() { s.ErrorIs(s.converge(grown), cluster.ErrBusy) }))

	s.updateStatefulSet(func(set *appsv1.StatefulSet) { set.Finalizers = nil })
	s.Require().NoError(s.converge(grown))
	s.Equal("2Gi", s.statefulSet().Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().String())
	s.Equal("2Gi", s.claims()[0].Spec.Resources.Requests.Storage().String())
}

func (s *clusterSuite) TestAKeptVolumeIsNotTakenForASmallerOne() {
	s.createStorageClass("elastic")
	w := s.deploy(1, withVolume)
	s.createClaim()
	must(s.controller.Delete(s.ctx(), w.Deployment, false))(s)

	smaller := s.workload(1, strings.Replace(withVolume, "1.1Gi", "1Gi", 1))
	s.requireRefusal(s.converge(smaller), "conflict", "is still there from before")
	smaller.Deployment.Status.Reason = "conflict"
	s.environment.Status = fixture.Parse[berthv1.EnvironmentStatus]("capabilities: {storage_classes: [{name: elastic}]}")
	s.Empty(cluster.Check(s.environment, smaller.Deployment, w.Revision, smaller.Revision), "its correction is no growth")
}

func (s *clusterSuite) TestABadImageIsNamedAndItsPodMakesWayForTheGoodOne() {
	bad := s.deploy(1, "{stateful: {}, image: bad}")
	s.createMember(fixture.Waits("ErrImagePull", "not found"))
	status := must(s.convergeFrom(s.read(bad), bad))(s)
	s.Equal([]string{"failed", "image_pull"}, []string{status.Phase, status.Reason})

	good := s.deploy(2, plain)
	s.Len(must(s.controller.Pods(s.ctx(), good.Deployment, fixture.Now))(s), 1)
	s.observeStatefulSet()

	s.deploy(2, plain)
	s.Empty(must(s.controller.Pods(s.ctx(), good.Deployment, fixture.Now))(s))
}

func (s *clusterSuite) TestWhatTheClusterRejectsIsARefusal() {
	s.requireRefusal(s.converge(s.workload(1, "{stateful: {}, resources: {memory: 1Gi, memory_limit: 1Mi}}")), "rejected", "memory limit")
}
