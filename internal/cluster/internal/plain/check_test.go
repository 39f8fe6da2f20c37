package plain_test

import (
	"testing"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
)

func TestWhatOnlyKnativeDoesIsRefusedByName(t *testing.T) {
	for fields, want := range map[string]string{
		"min_replicas: 0":            "min_replicas: 0",
		"initial_replicas: 1":        "initial_replicas: it",
		"autoscaling: {metric: rps}": "autoscaling.metric: rps",
		"autoscaling: {window: 30s}": "autoscaling.window: it",
		"request_timeout: 10s":       "request_timeout: it",
		"concurrency_limit: 0":       "concurrency_limit: it",
		"queue_proxy_percent: 10":    "queue_proxy_percent: it",
		"traffic: [{percent: 100}]":  "traffic: it",
	} {
		fixture.AssertViolations(t, []string{"spec.service." + want + " needs Knative"}, kind.Check(fixture.Plain(1, "service: {"+fields+"}"), nil))
	}
}

func TestCheckRefusesWhatABareClusterCannotRun(t *testing.T) {
	const modest = "service: {visibility: cluster_local, max_replicas: 1}"
	for spec, want := range map[string][]string{
		modest:                                 nil,
		"service: {max_replicas: 1}":           {"spec.service.visibility: public needs an ingress.domain"},
		"service: {visibility: cluster_local}": {"spec.service.max_replicas: above min_replicas needs metrics-server"},
		"{env: {PORT: a}, " + modest + "}":     {`spec.env["PORT"]: is set by Berth`},
		"{secret_env: {PORT: {secret: a, key: b}}, " + modest + "}": {`spec.secret_env["PORT"]: is set by Berth`},
	} {
		w := fixture.Plain(1, spec)
		w.Revision.Ingress = nil
		fixture.AssertViolations(t, want, kind.Check(w, &berthv1.Capabilities{}))
	}
}
