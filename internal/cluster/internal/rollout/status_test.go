package rollout_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/rollout"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A history is a deployment whose status is observed again and again.
type history struct {
	w           workload.Workload
	environment *berthv1.Environment
}

func newHistory(spec string) history {
	h := history{fixture.Workload(2, spec), &berthv1.Environment{}}
	h.reachableSince(-time.Hour)
	return h
}

func (h history) reachableSince(after time.Duration) {
	h.environment.Status = &berthv1.EnvironmentStatus{Reachable: true, TransitionTime: timestamppb.New(fixture.Now.Add(after))}
}

func (h history) observe(after time.Duration, progress workload.Progress) *berthv1.DeploymentStatus {
	h.w.Deployment.Status = rollout.Status(h.w, h.environment, progress, fixture.Now.Add(after))
	return h.w.Deployment.Status
}

var (
	starting = workload.Progress{Step: "0 of 1"}
	done     = workload.Progress{Done: true, ServingRevision: 2}

	crashLoop = &workload.Problem{Reason: "crash", Message: "exits", Fatal: true, LogLines: []string{"boom"}}
	noNode    = &workload.Problem{Reason: "unschedulable", Message: "no node"}
	unready   = &workload.Problem{Reason: "probe_failing", Message: "not ready"}
	notAlive  = &workload.Problem{Reason: "probe_failing", Message: "restarted", ExitCode: new(int32(137))}
)

func with(progress workload.Progress, problem *workload.Problem) workload.Progress {
	progress.Problem = problem
	return progress
}

func TestPhase(t *testing.T) {
	const late = "not ready within the progress deadline of 10m: "
	for name, test := range map[string]struct {
		outcome                string
		after                  time.Duration
		progress               workload.Progress
		phase, reason, message string
	}{
		"starting":                   {"pending", 10*time.Minute - time.Second, starting, "deploying", "", "0 of 1"},
		"waiting for a reason":       {"pending", 0, with(starting, noNode), "deploying", "unschedulable", "no node"},
		"past hope":                  {"pending", 0, with(starting, crashLoop), "failed", "crash", "exits"},
		"past the deadline":          {"pending", 10 * time.Minute, starting, "failed", "deadline_exceeded", late + "0 of 1"},
		"past it for a reason":       {"pending", 10 * time.Minute, with(starting, noNode), "failed", "unschedulable", late + "no node"},
		"done, however late":         {"pending", time.Hour, done, "ready", "", ""},
		"scaling up":                 {"ready", 0, with(done, unready), "ready", "", ""},
		"unable to scale up":         {"ready", 0, with(done, noNode), "degraded", "unschedulable", "no node"},
		"killed by a probe":          {"ready", 0, with(done, notAlive), "degraded", "probe_failing", "restarted"},
		"short after it was ready":   {"ready", time.Hour, starting, "degraded", "replicas_missing", "0 of 1"},
		"crashed after it was ready": {"ready", 0, with(starting, crashLoop), "degraded", "crash", "exits"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory("service: {}")
			h.observe(0, starting)
			h.w.Revision.Outcome = test.outcome

			status := h.observe(test.after, test.progress)
			assert.Equal(t, []string{test.phase, test.reason, test.message}, []string{status.Phase, status.Reason, status.Message})
			assert.Equal(t, test.phase != "deploying", status.Settled)
		})
	}
}

func TestAFailedUpdateShowsWhatFailedAndWhatServes(t *testing.T) {
	status := newHistory("service: {}").observe(0, workload.Progress{Problem: crashLoop, URL: "http://scorer", ServingRevision: 1, Replicas: 3, ReadyReplicas: 2})

	fixture.AssertMessage(t, fixture.Parse[berthv1.DeploymentStatus](`{
		phase: failed, settled: true, reason: crash, message: exits, last_log_lines: [boom],
		url: "http://scorer", namespace: demo-staging, observed_generation: 2, serving_revision: 1, replicas: 3, ready_replicas: 2,
		conditions: [
			{type: applied, status: true, transition_time: "2026-03-01T12:00:00Z"},
			{type: available, status: true, transition_time: "2026-03-01T12:00:00Z"}]}`), status)
}

func TestOnlySuccessLiftsAFailure(t *testing.T) {
	h := newHistory("service: {}")
	failed := h.observe(0, with(starting, crashLoop))

	fixture.AssertMessage(t, failed, h.observe(time.Minute, starting))
	fixture.AssertMessage(t, failed, h.observe(time.Hour, with(starting, noNode)))
	assert.Equal(t, "ready", h.observe(time.Hour, done).Phase)
}

func TestARefusalIsForgottenOnceTheRevisionIsApplied(t *testing.T) {
	h := newHistory("service: {}")
	h.w.Deployment.Status.Phase = berthv1.PhaseFailed
	h.w.Deployment.Status.SetCondition(berthv1.ConditionApplied, false, fixture.Now)

	assert.Equal(t, "deploying", h.observe(time.Hour, starting).Phase)
}

func TestAnUnreachableClusterUsesUpNoDeadline(t *testing.T) {
	h := newHistory("service: {}")
	h.observe(0, starting)
	h.reachableSince(time.Hour)

	assert.Equal(t, "deploying", h.observe(time.Hour+time.Minute, starting).Phase)
	assert.Equal(t, "failed", h.observe(time.Hour+10*time.Minute, starting).Phase)
}

func TestOnlyAPublicURLGoesThroughTheIngress(t *testing.T) {
	for spec, want := range map[string]string{
		"service: {}":                          "https://scorer.example:8443",
		"service: {visibility: cluster_local}": "http://scorer.example",
		"stateful: {}":                         "http://scorer.example",
	} {
		h := newHistory(spec)
		h.environment.Ingress = &berthv1.Ingress{Scheme: "https", Port: 8443}

		assert.Empty(t, h.observe(0, starting).Url, spec)
		assert.Equal(t, want, h.observe(0, workload.Progress{URL: "http://scorer.example"}).Url, spec)
	}
}

func TestAnUpdateThatWaitsForWhatServesIsToldOfRecreate(t *testing.T) {
	const hint = ". Revision 1 keeps what it has until this one is ready; rollout.strategy: recreate would stop it first"
	for name, test := range map[string]struct {
		strategy, reason, message string
		serving, ready            int32
		hint                      string
	}{
		"for a GPU":            {"surge", "unschedulable", "1 Insufficient nvidia.com/gpu", 1, 1, hint},
		"for quota":            {"surge", "quota", "exceeded quota", 1, 1, hint},
		"not for a taint":      {"surge", "unschedulable", "untolerated taint", 1, 1, ""},
		"not a first revision": {"surge", "quota", "exceeded quota", 0, 0, ""},
		"not one scaled to 0":  {"surge", "quota", "exceeded quota", 1, 0, ""},
		"not scaling up":       {"surge", "quota", "exceeded quota", 2, 1, ""},
		"not with recreate":    {"recreate", "quota", "exceeded quota", 1, 1, ""},
	} {
		status := newHistory("{service: {}, rollout: {strategy: "+test.strategy+"}}").observe(0, workload.Progress{
			Problem: &workload.Problem{Reason: test.reason, Message: test.message}, ServingRevision: test.serving, ReadyReplicas: test.ready,
		})
		assert.Equal(t, test.message+test.hint, status.Message, name)
	}
}

func TestAMachinesBootUsesUpNoDeadline(t *testing.T) {
	h, booting := newHistory("service: {}"), with(starting, &workload.Problem{Reason: berthv1.ReasonBooting})
	h.observe(0, booting)
	assert.Equal(t, "deploying", h.observe(14*time.Minute, booting).GetPhase())
	assert.Equal(t, "deploying", h.observe(23*time.Minute, starting).GetPhase())
	assert.Equal(t, "failed", h.observe(24*time.Minute, starting).GetPhase())
}
