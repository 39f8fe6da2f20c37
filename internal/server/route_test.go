//go:build integration

package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// routeFixture has a gateway, and a deployment of each sort that a route may name.
func routeFixture(t *testing.T) fixture {
	f := newFixture(t)
	f.putEnvironment("staging", "service_runtime: kubernetes, ingress: {domain: a.test}")
	f.ok(service("name: plain"))
	f.putEnvironment("staging", "ingress: {istio_gateway: istio/public}")
	f.ok(service("name: web"))
	f.ok(with(ports("{name: dns, port: 53, protocol: udp}, {name: http, port: 81}, {name: admin, port: 82}"), "name: db"))
	f.ok(with(ports("{name: dns, port: 53, protocol: udp}"), "name: dns"))
	f.ok(with(job(""), "name: train"))
	return f
}

func routeWith(fields string, args ...any) proto.Message {
	return spec("service: {}, route: {host: models.test, %s}", fmt.Sprintf(fields, args...))
}

func TestARouteGetsItsGatewayPrefixPercentAndPorts(t *testing.T) {
	f := routeFixture(t)
	for asked, want := range map[string]string{
		"":                                "backends: [{percent: 100}]",
		"backends: [{deployment: db}]":    "backends: [{deployment: db, percent: 100, port: 81}]",
		"backends: [{deployment: plain}]": "backends: [{deployment: plain, percent: 100, port: 80}]",
		"backends: [{deployment: app, percent: 0}, {deployment: web, percent: 100}]": "backends: [{deployment: app, percent: 0}, {deployment: web, percent: 100}]",
		"rewrite_host: b.test, backends: [{deployment: db, port: 82}]":               "rewrite_host: b.test, backends: [{deployment: db, percent: 100, port: 82}]",
	} {
		f.ok(routeWith("%s", asked))
		assertSame(t, parse(&berthv1.Route{}, "host: models.test, gateway: istio/public, prefixes: [/], "+want), f.revisions()[0].GetSpec().GetRoute())
	}
}

func TestARouteThatCouldNotServeIsRefused(t *testing.T) {
	f := routeFixture(t)
	f.putEnvironment("bare", "")
	f.ok(service("environment: bare, name: far"))
	f.ok(service("name: leaving"))
	f.ok(req("DeleteDeployment", "name: leaving"))
	const first = "spec.route.backends[0]"
	f.refuseAlike([]refusal{
		{with(routeWith(""), "environment: bare"), "spec.route.gateway", `environment "bare" has no ingress.istio_gateway`},
		{routeWith("backends: [{percent: 90}, {deployment: web, percent: 20}]"), "spec.route.backends", "add up to 110"},
		{routeWith("backends: [{percent: 0}]"), "spec.route.backends", "add up to 0"},
		{routeWith("backends: [{}, {deployment: web, percent: 100}]"), first + ".percent", "is required"},
		{routeWith("backends: [{deployment: far}]"), first + ".deployment", `no deployment "far" in environment "staging"`},
		{routeWith("backends: [{deployment: leaving}]"), first + ".deployment", `no deployment "leaving"`},
		{routeWith("backends: [{deployment: train}]"), first, "neither a service nor"},
		{routeWith("backends: [{deployment: dns}]"), first, "with a TCP port"},
		{routeWith("backends: [{deployment: web, port: 80}]"), first + ".port", `"web" is a service`},
		{routeWith("backends: [{deployment: db, port: 53}]"), first + ".port", `53 is not a TCP port of "db"`},
		{routeWith("rewrite_host: b.test, backends: [{deployment: db, percent: 50}, {percent: 50}]"), "spec.route.rewrite_host", "a backend on Knative"},
		{routeWith("rewrite_host: b.test, backends: [{deployment: far}]"), first + ".deployment", `no deployment "far"`},
	}...)
}

func TestAHostBelongsToOneProjectUntilItsRouteGoes(t *testing.T) {
	f := routeFixture(t)
	f.ok(req("PutProject", "name: risk"))
	rival := with(routeWith("gateway: istio/other, prefixes: [/risk]"), "project: risk")
	for name, release := range map[string]func(fixture){
		"without a route":   func(f fixture) { f.ok(service("")) },
		"with another host": func(f fixture) { f.ok(spec("service: {}, route: {host: other.test}")) },
		"deleted":           func(f fixture) { f.remove(f.get()) },
	} {
		f.run(name, func(_ *testing.T, f fixture) {
			f.ok(routeWith(""))
			f.refuseAlike(refusal{rival, "spec.route.host", `"models.test" belongs to another project`})
			release(f)
			f.remove(f.deployment(rival))
		})
	}
}

func TestOfProjectsThatAskForAHostAtOnceOneGetsIt(t *testing.T) {
	const n = 8
	f := routeFixture(t)
	for i := range n {
		f.ok(req("PutProject", "name: p%d", i))
	}
	counts := map[codes.Code]int{}
	for _, code := range f.race(n, func(i int) proto.Message { return with(routeWith("prefixes: [/p%d]", i), "project: p%d", i) }) {
		counts[code]++
	}
	assert.Equal(t, map[codes.Code]int{codes.OK: 1, codes.InvalidArgument: n - 1}, counts)
}

func TestRoutesShareAHostOnlyWherePrefixesDoNotOverlap(t *testing.T) {
	f := routeFixture(t)
	f.putEnvironment("production", "ingress: {istio_gateway: istio/public}")
	f.ok(req("PutEnvironment", "name: elsewhere, environment: {cluster: {%s, token: t}}", newFakeCluster(t).fields()))
	f.ok(routeWith("prefixes: [/v1]"))
	f.ok(routeWith("prefixes: [/v1/]")) // Its own earlier route is not in the way.
	f.ok(with(routeWith("prefixes: [/v2/]"), "name: second"))
	f.ok(with(routeWith(""), "name: rest"))
	f.ok(with(routeWith("prefixes: [/v1/], gateway: istio/private"), "name: private"))
	f.ok(with(routeWith("prefixes: [/v1/], gateway: istio/public"), "environment: elsewhere"))

	const field = "spec.route.prefixes"
	f.refuseAlike([]refusal{
		{with(routeWith("prefixes: [/v1]"), "name: new"), field, `models.test/v1 overlaps /v1/ of deployment "app"`},
		{with(routeWith("prefixes: [/v3/, /v2/a]"), "name: new"), field, `/v2/a overlaps /v2/ of deployment "second"`},
		{with(routeWith(""), "name: new"), field, `overlaps / of deployment "rest"`},
		{with(routeWith("prefixes: [/v1/]"), "environment: production"), field, `of deployment "app" in environment "staging"`},
	}...)
}

func TestABackendCanBeStoppedButNotDeletedWhileARouteLeadsToIt(t *testing.T) {
	f := routeFixture(t)
	f.ok(routeWith("backends: [{deployment: web, percent: 50}, {deployment: db, percent: 50}]"))
	f.storesNothing(func() {
		f.refused(req("DeleteDeployment", "name: web"), codes.FailedPrecondition, `route of deployment "app"`)
	})
	assert.True(t, f.deployment(req("StopDeployment", "name: web")).GetStopped())

	f.ok(routeWith("backends: [{deployment: app, percent: 50}, {deployment: db, percent: 50}]"))
	f.ok(req("DeleteDeployment", "name: web"))
	f.refused(req("DeleteDeployment", "name: db"), codes.FailedPrecondition, `route of deployment "app"`)
	f.ok(req("DeleteDeployment", ""))
	f.ok(req("DeleteDeployment", "name: db"))
}
