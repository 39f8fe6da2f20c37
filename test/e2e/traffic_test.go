//go:build e2e && full

package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestTrafficIsSplitAndTaggedAndMovesWithoutNewPods(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	version := func(greeting, traffic string) string {
		return hello + ", files: {/v: " + greeting + "}, env: {GREETING: " + greeting + "}, service: {min_replicas: 1, traffic: [" + traffic + "]}"
	}
	url := d.apply(version("old", "")).GetUrl()
	created := recordPods(d.project)
	status := d.apply(version("new", "{revision: 1, percent: 90}, {percent: 10, tag: canary}"))
	require.Len(t, status.GetTraffic(), 2)
	answers(t, status.GetTraffic()[1].GetUrl(), "new")
	got := shareOf(t, url, "new")
	t.Logf("the canary got %d of 1000 requests", got)
	assert.InDelta(t, 100, got, 50, "five standard deviations, for an ingress that picks at random")

	half := version("new", "{revision: 1, percent: 50}, {percent: 50}")
	assert.Contains(t, d.try(d.manifest(half), "plan", "-f", "-").stdout, "No pod would be replaced")
	assert.EqualValues(t, 3, d.apply(half).GetServingRevision())
	assert.InDelta(t, 500, shareOf(t, url, "new"), 80)
	assert.Equal(t, map[string]int{d.name: 2}, created(), "one pod for each of the two")

	// Knative then has neither revision, and the older one's file has gone too.
	d.berth("stop", d.name)
	d.berth("start", d.name)
	assert.InDelta(t, 500, shareOf(t, url, "old"), 80)

	before := d.pods(t)
	d.berth("restart", d.name)
	eventually(t, func(c *assert.CollectT) {
		for _, pod := range d.pods(c) {
			assert.False(c, slices.ContainsFunc(before, func(old corev1.Pod) bool { return old.UID == pod.UID }), pod.Name)
		}
	})

	d.apply(version("new", ""))
	assert.Zero(t, shareOf(t, url, "old"))
	assert.Contains(t, d.try("", "rollback", d.name).stderr, "a rollback to revision 1", "to before the canary")
	assert.Zero(t, shareOf(t, url, "new"))
	eventually(t, func(c *assert.CollectT) { assert.Len(c, d.config(), 1) })
}

// Not parallel, as it takes all the GPUs.
func TestUpdateOfAServiceThatHoldsAllGPUsIsExplainedAndRecreateGetsThrough(t *testing.T) {
	d := newDeployment(t)
	const holder = ", resources: {gpu: 4}, service: {min_replicas: 1}"
	url := d.apply(hello + holder).GetUrl()
	d.submit(hello + ", env: {GREETING: new}" + holder)
	assert.Contains(t, d.until(reason(berthv1.ReasonUnschedulable)).GetMessage(), "Revision 1 keeps what it has until this one is ready; rollout.strategy: recreate")
	answers(t, url, "hello")

	d.apply(hello + ", env: {GREETING: new}, rollout: {strategy: recreate}" + holder)
	answers(t, url, "new")
	d.apply(hello + ", service: {}")
}

func TestRouteIsAcceptedByIstiosDefinitionAndGoesWithItsField(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.deployment("store").apply(hello + ", stateful: {ports: [{name: http, port: 81, target_port: 8080}]}")
	d := p.deployment("front")
	d.apply(hello + ", service: {}, route: {host: " + p.name + ".example.com, gateway: istio-system/public, backends: [{percent: 90}, {deployment: store, percent: 10}]}")
	assert.Equal(t, "90 10 81 front."+p.namespace()+".svc", p.kubectl("get", "virtualservice", "front-route", "-o",
		"jsonpath={.spec.http[0].route[*].weight} {.spec.http[0].route[1].destination.port.number} {..set.Host}"))
	assert.Contains(t, p.try("", "delete", "store").stderr, `the route of deployment "front" leads to "store"`)

	d.apply(hello + ", service: {}")
	assert.Empty(t, p.kubectl("get", "virtualservices", "-o", "name"))
}
