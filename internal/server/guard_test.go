//go:build integration

package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"k8s.io/utils/clock"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/server/servertest"
)

const (
	prometheusToken = "the-token-of-prometheus"
	withPrometheus  = `prometheus: {url: "http://127.0.0.1:1", queries: {errors: 'x{pod=~"$pods"}'}`
)

func guarded(version, guard string) proto.Message {
	return spec("service: {}, args: [%s], rollout: {guard: {%s}}", version, guard)
}

// midRollout returns a fixture whose service has revision 1 serving, and revision 2 at its first step.
func midRollout(t *testing.T) fixture {
	f := newFixture(t)
	f.serve(guarded("one", ""))
	f.ok(guarded("two", ""))
	return f
}

// serve puts a deployment, and records its revision as the one that serves.
func (f fixture) serve(request proto.Message) {
	f.t.Helper()
	d := f.deployment(request)
	f.settle(d)
	require.NoError(f.t, f.Store.SetOutcome(f.t.Context(), d.GetUid(), d.GetRevision(), berthv1.PhaseReady))
}

func (f fixture) rolloutPhase() string {
	f.t.Helper()
	stored := f.revisions()[0].GetRollout()
	assertSame(f.t, stored, f.get().GetStatus().GetRollout())
	return stored.GetPhase()
}

func TestAGuardThatCouldNotWorkIsRefused(t *testing.T) {
	f := newFixture(t)
	const field = "spec.rollout.guard"
	f.refuseAlike(refusal{guarded("a", "gates: [{name: errors, max: 1}]"), field + ".gates", `environment "staging" does not have`})
	f.putEnvironment("staging", withPrometheus+"}")
	f.putEnvironment("plain", "service_runtime: kubernetes, ingress: {domain: a.test}")
	f.putEnvironment("strict", withPrometheus+", named_queries_only: true}")
	f.serve(with(spec("stateful: {}"), "name: db"))
	f.serve(service("name: split"))
	f.serve(with(spec("service: {traffic: [%s]}", trafficCanary), "name: split"))
	f.refuseAlike([]refusal{
		{guarded("a", "steps: [50, 10]"), field + ".steps[1]", "10 is not above the 50"},
		{guarded("a", "steps: [0]"), field + ".steps[0]", "greater than or equal to 1"},
		{guarded("a", "step_duration: '5'"), field + ".step_duration", "duration"},
		{guarded("a", "approval: first"), field + ".approval", "first_step"},
		{guarded("a", "gates: [{name: errors}]"), field + ".gates[0]", "needs min or max"},
		{guarded("a", "gates: [{name: errors, min: 2, max: 1}]"), field + ".gates[0]", "min must not be above max"},
		{guarded("a", "gates: [{name: error, max: 1}]"), field + ".gates[0].name", `did you mean "errors"`},
		{guarded("a", "gates: [{name: errors, max: 1}, {name: errors, min: 0}]"), field + ".gates[1].name", "is also that of"},
		{guarded("a", "gates: [{name: a, query: $pod, max: 1}]"), field + ".gates[0].query", `did you mean "$pods"`},
		{with(guarded("a", "gates: [{name: errors, query: up, max: 1}]"), "environment: strict"), field + ".gates[0].query", "allows only its own queries"},
		{with(guarded("a", ""), "environment: plain"), field, "needs Knative"},
		{with(guarded("a", ""), "deployment: {spec: {rollout: {strategy: recreate}}}"), field, "recreate"},
		{with(guarded("a", ""), "deployment: {spec: {service: {traffic: [{percent: 100}]}}}"), field, "service.traffic"},
		{with(guarded("a", ""), "name: split"), field, "revision 2 splits the requests"},
		{with(spec("stateful: {}, rollout: {guard: {steps: [10]}}"), "name: db"), field + ".steps", "a step for each replica"},
		{with(spec("stateful: {}, rollout: {guard: {}}, volumes: [{name: a, mount_path: /a, size: 1Gi}]"), "name: db"), field, "spec.volumes"},
		{environment("prometheus: {url: 'prometheus:9090'}"), "prometheus.url", "http or https"},
		{environment("prometheus: {url: 'http://a:b@c'}"), "prometheus.url", "must not have a user"},
		{environment("prometheus: {url: 'http://c', token: 'Bearer a'}"), "prometheus.token", "one word"},
		{environment("prometheus: {url: 'http://c', queries: {a: $name}}"), `prometheus.queries["a"]`, "$name is not one of"},
	}...)
}

func TestOnlyNewPodsInPlaceOfServingOnesAreGuarded(t *testing.T) {
	f := newFixture(t)
	f.serve(guarded("one", ""))
	assert.Empty(t, f.rolloutPhase(), "there is nothing to go back to")
	f.serve(guarded("one", "steps: [20]"))
	assert.Empty(t, f.rolloutPhase(), "the pods stay")

	f.ok(guarded("two", "steps: [20]"))
	assertSame(t, &berthv1.RolloutStatus{Phase: "progressing", BaselineRevision: 2, Step: 1, StepCount: 2, Percent: 20}, f.get().GetStatus().GetRollout())
	f.ok(guarded("three", ""))
	assert.EqualValues(t, 2, f.revisions()[0].GetBaseline().GetNumber(), "not the one that was under way")

	f.ok(req("RollbackDeployment", ""))
	assert.Empty(t, f.rolloutPhase())
	assert.EqualValues(t, 1, f.revisions()[0].GetPodsRevision(), "the baseline's pods go on serving")

	f.serve(with(spec("stateful: {}, rollout: {guard: {}}"), "name: db"))
	assert.Nil(t, f.deployment(with(spec("stateful: {replicas: 3}, rollout: {guard: {}}"), "name: db")).GetStatus().GetRollout())
	assert.EqualValues(t, 3, f.deployment(with(spec("stateful: {replicas: 3}, args: [new], rollout: {guard: {}}"), "name: db")).GetStatus().GetRollout().GetStepCount())
}

func TestOnlyARetryOrAnotherSpecRestartsAFailedRollout(t *testing.T) {
	f := midRollout(t)
	f.reach(f.get(), berthv1.RolloutRolledBack)
	f.storesNothing(func() { f.ok(guarded("two", "")) })
	f.ok(guarded("two", "steps: [10, 50, 100], step_duration: 300s"))
	assert.Equal(t, berthv1.RolloutRolledBack, f.rolloutPhase(), "it is only spelt differently")
	for _, call := range []string{"RestartDeployment", "StopDeployment", "StartDeployment"} {
		f.ok(req(call, ""))
		assert.Equal(t, berthv1.RolloutRollingBack, f.rolloutPhase(), call)
	}
	f.ok(req("RetryRollout", ""))
	assert.Equal(t, berthv1.RolloutProgressing, f.rolloutPhase())
	assert.EqualValues(t, 1, f.revisions()[0].GetRollout().GetBaselineRevision())
}

func TestSteering(t *testing.T) {
	f := midRollout(t)
	twice := func(call, phase string) {
		t.Helper()
		f.ok(req(call, ""))
		f.storesNothing(func() { f.ok(req(call, "")) })
		assert.Equal(t, phase, f.rolloutPhase(), call)
	}
	f.refused(req("ApproveRollout", ""), codes.FailedPrecondition, "cannot be approved, as its phase is progressing")
	f.refused(req("RetryRollout", ""), codes.FailedPrecondition, "cannot be retried")
	twice("PauseRollout", berthv1.RolloutPaused)
	f.ok(req("RestartDeployment", ""))
	assert.Equal(t, berthv1.RolloutPaused, f.rolloutPhase(), "a restart does not lift a pause")
	f.refused(req("ResumeDeployment", ""), codes.FailedPrecondition, "`berth rollout resume`")
	twice("ResumeRollout", berthv1.RolloutProgressing)
	f.reach(f.get(), berthv1.RolloutAwaitingApproval)
	f.refused(req("ResumeRollout", ""), codes.FailedPrecondition, "awaiting approval")
	twice("ApproveRollout", berthv1.RolloutProgressing)

	read := f.get()
	twice("AbortRollout", berthv1.RolloutRollingBack)
	require.Error(t, f.Store.SetStatus(t.Context(), read, read.GetStatus()), "a pass from before must not undo it")
	assert.Equal(t, "bootstrap aborted it", f.get().GetStatus().GetRollout().GetMessage())
	f.refused(req("PauseRollout", ""), codes.FailedPrecondition, "rolling back")

	f.ok(req("RetryRollout", ""))
	f.ok(req("StopDeployment", ""))
	assert.Equal(t, berthv1.RolloutRolledBack, f.rolloutPhase(), "a start must not bring it up unwatched")
	f.ok(service("name: other"))
	f.refused(req("AbortRollout", "name: other"), codes.FailedPrecondition, "has no guarded rollout")
}

func TestABaselineKeepsItsSecretsUntilTheRolloutHasSucceeded(t *testing.T) {
	f := newFixture(t)
	f.ok(db("data: {password: one}"))
	f.serve(spec("service: {}, secret_env: {A: {secret: db, key: password}}"))
	f.ok(guarded("two", ""))
	f.refused(req("DeleteSecret", "name: db"), codes.FailedPrecondition, "is used by app")
	f.refused(db("data: {other: two}"), codes.InvalidArgument, "would break")

	f.ok(db("data: {password: two}"))
	newest := f.revisions()[0]
	assert.Empty(t, newest.GetSecrets())
	assert.EqualValues(t, 2, newest.GetBaseline().GetSecrets()["db"].GetVersion())
	f.reach(f.get(), berthv1.RolloutSucceeded)
	f.ok(req("DeleteSecret", "name: db"))
	f.ok(req("RestartDeployment", ""))
	assert.Nil(t, f.revisions()[0].GetBaseline())
}

func TestInvariant8TheTokenOfPrometheusIsNeverShownAndStaysWithItsURL(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	workers := must(platform.New(t.Context(), platform.Config{Store: f.Store, Clock: clock.RealClock{}, EncryptionKey: servertest.EncryptionKey}))
	token := func() string { return must(workers.Prometheus(t.Context(), "staging")).Token }
	put := f.putEnvironment("staging", withPrometheus+", token: "+prometheusToken+"}")
	assert.NotContains(t, put.String()+f.dump()+f.log(), prometheusToken)
	f.storesNothing(func() { f.putEnvironment("staging", withPrometheus+"}") })
	assert.Equal(t, prometheusToken, token())

	seen := f.holding("project: demo, role: viewer").ok(req("GetEnvironment", "name: staging")).(*berthv1.Environment).GetPrometheus()
	assert.Empty(t, seen.GetUrl())
	assert.Contains(t, seen.GetQueries(), "errors")
	f.putEnvironment("staging", `prometheus: {url: "http://127.0.0.1:2"}`)
	assert.Empty(t, token())
}

func TestAnExpiryCountsFromTheLastChangeOrStart(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	expiring := func(version string) proto.Message {
		return with(spec("service: {}, args: [%s]", version), "deployment: {expire_after: 2h}")
	}
	renewed := func(d *berthv1.Deployment) {
		t.Helper()
		assert.WithinDuration(t, d.GetUpdateTime().AsTime().Add(2*time.Hour), d.GetExpireTime().AsTime(), time.Minute)
	}
	f.serve(spec("service: {}, args: [one]"))
	first := f.deployment(expiring("one"))
	renewed(first)
	assert.EqualValues(t, 1, first.GetRevision(), "it replaces no pod")
	f.storesNothing(func() { f.ok(expiring("one")) })
	assertSame(t, first.GetExpireTime(), f.deployment(req("RestartDeployment", "")).GetExpireTime())
	assert.True(t, f.deployment(expiring("two")).GetExpireTime().AsTime().After(first.GetExpireTime().AsTime()))

	assert.Equal(t, "2h", f.deployment(req("RollbackDeployment", "")).GetExpireAfter())
	assert.Equal(t, "2h", f.deployment(req("PatchDeployment", "patch: {labels: {a: b}}")).GetExpireAfter())
	assert.Nil(t, f.ok(req("PromoteDeployment", "revision: 1, target: production")).(*berthv1.PromoteDeploymentResponse).GetDeployment().GetExpireTime())
	assert.Nil(t, f.deployment(req("StopDeployment", "")).GetExpireTime())
	renewed(f.deployment(req("StartDeployment", "")))
	assert.Nil(t, f.deployment(req("PatchDeployment", "patch: {expire_after: null}")).GetExpireTime())
	f.refuseAlike(refusal{service("deployment: {expire_after: 2d}"), "expire_after", "duration"})
}
