//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A caller sends a service requests, one after another, and keeps which have failed.
type caller struct {
	mu     sync.Mutex
	failed []bool
}

func startCalling(t *testing.T, url string) *caller {
	c := &caller{}
	ctx, cancel := context.WithCancel(t.Context())
	var sending sync.WaitGroup
	sending.Go(func() {
		for tick := time.Tick(20 * time.Millisecond); ctx.Err() == nil; <-tick {
			_, err := fetch(ctx, url)
			c.mu.Lock()
			c.failed = append(c.failed, err != nil && ctx.Err() == nil)
			c.mu.Unlock()
		}
	})
	t.Cleanup(func() {
		cancel()
		sending.Wait()
	})
	return c
}

// errors counts the requests that have failed, and the requests from the first of them to the last.
func (c *caller) errors() (bad, among int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := -1
	for i, failed := range c.failed {
		if !failed {
			continue
		}
		if bad++; first < 0 {
			first = i
		}
		among = i - first + 1
	}
	return bad, among
}

func rollout(phase string, step int32) func(*berthv1.DeploymentStatus) bool {
	return func(status *berthv1.DeploymentStatus) bool {
		return status.GetRollout().GetPhase() == phase && status.GetRollout().GetStep() == step
	}
}

func guardedService(env, guard string) string {
	return fmt.Sprintf("%s, env: {%s}, service: {min_replicas: 1}, rollout: {guard: {period: 2s, %s}}", hello, env, guard)
}

func TestARevisionThatAnswers500IsRolledBackAndAGoodOneTakesOver(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	const guard = "steps: [10, 50], step_duration: 8s, gates: [{name: error_rate, max: 0.05}, {name: latency_p99, max: 10}]"
	url := d.apply(guardedService("GREETING: old", guard)).GetUrl()
	requests, created := startCalling(t, url), recordPods(d.project)

	broken := guardedService("STATUS: 500", guard)
	status, told := d.applyBroken(broken)
	assert.Contains(t, told, "rolled back at step 1 of 3 (10% of requests): gate error_rate failed: 1 is beyond the max of 0.05. Revision 1 is still serving.")
	assert.Equal(t, berthv1.ReasonGateFailed, status.GetReason())
	assert.InDelta(t, 1, status.GetRollout().GetGates()[0].GetValue(), 1e-9)
	assert.Equal(t, 1000, shareOf(t, url, "old"))
	bad, among := requests.errors()
	t.Logf("the bad revision got %d of the %d requests between its first and its last", bad, among)
	assert.Positive(t, bad)
	assert.LessOrEqual(t, float64(bad), 2+0.1*float64(among)+5*math.Sqrt(0.09*float64(among)), "10%, and five standard deviations")

	again, _ := d.applyBroken(broken)
	assert.Equal(t, status.GetObservedGeneration(), again.GetObservedGeneration(), "the same manifest starts nothing")
	assert.Contains(t, d.berth("history", d.name), "rolled back: gate error_rate failed")

	status = d.apply(guardedService("GREETING: new", guard))
	assert.Equal(t, []any{berthv1.RolloutSucceeded, int32(3)}, []any{status.GetRollout().GetPhase(), status.GetServingRevision()})
	assert.Equal(t, 1000, shareOf(t, url, "new"))
	assert.Contains(t, d.berth("describe", d.name), "every step has passed; gate error_rate passed: 0 is within the max of 0.05")
	after, _ := requests.errors()
	assert.Equal(t, bad, after)
	assert.Equal(t, map[string]int{d.name: 3}, created(), "going back has started no pod")
}

func TestAGateWithoutDataOrWithABadQueryLetsNothingThrough(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.apply(guardedService("", ""))
	status, _ := d.applyBroken(guardedService("A: b", "step_duration: 2s, gate_deadline: 4s, gates: [{name: error_rate, max: 1}]"))
	assert.Equal(t, []any{berthv1.ReasonNoData, int32(1)}, []any{status.GetReason(), status.GetRollout().GetStep()}, "it has had no request")
	misspelt := guardedService("A: c", "gates: [{name: mine, query: 'sum(', max: 1}]")
	planned := d.try(d.manifest(misspelt), "plan", "-f", "-")
	assert.Contains(t, planned.stdout+planned.stderr, "gate mine would fail, as its query is not valid")
	_, told := d.applyBroken(misspelt)
	assert.Contains(t, told, "gate mine failed: its query is not valid")
}

func guardedReplicas(env, guard string) string {
	return fmt.Sprintf(`%s, env: {%s}, stateful: {replicas: 3}, pod_annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"},
		rollout: {guard: {period: 1s, step_duration: 3s, gates: [{name: score, min: 0.8, query: 'min_over_time(hello_score{namespace="$namespace",pod=~"$pods"}[$window])'}], %s}}`,
		hello, env, guard)
}

// revisionsOf returns the revision of each pod, in the order of their names.
func revisionsOf(t require.TestingT, d deployment) (revisions string) {
	for _, pod := range d.pods(t) {
		revisions += pod.Labels["berth.dev/revision"]
	}
	return revisions
}

func TestAStatefulDeploymentGoesReplicaByReplicaByItsOwnMetric(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.apply(guardedReplicas("", ""))
	untouched := d.pods(t)[:2]

	_, told := d.applyBroken(guardedReplicas("SCORE: 0.5", ""))
	assert.Contains(t, told, "rolled back at replica 1 of 3: gate score failed: 0.5 is beyond the min of 0.8")
	assert.Equal(t, "111", revisionsOf(t, d))
	for i, pod := range untouched {
		assert.Equal(t, pod.UID, d.pods(t)[i].UID)
	}

	d.submit(guardedReplicas("SCORE: 0.9", "approval: first_step"))
	d.until(rollout(berthv1.RolloutAwaitingApproval, 1))
	assert.Equal(t, "113", revisionsOf(t, d))
	d.berth("rollout", "approve", d.name)
	assert.EqualValues(t, 3, d.until(settled).GetServingRevision())
	assert.Equal(t, "333", revisionsOf(t, d))
}
