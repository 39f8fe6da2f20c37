//go:build integration

package cluster_test

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const (
	theirPods = `selector: {matchLabels: {app: theirs}}, template: {metadata: {labels: {app: theirs}}, spec: {containers: [{name: a, image: a}]}}`
	theirSet  = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: scorer}, spec: {` + theirPods + `}}`
)

func adopting(w workload.Workload) workload.Workload {
	w.Revision.Adopts = true
	return w
}

// adopt takes the two passes of an adoption that has nothing to wait for.
func (s *clusterSuite) adopt(w workload.Workload) {
	s.Require().ErrorIs(s.converge(adopting(w)), cluster.ErrBusy)
	s.pass(w)
	s.Empty(s.traffic.writesDuring(func() { s.pass(w) }))
}

func (s *clusterSuite) TestAnAdoptedObjectLosesWhatOthersHadSetInIt() {
	s.createNamespace(nil)
	theirs := s.create(`{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: scorer, labels: {old: a}, annotations: {old: a}},
		spec: {template: {metadata: {annotations: {old: a}}, spec: {timeoutSeconds: 7, containers: [{image: old}]}}}}`)
	applied := &unstructured.Unstructured{}
	applied.SetGroupVersionKind(theirs.GroupVersionKind())
	applied.SetLabels(map[string]string{"applied": "old"})
	must(s.clientFor(theirs).Apply(s.ctx(), "scorer", applied, metav1.ApplyOptions{FieldManager: "another"}))(s)

	w := s.workload(1, "service: {}")
	w.Revision.Labels = map[string]string{"team": "risk"}
	s.adopt(w)
	adopted := s.live(theirs)
	s.Equal(theirs.GetUID(), adopted.GetUID())
	s.ElementsMatch(append(leaves("", s.render(w)[0].Object["spec"]), ".template.spec.containers.0.ports.0.protocol=TCP"), leaves("", adopted.Object["spec"]))
	s.Equal(w.Labels(), adopted.GetLabels())
	s.NotContains(adopted.GetAnnotations(), "old")
	namespace := must(s.admin.CoreV1().Namespaces().Get(s.ctx(), s.namespace, metav1.GetOptions{}))(s)
	s.NotContains(namespace.Labels, "pod-security.kubernetes.io/enforce", "others' workloads might not pass")

	s.NotContains(s.live(s.render(s.deploy(2, "service: {}"))[0]).GetLabels(), "team", "a label can go like any other")
}

func (s *clusterSuite) TestAnAdoptedServiceKeepsItsAddress() {
	s.createNamespace(nil)
	theirs := s.create(`{apiVersion: v1, kind: Service, metadata: {name: scorer}, spec: {selector: {app: theirs}, ports: [{name: old, port: 81}]}}`)

	w := s.own(fixture.Plain(1, "service: {}"))
	s.adopt(w)
	adopted := must(s.admin.CoreV1().Services(s.namespace).Get(s.ctx(), "scorer", metav1.GetOptions{}))(s).Spec
	s.Equal(theirs.Object["spec"].(map[string]any)["clusterIP"], adopted.ClusterIP)
	s.Equal(w.Selector(), adopted.Selector)
	s.Require().Len(adopted.Ports, 1)
	s.Equal("8080", adopted.Ports[0].TargetPort.String(), "the old pods may not have the port's name")
}

func (s *clusterSuite) TestAnAdoptedStatefulSetIsSucceededAndItsPodsAndVolumesStay() {
	s.createNamespace(nil)
	s.create(theirSet)
	s.createMember(fixture.Ready)
	s.createForeignClaim("data-scorer-0")
	s.createForeignClaim("data-scorer-backup")
	w := adopting(s.workload(1, withVolume))

	s.Require().ErrorIs(s.converge(w), cluster.ErrBusy)
	s.Equal([]string{metav1.FinalizerOrphanDependents}, s.statefulSet().Finalizers)
	s.Empty(s.traffic.writesDuring(func() { s.ErrorIs(s.converge(w), cluster.ErrBusy) }))

	s.updateStatefulSet(func(set *appsv1.StatefulSet) { set.Finalizers = nil })
	s.EqualValues(1, s.step(w).Status.ReadyReplicas)
	s.Equal(w.Selector(), s.statefulSet().Spec.Selector.MatchLabels)
	s.Equal([]map[string]string{w.Selector(), nil}, []map[string]string{s.claims()[0].Labels, s.claims()[1].Labels})
}

func (s *clusterSuite) TestAnAdoptedDeploymentHandsOverOnlyItsOwnPods() {
	s.createNamespace(nil)
	theirs := s.create(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: scorer}, spec: {` + theirPods + `}}`)
	replicas := s.create(`{apiVersion: apps/v1, kind: ReplicaSet, spec: {` + theirPods + `}, metadata: {name: scorer-1, labels: {app: theirs},
		ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: scorer, uid: "` + string(theirs.GetUID()) + `", controller: true}]}}`)
	s.createPod("its-own", replicas, "ReplicaSet", s.deployment().Spec.Template)
	s.createPod("lookalike", &metav1.ObjectMeta{Name: "another", UID: "another"}, "ReplicaSet", s.deployment().Spec.Template)
	w := adopting(s.own(fixture.Plain(1, "service: {}")))

	s.Equal([]string{"PATCH namespaces/" + s.namespace, "PATCH replicasets/scorer-1", "PATCH pods/its-own", "DELETE deployments/scorer"},
		s.traffic.writesDuring(func() { s.ErrorIs(s.converge(w), cluster.ErrBusy) }))
	s.Equal([]string{metav1.FinalizerOrphanDependents}, s.deployment().Finalizers)
}

func (s *clusterSuite) TestARefusedAdoptionChangesNothing() {
	for name, test := range map[string]struct {
		namespace        map[string]string
		metadata, saying string
	}{
		"a controller's": {
			nil, "ownerReferences: [{apiVersion: example.com/v1, kind: Model, name: m, uid: u, controller: true}]", `it is managed by Model "m"`,
		},
		"another deployment's":           {nil, "labels: {berth.dev/deployment: other}", `it belongs to deployment "other"`},
		"in another Berth's namespace":   {map[string]string{workload.LabelInstallation: "theirs"}, "labels: {}", "is not this project's"},
		"in another project's namespace": {map[string]string{workload.LabelInstallation: "ours", workload.LabelProject: "other"}, "labels: {}", "is not this project's"},
	} {
		s.Run(name, func() {
			s.SetupTest()
			s.createNamespace(test.namespace)
			s.create(theirSet)
			s.create(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: scorer, ` + test.metadata + `}}`)

			s.requireConflict(adopting(s.workload(1, "{stateful: {}, disruption_budget: {min_available: 50%}}")), test.saying)
		})
	}
}

func (s *clusterSuite) TestNothingIsAdoptedUnlessTheRevisionSaysSo() {
	s.createOurNamespace()
	s.create(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: scorer}, spec: {` + theirPods + `}}`)

	s.requireConflict(s.own(fixture.Plain(1, "service: {}")), "`berth adopt` takes over a workload")
}

func (s *clusterSuite) TestASurveyFindsTheWorkloadAndWhatMayGoWithIt() {
	s.createNamespace(nil)
	s.createService("peers", nil)
	s.Empty(must(s.controller.Survey(s.ctx(), s.namespace, "scorer"))(s))

	s.create(theirSet)
	found := must(s.controller.Survey(s.ctx(), s.namespace, "scorer"))(s)
	s.Require().Len(found, 2)
	s.Equal([]string{"StatefulSet", "Service"}, []string{found[0].GetKind(), found[1].GetKind()})
}
