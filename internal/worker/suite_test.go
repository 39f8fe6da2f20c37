//go:build integration

package worker_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/stretchr/testify/suite"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/clock"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/manifest"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/server/servertest"
)

const (
	patience, tick = 90 * time.Second, 20 * time.Millisecond
	environment    = "test"

	// The API server has no node, so a replica never becomes ready.
	idle     = "stateful: {replicas: 0}"
	starting = "stateful: {replicas: 1}"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// workerSuite shares one API server. Each test has its own database, and
// reaches the API server through a proxy that it can interfere with.
type workerSuite struct {
	suite.Suite
	kube  *kubetest.APIServer
	admin *kubernetes.Clientset
	tests int

	project string
	clock   *leapingClock
	proxy   *proxy
	server  *servertest.Server
}

func TestWorker(t *testing.T) { suite.Run(t, &workerSuite{}) }

func (s *workerSuite) SetupSuite() {
	s.kube = kubetest.Start(s.T())
	config, err := clientcmd.RESTConfigFromKubeConfig(s.kube.Kubeconfig())
	s.Require().NoError(err)
	config.QPS = -1
	s.admin = kubernetes.NewForConfigOrDie(config)

	sets, err := s.admin.AppsV1().StatefulSets("").Watch(s.ctx(), metav1.ListOptions{})
	s.Require().NoError(err)
	go acknowledge(s.ctx(), s.admin, sets)
}

// acknowledge is all of the StatefulSet controller that a set without replicas needs.
func acknowledge(ctx context.Context, admin *kubernetes.Clientset, sets watch.Interface) {
	for event := range sets.ResultChan() {
		if set, ok := event.Object.(*appsv1.StatefulSet); ok && set.Status.ObservedGeneration != set.Generation {
			set.Status.ObservedGeneration = set.Generation
			// A conflict means that another event is on its way.
			_, _ = admin.AppsV1().StatefulSets(set.Namespace).UpdateStatus(ctx, set, metav1.UpdateOptions{})
		}
	}
}

func (s *workerSuite) SetupSubTest() { s.SetupTest() }

func (s *workerSuite) SetupTest() {
	s.tests++
	s.project, s.clock, s.proxy = fmt.Sprint("project", s.tests), &leapingClock{}, s.newProxy()
	s.install()
}

// install starts a server on an empty database, with the project and the environment.
func (s *workerSuite) install() {
	s.server = servertest.Start(s.T(), servertest.Options{Worker: true, Clock: s.clock})
	_, err := s.server.Projects.PutProject(s.ctx(), &berthv1.PutProjectRequest{Name: s.project})
	s.Require().NoError(err)
	s.connect(environment, s.proxy.connection)
}

// another starts one more server on the same database.
func (s *workerSuite) another() *servertest.Server {
	return servertest.Start(s.T(), servertest.Options{Worker: true, Clock: s.clock, DatabaseURL: s.server.DatabaseURL})
}

func (s *workerSuite) ctx() context.Context { return s.T().Context() }

func (s *workerSuite) namespace() string { return s.project + "-" + environment }

func (s *workerSuite) eventually(check func(c *assert.CollectT)) {
	s.T().Helper()
	s.Require().EventuallyWithT(check, patience, tick)
}

func (s *workerSuite) connect(name string, connection *berthv1.ClusterConnection) {
	s.T().Helper()
	_, err := s.server.Environments.PutEnvironment(s.ctx(), &berthv1.PutEnvironmentRequest{Name: name, Environment: &berthv1.Environment{Cluster: connection}})
	s.Require().NoError(err)
}

func (s *workerSuite) untilReachable(want bool) (status *berthv1.EnvironmentStatus) {
	s.T().Helper()
	s.eventually(func(c *assert.CollectT) {
		got, err := s.server.Environments.GetEnvironment(s.ctx(), &berthv1.GetEnvironmentRequest{Name: environment})
		require.NoError(c, err)
		status = got.GetStatus()
		assert.True(c, status.GetTransitionTime() != nil && status.GetReachable() == want, status.String())
	})
	return status
}

// put takes the spec as YAML without its braces and its image.
func (s *workerSuite) put(name, spec string) *berthv1.Deployment {
	s.T().Helper()
	return s.putIn(environment, name, spec)
}

func (s *workerSuite) putIn(environment, name, spec string) *berthv1.Deployment {
	s.T().Helper()
	documents, err := manifest.Parse[*berthv1.Deployment]("test.yaml", []byte("spec: {image: model, "+spec+"}"))
	s.Require().NoError(err)
	d, err := s.server.Deployments.PutDeployment(s.ctx(), &berthv1.PutDeploymentRequest{
		Project: s.project, Environment: environment, Name: name, Deployment: documents[0].Message,
	})
	s.Require().NoError(err)
	return d
}

func (s *workerSuite) get(name string) (*berthv1.Deployment, error) {
	return s.server.Deployments.GetDeployment(s.ctx(), &berthv1.GetDeploymentRequest{Project: s.project, Environment: environment, Name: name})
}

// until waits for a phase and a reason.
func (s *workerSuite) until(name, phase, reason string) (status *berthv1.DeploymentStatus) {
	s.T().Helper()
	s.eventually(func(c *assert.CollectT) {
		d, err := s.get(name)
		require.NoError(c, err)
		status = d.GetStatus()
		assert.Equal(c, []string{phase, reason}, []string{status.GetPhase(), status.GetReason()}, status.GetMessage())
	})
	return status
}

// timeline returns a deployment's events, oldest first, as "type reason".
func (s *workerSuite) timeline(name string) (events []string) {
	page, err := s.server.Deployments.ListEvents(s.ctx(), &berthv1.ListEventsRequest{Project: s.project, Environment: environment, Name: name})
	s.Require().NoError(err)
	for _, event := range page.GetEvents() {
		events = append([]string{strings.TrimSpace(event.GetType() + " " + event.GetReason())}, events...)
	}
	return events
}

// A leapingClock ticks as the real one does, as leases need, and can be set ahead.
type leapingClock struct {
	clock.RealClock
	ahead atomic.Int64
}

func (c *leapingClock) leap(by time.Duration)           { c.ahead.Add(int64(by)) }
func (c *leapingClock) Now() time.Time                  { return time.Now().Add(time.Duration(c.ahead.Load())) }
func (c *leapingClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

type interference func(w http.ResponseWriter, r *http.Request, forward http.Handler)

type proxy struct {
	*httptest.Server
	connection   *berthv1.ClusterConnection
	interference atomic.Pointer[interference]
}

func (s *workerSuite) newProxy() *proxy {
	target, err := url.Parse(s.kube.Server())
	s.Require().NoError(err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	forward.Transport, err = rest.TransportFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: s.kube.CA()}})
	s.Require().NoError(err)

	p := &proxy{}
	p.interfere(nil)
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*p.interference.Load())(w, r, forward) }))
	p.EnableHTTP2 = true
	p.StartTLS()
	s.T().Cleanup(func() {
		p.cutOff()
		p.Close()
	})
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})
	p.connection = &berthv1.ClusterConnection{Server: p.URL, CaCertificate: string(ca), Token: s.kube.Token()}
	return p
}

// interfere takes nil for no interference.
func (p *proxy) interfere(with interference) {
	if with == nil {
		with = func(w http.ResponseWriter, r *http.Request, forward http.Handler) { forward.ServeHTTP(w, r) }
	}
	p.interference.Store(&with)
}

func (p *proxy) cutOff() {
	p.interfere(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
	p.CloseClientConnections()
}
