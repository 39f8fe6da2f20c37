package sandbox

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// resources is a REST API that stores what it is given, by path, and finds
// every cluster reachable and without Knative.
type resources struct {
	mu     sync.Mutex
	byPath map[string]object
}

func (s *resources) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "Bearer secret" {
		http.Error(w, "who are you?", http.StatusUnauthorized)
		return
	}
	if r.Method == http.MethodPut {
		var resource object
		if err := json.NewDecoder(r.Body).Decode(&resource); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		resource["status"] = object{"reachable": true}
		s.byPath[r.URL.Path] = resource
	}
	if s.byPath[r.URL.Path] == nil {
		http.NotFound(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(s.byPath[r.URL.Path])
}

func serveResources(t *testing.T, byPath map[string]object) apiClient {
	server := httptest.NewServer(&resources{byPath: byPath})
	t.Cleanup(server.Close)
	return apiClient{url: server.URL, token: "secret"}
}

func TestSeedCreatesWhatIsMissing(t *testing.T) {
	stored := map[string]object{}
	api := serveResources(t, stored)

	require.NoError(t, seed(t.Context(), api, &cluster{kubeconfig: []byte("config"), ingressPort: 7080, prometheusURL: "http://127.0.0.1:7090"}))

	assert.Contains(t, stored, "/v1/projects/demo")
	for _, name := range []string{"staging", "production"} {
		env := stored["/v1/environments/"+name]
		assert.Equal(t, object{"kubeconfig": "config"}, env["cluster"])
		assert.Equal(t, object{"port": 7080.0}, env["ingress"])
		assert.Contains(t, env["gpu_types"], "t4")
		assert.Equal(t, object{"tier": name}, env["labels"])
		assert.Equal(t, object{"url": "http://127.0.0.1:7090", "queries": gateQueries}, env["prometheus"])
	}
}

func TestSeedKeepsTheUsersEdits(t *testing.T) {
	stored := map[string]object{
		"/v1/projects/demo":        {"description": "mine"},
		"/v1/environments/staging": {"limits": object{"cpu": "1"}, "ingress": object{"port": 1}, "cluster": object{"server": "old"}},
	}
	api := serveResources(t, stored)

	require.NoError(t, seed(t.Context(), api, &cluster{kubeconfig: []byte("new")}))

	assert.Equal(t, object{"description": "mine"}, stored["/v1/projects/demo"])
	assert.Equal(t, object{
		"limits":  object{"cpu": "1"},
		"cluster": object{"kubeconfig": "new"},
		"status":  object{"reachable": true},
	}, stored["/v1/environments/staging"])
}

func TestSeedMovesPrometheusAndKeepsTheUsersQueries(t *testing.T) {
	stored := map[string]object{"/v1/environments/staging": {"prometheus": object{"url": "old", "queries": object{"mine": "up"}}}}

	require.NoError(t, seed(t.Context(), serveResources(t, stored), &cluster{prometheusURL: "new"}))

	assert.Equal(t, object{"url": "new", "queries": object{"mine": "up"}}, stored["/v1/environments/staging"]["prometheus"])
}

func TestOwnClusterMustHaveKnative(t *testing.T) {
	api := serveResources(t, map[string]object{
		"/v1/environments/with":    {"status": object{"reachable": true, "capabilities": object{"knative": object{}}}},
		"/v1/environments/without": {"status": object{"reachable": true}},
	})
	assert.NoError(t, checkEnvironment(t.Context(), api, "with", &cluster{own: true}))
	assert.ErrorContains(t, checkEnvironment(t.Context(), api, "without", &cluster{own: true}), "Knative")
}

func TestSeedShowsTheServersRefusal(t *testing.T) {
	api := serveResources(t, nil)
	api.token = "wrong"
	assert.ErrorContains(t, seed(t.Context(), api, &cluster{}), "401 Unauthorized: who are you?")
}
