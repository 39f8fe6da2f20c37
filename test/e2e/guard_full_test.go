//go:build e2e && full

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// Not parallel, as it takes the server from everyone.
func TestARolloutSurvivesItsServerAndCanBeSteered(t *testing.T) {
	d := newDeployment(t)
	const guard = "steps: [20, 60], step_duration: 6s, approval: each_step, gates: [{name: error_rate, max: 0}]"
	version := func(greeting string) string {
		return strings.Replace(guardedService("GREETING: "+greeting, guard), "min_replicas: 1", "", 1) + ", files: {/v: " + greeting + "}"
	}
	url := d.apply(version("old")).GetUrl()
	startCalling(t, url)
	d.submit(version("new"))
	killServer(t)
	d.until(rollout(berthv1.RolloutAwaitingApproval, 1))
	assert.InDelta(t, 200, shareOf(t, url, "new"), 65)

	d.berth("rollout", "approve", d.name)
	d.until(rollout(berthv1.RolloutProgressing, 2))
	d.berth("rollout", "pause", d.name)
	killServer(t)
	d.until(func(status *berthv1.DeploymentStatus) bool {
		r := status.GetRollout()
		return r.GetPhase() == berthv1.RolloutPaused && r.GetStepTime() != nil && r.GetCheckTime().GetSeconds() > r.GetStepTime().GetSeconds()+8
	})
	assert.InDelta(t, 600, shareOf(t, url, "new"), 80)

	d.berth("rollout", "abort", d.name)
	assert.Equal(t, berthv1.ReasonAborted, d.until(settled).GetReason())
	assert.Zero(t, shareOf(t, url, "new"))
	d.berth("stop", d.name)
	assert.Contains(t, d.try("", "start", d.name).stderr, "Revision 1 is still serving")
	assert.Equal(t, 1000, shareOf(t, url, "old"))

	d.berth("rollout", "retry", d.name, "--no-wait")
	for step := range int32(2) {
		d.until(rollout(berthv1.RolloutAwaitingApproval, step+1))
		d.berth("rollout", "approve", d.name)
	}
	assert.Equal(t, berthv1.PhaseReady, d.until(settled).GetPhase())
	assert.Equal(t, 1000, shareOf(t, url, "new"))
	eventually(t, func(c *assert.CollectT) { assert.Len(c, d.config(), 1) })
}

func TestPodsThatDoNotStartOrRestartAreRolledBack(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for name, kind := range map[string]string{"service": "service: {min_replicas: 1}", "stateful": "stateful: {replicas: 2}"} {
		d, rest := p.deployment(name), ", rollout: {guard: {step_duration: 5m}}, "+kind
		d.apply(hello + rest)
		status, _ := d.applyBroken(`image: "dev.local/absent:1"` + rest)
		assert.Equal(t, []any{berthv1.ReasonImagePull, int32(1)}, []any{status.GetReason(), status.GetServingRevision()}, name)
		status, _ = d.applyBroken(shell("timeout 12 httpd -f -p 8080; exit 3") + rest)
		assert.Equal(t, berthv1.ReasonCrash, status.GetReason(), name)
		eventually(t, func(c *assert.CollectT) { assert.Empty(c, strings.Trim(revisionsOf(c, d), "1"), name) })
	}
}

func TestAnUpdateThatReplacesARolloutLeavesNoneOfItServing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	d := p.deployment("stateful")
	d.apply(guardedReplicas("", ""))
	d.submit(guardedReplicas("A: b", "approval: each_step"))
	d.until(rollout(berthv1.RolloutAwaitingApproval, 1))
	d.berth("rollout", "approve", d.name)
	d.until(rollout(berthv1.RolloutAwaitingApproval, 2))
	d.submit(guardedReplicas("A: c", "approval: each_step"))
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "113", revisionsOf(c, d)) })

	d = p.deployment("service")
	url := d.apply(guardedService("GREETING: old", "")).GetUrl()
	d.submit(guardedService("GREETING: new", "steps: [50], step_duration: 1s, approval: first_step"))
	d.until(rollout(berthv1.RolloutAwaitingApproval, 1))
	d.submit(guardedService("GREETING: stuck", "") + ", scheduling: {node_selector: {absent: yes}}")
	d.until(func(status *berthv1.DeploymentStatus) bool { return len(status.GetTraffic()) == 1 })
	assert.Equal(t, 1000, shareOf(t, url, "old"))
}
