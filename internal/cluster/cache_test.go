//go:build integration

package cluster_test

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
)

// watch returns a cache, and a function that waits for the next notice about
// "scorer" after which the condition holds.
func (s *clusterSuite) watch() (cache *cluster.Cache, await func(condition func() bool)) {
	notices, project := make(chan struct{}, 1), s.project
	cache = must(s.controller.Watch(s.ctx(), s.environment, func(changedProject, name string) {
		if changedProject == project && name == "scorer" {
			select {
			case notices <- struct{}{}:
			default:
			}
		}
	}))(s)
	return cache, func(condition func() bool) {
		s.T().Helper()
		for timeout, met := time.After(patience), false; !met; met = condition() {
			select {
			case <-notices:
			case <-timeout:
				s.FailNow("no notice of the change")
			}
		}
	}
}

func (s *clusterSuite) TestAWatchTellsOfWhatItFindsAndStandsInForRequests() {
	w := s.deploy(1, withPort)
	cache, await := s.watch()
	await(func() bool { return true })

	s.Empty(s.traffic.during(func() { must(s.convergeFrom(cache.Snapshot(w.Deployment), w))(s) }))
}

func (s *clusterSuite) TestAWatchTellsOfPodsTheirWarningsAndTheirDeletion() {
	w := s.deploy(1, plain)
	cache, await := s.watch()
	status := func() *berthv1.DeploymentStatus { return must(s.convergeFrom(cache.Snapshot(w.Deployment), w))(s) }

	member := s.createMember(fixture.Ready)
	await(func() bool { return status().ReadyReplicas == 1 })

	member.Status.Conditions = nil
	must(s.admin.CoreV1().Pods(s.namespace).UpdateStatus(s.ctx(), member, metav1.UpdateOptions{}))(s)
	await(func() bool { return status().ReadyReplicas == 0 })

	warning := fixture.Warning(member, "Unhealthy", "Readiness probe failed: code 503")
	warning.Name = "unhealthy"
	must(s.admin.CoreV1().Events(s.namespace).Create(s.ctx(), warning, metav1.CreateOptions{}))(s)
	await(func() bool { return status().Reason == "probe_failing" })

	s.Require().NoError(s.admin.CoreV1().Pods(s.namespace).Delete(s.ctx(), member.Name, metav1.DeleteOptions{}))
	await(func() bool { return status().Reason == "" })
}

func (s *clusterSuite) TestAWatchThatIsNotAllowedSaysSo() {
	config := rest.CopyConfig(s.config)
	config.Impersonate.UserName = "without-rights"

	_, err := must(cluster.New(config, "ours", readSecret))(s).Watch(s.ctx(), s.environment, func(string, string) {})
	s.ErrorContains(err, "forbidden")
	s.False(cluster.Unreachable(err))
}

func (s *clusterSuite) TestACacheCoversTheAddonsThatItWasStartedWith() {
	s.environment.Status = fixture.Parse[berthv1.EnvironmentStatus]("capabilities: {istio: true, knative: {}}")
	w := s.deploy(1, "{service: {}, "+withRoute+"}")
	cache, _ := s.watch()
	s.Empty(s.traffic.during(func() { must(s.convergeFrom(cache.Snapshot(w.Deployment), w))(s) }))

	for capabilities, want := range map[string]bool{
		"{istio: true, knative: {hpa: true}, resource_metrics: true}": true,
		"{istio: true, knative: {}, spark: {}}":                       false,
		"{istio: true}":                                               false,
		"{knative: {}}":                                               false,
	} {
		s.Equal(want, cache.Covers(fixture.Parse[berthv1.Capabilities](capabilities)), capabilities)
	}
}
