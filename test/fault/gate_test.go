//go:build integration

package fault

import (
	"bytes"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
)

// A gate is a proxy that reads the requests, and so can strike at a chosen one.
type gate struct {
	server     *httptest.Server
	connection *berthv1.ClusterConnection
	link       atomic.Int32
	trap       atomic.Pointer[trap]
}

// A trap springs once, in place of the first write whose body has a text.
type trap struct {
	text   string
	spring func(forward func())
}

// What tells Berth's writes apart.
const (
	creation, release       = `"kind":"Job"`, `"suspend":false`
	podDeletion, withdrawal = `"preconditions"`, `"berth.dev/withdrawn":"true"`
)

func startGate(t *testing.T, cluster *kubetest.APIServer) *gate {
	target, err := url.Parse(cluster.Server())
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	forward.Transport, err = rest.TransportFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: cluster.CA()}})
	require.NoError(t, err)

	g := &gate{}
	g.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { g.serve(w, r, forward) }))
	g.server.EnableHTTP2, g.server.Config.ErrorLog = true, forward.ErrorLog
	g.server.StartTLS()
	t.Cleanup(func() {
		g.set(refusing)
		g.server.Close()
	})
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: g.server.Certificate().Raw})
	g.connection = &berthv1.ClusterConnection{Server: g.server.URL, CaCertificate: string(ca), Token: cluster.Token()}
	return g
}

func (g *gate) serve(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	body, err := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	state := link(g.link.Load())
	if state == stalled {
		<-r.Context().Done()
	}
	if err != nil || state != open {
		panic(http.ErrAbortHandler)
	}
	if trap := g.trap.Load(); trap != nil && bytes.Contains(body, []byte(trap.text)) && g.trap.CompareAndSwap(trap, nil) {
		trap.spring(func() { forward.ServeHTTP(httptest.NewRecorder(), r) })
		panic(http.ErrAbortHandler)
	}
	forward.ServeHTTP(w, r)
}

func (g *gate) set(to link) {
	if g.link.Store(int32(to)); to == refusing {
		g.server.CloseClientConnections()
	}
}

// cutAfter lets the cluster have a write, and cuts it off before Berth has heard the answer.
func (g *gate) cutAfter(write string) {
	g.trap.Store(&trap{write, func(forward func()) {
		forward()
		g.set(refusing)
	}})
}

func (g *gate) isCut() bool { return link(g.link.Load()) == refusing }
