package route_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/route"
)

func TestRender(t *testing.T) {
	for name, fields := range map[string]string{
		"rewritten": "prefixes: [/], rewrite_host: inner.example.com, backends: [{percent: 100, port: 6333}]",
		// Those without a port are on Knative.
		"weighted": "prefixes: [/v1, /v2], backends: [{percent: 70}, {deployment: fallback, percent: 30, port: 80}, {deployment: next, percent: 0}]",
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.Workload(1, "{stateful: {}, route: {host: scores.example.com, gateway: edge/public, "+fields+"}}")
			w.Revision.Ingress = &berthv1.Ingress{KnativeGateway: "knative-local-gateway.istio-system.svc.cluster.local"}
			fixture.AssertGolden(t, name, route.Render(w)...)
		})
	}
}

func TestOnlyARouteNeedsIstio(t *testing.T) {
	routed, other := fixture.Workload(1, "{service: {}, route: {host: a}}"), fixture.Workload(1, "service: {}")

	fixture.AssertViolations(t, []string{"spec.route: needs Istio"}, route.Check(routed, &berthv1.Capabilities{}))
	assert.Empty(t, route.Check(routed, &berthv1.Capabilities{Istio: true}))
	assert.Empty(t, route.Check(routed, nil), "a cluster not reached yet")
	assert.Empty(t, route.Check(other, &berthv1.Capabilities{}))
	assert.Empty(t, route.Render(other))
}
