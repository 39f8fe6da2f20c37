//go:build integration

package cluster_test

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const (
	withRoute = `route: {host: scores.example.com, gateway: edge/public, prefixes: [/v1], rewrite_host: inner.example.com,
		backends: [{percent: 100, port: 80}, {deployment: next, percent: 0}]}`
	withCompanions = withRoute + ", disruption_budget: {min_available: 50%}"
)

// eachKind runs a test, in a project of its own, on a workload of each kind that has every feature.
func (s *clusterSuite) eachKind(test func(w workload.Workload)) {
	for name, w := range map[string]workload.Workload{
		"knative":  fixture.Workload(1, "{service: {request_timeout: 1m, concurrency_limit: 0, traffic: [{percent: 100, tag: new}]}, "+withCompanions+"}"),
		"plain":    fixture.Plain(1, "{service: {min_replicas: 2, protocol: grpc, scale_down_delay: 0s}, "+withCompanions+"}"),
		"stateful": fixture.Workload(1, "{"+withPort+", "+withCompanions+"}"),
		"job":      fixture.Workload(1, "{job: {nodes: 2, deadline: 1h}, resources: {gpu: 1}}"),
		"spark": fixture.Workload(1, `{args: [a], spark: {main: "local:///a.jar", main_class: A, retries: 1, conf: {spark.a: b},
			driver: {cpu_limit: "2"}, executor: {gpu: 1}, dynamic_allocation: {min_executors: 0, max_executors: 3}}}`),
	} {
		s.Run(name, func() {
			s.SetupTest()
			w.Revision.GpuType = &berthv1.GpuType{Resource: "nvidia.com/gpu"}
			test(fixture.WithWholePod(s.own(w)))
		})
	}
}

// pass does for a workload of any kind what the worker would.
func (s *clusterSuite) pass(w workload.Workload) {
	if w.Deployment.HasRuns() {
		s.start(w, "example")
	} else {
		s.Require().NoError(s.converge(w))
	}
}

func (s *clusterSuite) render(w workload.Workload) []*unstructured.Unstructured {
	return must(cluster.Render("ours", w.Deployment, w.Revision))(s)
}

func (s *clusterSuite) TestASecondPassOverEveryFeatureWritesNothing() {
	s.eachKind(func(w workload.Workload) {
		s.pass(w)
		s.Empty(s.traffic.writesDuring(func() { s.pass(w) }))
	})
}

func (s *clusterSuite) TestTheClusterKeepsEveryFieldThatIsRendered() {
	s.eachKind(func(w workload.Workload) {
		s.pass(w)
		for _, object := range s.render(w) {
			s.Subset(leaves("", s.live(object).Object), leaves("", object.Object), object.GetKind())
		}
	})
}

// leaves returns each plain value in a JSON value, with its path.
func leaves(path string, value any) (found []string) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, field := range value {
			found = append(found, leaves(path+"."+name, field)...)
		}
	case []any:
		for i, item := range value {
			found = append(found, leaves(fmt.Sprint(path, ".", i), item)...)
		}
	default:
		found = append(found, fmt.Sprint(path, "=", value))
	}
	return found
}

func (s *clusterSuite) TestADeletionLeavesNothingOfAnyKindButItsVolumes() {
	s.eachKind(func(w workload.Workload) {
		s.pass(w)
		s.delete(w, false)
		s.True(s.delete(w, false))
		for _, object := range s.render(w) {
			_, err := s.clientFor(object).Get(s.ctx(), object.GetName(), metav1.GetOptions{})
			s.Equal(object.GetKind() == "PersistentVolumeClaim", err == nil, object.GetKind())
		}
	})
}

func (s *clusterSuite) TestWhatLeavesTheSpecTakesItsObjectAlong() {
	for fields, resource := range map[string]string{
		withRoute: "virtualservices",
		"disruption_budget: {min_available: 50%}": "poddisruptionbudgets",
		"identity: {aws_role_arn: role}":          "serviceaccounts",
		"files: {/a: b}":                          "configmaps",
	} {
		s.SetupTest()
		s.deploy(1, "{stateful: {replicas: 0}, "+fields+"}")
		var deleted []string
		for _, write := range s.traffic.writesDuring(func() {
			s.deploy(2, "stateful: {replicas: 0}")
			s.observeStatefulSet()
			s.deploy(2, "stateful: {replicas: 0}")
		}) {
			if path, ok := strings.CutPrefix(write, "DELETE "); ok {
				deleted = append(deleted, strings.Split(path, "/")[0])
			}
		}
		s.Equal([]string{resource}, deleted)
	}
}

func (s *clusterSuite) TestAnUpdateKeepsTheAutoscalersReplicasUntilThereIsNone() {
	s.pass(s.own(fixture.Plain(1, "service: {min_replicas: 2}")))
	scaled := s.deployment()
	s.EqualValues(2, *scaled.Spec.Replicas)
	scaled.Spec.Replicas = new(int32(7))
	must(s.admin.AppsV1().Deployments(s.namespace).Update(s.ctx(), scaled, metav1.UpdateOptions{}))(s)

	s.pass(s.own(fixture.Plain(2, "{service: {min_replicas: 2}, image: new}")))
	s.EqualValues(7, *s.deployment().Spec.Replicas)

	s.Equal([]string{"PATCH deployments/scorer", "DELETE horizontalpodautoscalers/scorer"},
		s.traffic.writesDuring(func() { s.pass(s.own(fixture.Plain(3, "{service: {min_replicas: 2, max_replicas: 2}, image: new}"))) }))
	s.EqualValues(2, *s.deployment().Spec.Replicas)
}
