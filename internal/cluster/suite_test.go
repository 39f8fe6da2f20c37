//go:build integration

package cluster_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/suite"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
)

const patience, tick = time.Minute, 10 * time.Millisecond

// clusterSuite shares one API server. Each test has a project, and so a
// namespace, of its own, and plays the part of Kubernetes' controllers itself.
type clusterSuite struct {
	suite.Suite
	config  *rest.Config
	admin   *kubernetes.Clientset
	objects dynamic.Interface
	tests   int

	project, namespace string
	environment        *berthv1.Environment
	controller         *cluster.Controller
	traffic            *recorder
}

func TestCluster(t *testing.T) { suite.Run(t, &clusterSuite{}) }

func (s *clusterSuite) SetupSuite() {
	server := kubetest.Start(s.T())
	server.Install(s.T(), kubetest.Spark, kubetest.Istio, kubetest.Knative)
	s.config = must(clientcmd.RESTConfigFromKubeConfig(server.Kubeconfig()))(s)
	s.config.QPS = -1
	s.admin, s.objects = must(kubernetes.NewForConfig(s.config))(s), must(dynamic.NewForConfig(s.config))(s)
}

func (s *clusterSuite) SetupTest() {
	s.tests++
	s.project, s.environment = fmt.Sprint("project", s.tests), &berthv1.Environment{Name: fmt.Sprint("environment", s.tests)}
	s.namespace = s.project + "-" + s.environment.Name

	s.traffic = &recorder{}
	config := rest.CopyConfig(s.config)
	config.Wrap(s.traffic.wrap)
	s.controller = must(cluster.New(config, "ours", readSecret))(s)
}

func (s *clusterSuite) ctx() context.Context { return s.T().Context() }

// must(call())(s) is the call's result, or the end of the test.
func must[T any](result T, err error) func(*clusterSuite) T {
	return func(s *clusterSuite) T {
		s.T().Helper()
		s.Require().NoError(err)
		return result
	}
}

func (s *clusterSuite) workload(revision int32, spec string) workload.Workload {
	return s.own(fixture.Workload(revision, spec))
}

// own moves a workload into the test's project.
func (s *clusterSuite) own(w workload.Workload) workload.Workload {
	w.Revision.Ingress = &berthv1.Ingress{Domain: "example.com", KnativeGateway: "gateway.example.com"}
	w.Deployment.Project, w.Deployment.Environment, w.Deployment.Status.Namespace = s.project, s.environment.Name, s.namespace
	return w
}

func (s *clusterSuite) read(w workload.Workload) *cluster.Snapshot {
	return must(s.controller.Read(s.ctx(), w.Deployment))(s)
}

func (s *clusterSuite) convergeFrom(snapshot *cluster.Snapshot, w workload.Workload) (*berthv1.DeploymentStatus, error) {
	step, err := s.controller.Converge(s.ctx(), s.environment, w.Deployment, w.Revision, snapshot, fixture.Now)
	return step.Status, err
}

func (s *clusterSuite) converge(w workload.Workload) error {
	_, err := s.convergeFrom(s.read(w), w)
	return err
}

// deploy converges once on a revision, which must succeed.
func (s *clusterSuite) deploy(revision int32, spec string) workload.Workload {
	s.T().Helper()
	w := s.workload(revision, spec)
	s.Require().NoError(s.converge(w))
	return w
}

func (s *clusterSuite) requireRefusal(err error, reason, saying string) {
	s.T().Helper()
	var refusal *cluster.Refusal
	s.Require().ErrorAs(err, &refusal)
	s.Equal(reason, refusal.Reason)
	s.Contains(refusal.Message, saying)
}

// A recorder notes the Controller's requests on their way to the API server.
type recorder struct {
	mu       sync.Mutex
	requests []*http.Request
	// beforeWrite runs once, ahead of the next write, to stage a race.
	beforeWrite func()
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (r *recorder) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		r.mu.Lock()
		if !request.URL.Query().Has("watch") { // These come and go by themselves.
			r.requests = append(r.requests, request)
		}
		if request.Method != http.MethodGet && r.beforeWrite != nil {
			r.beforeWrite()
			r.beforeWrite = nil
		}
		r.mu.Unlock()
		return next.RoundTrip(request)
	})
}

// during returns the requests that fn causes, each as "METHOD resource/name", and "TRY" for the method of a dry run.
func (r *recorder) during(fn func()) (requests []string) {
	r.mu.Lock()
	r.requests = nil
	r.mu.Unlock()
	fn()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, request := range r.requests {
		method, path := request.Method, strings.Split(request.URL.Path, "/")
		if request.URL.Query().Has("dryRun") {
			method = "TRY"
		}
		requests = append(requests, method+" "+strings.Join(path[len(path)-2:], "/"))
	}
	return requests
}

func (r *recorder) writesDuring(fn func()) []string {
	return slices.DeleteFunc(r.during(fn), func(request string) bool {
		return strings.HasPrefix(request, http.MethodGet) || strings.HasPrefix(request, "TRY")
	})
}
