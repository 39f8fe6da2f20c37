package guard_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/guard"
)

// ask makes one query of a server of the test's. test/e2e has the real Prometheus.
func ask(t *testing.T, query string, pods []string, serve http.HandlerFunc) guard.Answer {
	server := httptest.NewServer(serve)
	defer server.Close()
	d := &berthv1.Deployment{Name: "scorer", Revision: 7, Status: &berthv1.DeploymentStatus{Namespace: "demo-staging"}}
	revision := &berthv1.Revision{Spec: &berthv1.Spec{Rollout: &berthv1.Rollout{Guard: &berthv1.Guard{Gates: []*berthv1.Gate{{Query: query}}}}}}
	return guard.Prometheus{URL: server.URL + "/prefix", Token: "secret"}.Checker(t.Context(), d, revision, pods)(90500 * time.Millisecond)[0]
}

func TestAQueryIsFilledInAndSentWithItsToken(t *testing.T) {
	const want = `label_replace(x{a="demo-staging/scorer/7",pod=~"p-1|p-2",b=~"c$"}[90s], "d", "$1")`
	answer := ask(t, `label_replace(x{a="$namespace/$deployment/$revision",pod=~"$pods",b=~"c$"}[$window], "d", "$1")`, []string{"p-1", "p-2"}, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, []string{"/prefix/api/v1/query", "Bearer secret", want}, []string{r.URL.Path, r.Header.Get("Authorization"), r.FormValue("query")})
		_, _ = io.WriteString(w, `{"status":"success","data":{"resultType":"vector","result":[{"metric":{},"value":[1,"0.5"]},{"metric":{},"value":[1,"2"]}]}}`)
	})
	assert.Equal(t, guard.Answer{Query: want, Values: []float64{0.5, 2}}, answer)
}

func TestWithoutPodsNothingIsAsked(t *testing.T) {
	assert.Empty(t, ask(t, "1", nil, func(http.ResponseWriter, *http.Request) { t.Error("it has asked") }).Values)
}

func TestAnswersThatAreNoFigures(t *testing.T) {
	const one = `"data":{"resultType":"scalar","result":[1,"0"]}`
	for want, c := range map[string]struct {
		code int
		body string
		bad  bool
	}{
		"parse error":       {400, `{"status":"error","errorType":"bad_data","error":"1:2: parse error"}`, true},
		"a range of values": {200, `{"status":"success","data":{"resultType":"matrix","result":[]}}`, true},
		"a store is away":   {200, `{"status":"success","warnings":["a store is away"],` + one + `}`, false},
		"401":               {401, "", false},
		"bad response code": {307, "", false},
		"too large":         {200, `{"status":"success",` + one + strings.Repeat(" ", 5<<20) + `}`, false},
	} {
		answer := ask(t, "x", []string{"p"}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.code)
			_, _ = io.WriteString(w, c.body)
		})
		assert.Empty(t, answer.Values, want)
		if assert.ErrorContains(t, answer.Err, want) {
			assert.Equal(t, c.bad, strings.HasPrefix(answer.Err.Error(), guard.ErrBadQuery.Error()), want)
		}
	}
}
