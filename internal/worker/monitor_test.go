//go:build integration

package worker_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/proto"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/server/servertest"
)

func (s *workerSuite) TestInvariant6UnreachableClusterFailsNothingAndUsesUpNoDeadline() {
	s.put("settled", idle)
	s.put("slow", starting+", progress_deadline: 1h")
	s.put("train", "job: {}")
	s.until("settled", berthv1.PhaseReady, "")
	s.until("slow", berthv1.PhaseDeploying, "")
	s.untilReleased()

	s.proxy.cutOff()
	s.NotEmpty(s.untilReachable(false).GetCapabilities().GetKubernetesVersion(), "capabilities are kept")
	s.put("new", idle)
	s.clock.leap(2 * time.Hour)
	s.True(s.until("settled", berthv1.PhaseReady, berthv1.ReasonClusterUnreachable).GetSettled())
	s.until("slow", berthv1.PhaseDeploying, berthv1.ReasonClusterUnreachable)
	s.until("train", berthv1.PhasePending, berthv1.ReasonClusterUnreachable)
	s.until("new", berthv1.PhasePending, berthv1.ReasonClusterUnreachable)

	s.proxy.interfere(nil)
	s.until("new", berthv1.PhaseReady, "")
	s.until("settled", berthv1.PhaseReady, "")
	s.until("train", berthv1.PhasePending, "")
	s.until("slow", berthv1.PhaseDeploying, "")

	s.clock.leap(time.Hour)
	s.until("slow", berthv1.PhaseFailed, berthv1.ReasonDeadlineExceeded)
	s.Equal([]string{"created", "deploying", "deploying cluster_unreachable", "deploying", "failed deadline_exceeded"}, s.timeline("slow"))
}

func (s *workerSuite) TestClusterThatHangsDelaysNoOther() {
	silent := s.newProxy()
	s.connect("silent", silent.connection)
	hanging := make(chan struct{}, 100)
	silent.interfere(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if r.Method == http.MethodPatch {
			hanging <- struct{}{}
			<-r.Context().Done()
		}
		forward.ServeHTTP(w, r)
	})
	for i := range 20 {
		s.putIn("silent", fmt.Sprint("stuck-", i), idle)
	}
	for range 8 { // All that an environment does at once.
		s.await(hanging)
	}

	s.put("other", idle)
	s.until("other", berthv1.PhaseReady, "")
	s.Empty(hanging, "the silent cluster's first passes have not even timed out")
}

func (s *workerSuite) TestInvariant8RefusedCredentialsAreReportedUnquotedAndCanBeReplaced() {
	wrong := proto.CloneOf(s.proxy.connection)
	wrong.Token = "a-token-that-was-revoked"
	s.connect(environment, wrong)
	s.put("app", idle)
	message := s.until("app", berthv1.PhasePending, berthv1.ReasonClusterUnreachable).GetMessage()
	s.Contains(message, "Unauthorized")

	s.connect(environment, s.proxy.connection)
	s.until("app", berthv1.PhaseReady, "")
	told := fmt.Sprint(message, s.server.Logs.All())
	s.NotContains(told, wrong.GetToken())
	s.NotContains(told, s.kube.Token())
}

func (s *workerSuite) TestCredentialProfileSignsInWithItsCommand() {
	s.server.Stop()
	credential := fmt.Sprintf(`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": %q}}`, s.kube.Token())
	s.server = servertest.Start(s.T(), servertest.Options{Worker: true, DatabaseURL: s.server.DatabaseURL, Platform: func(config *platform.Config) {
		config.CredentialProfiles = map[string]*clientcmdapi.AuthInfo{"cloud": {Exec: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", Command: "echo", Args: []string{credential}, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		}}}
	}})
	connection := proto.CloneOf(s.proxy.connection)
	connection.Token, connection.CredentialProfile = "", "cloud"
	s.connect(environment, connection)

	s.put("app", idle)
	s.until("app", berthv1.PhaseReady, "")
}

func (s *workerSuite) TestWhatTheClusterForbidsIsReportedAndTriedAgain() {
	forbid := func(matches func(*http.Request) bool) {
		s.proxy.interfere(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
			if matches(r) {
				http.Error(w, "not for you", http.StatusForbidden)
			} else {
				forward.ServeHTTP(w, r)
			}
		})
	}
	s.proxy.cutOff()
	s.put("app", idle)
	s.untilReachable(false)

	forbid(func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/jobs") })
	s.eventually(func(c *assert.CollectT) { assert.Contains(c, s.untilReachable(false).GetMessage(), "not for you") })

	forbid(func(r *http.Request) bool { return r.Method == http.MethodPatch })
	s.Contains(s.until("app", berthv1.PhasePending, berthv1.ReasonClusterError).GetMessage(), "not for you")

	s.proxy.interfere(nil)
	s.until("app", berthv1.PhaseReady, "")
}
