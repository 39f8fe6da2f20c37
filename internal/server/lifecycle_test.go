//go:build integration

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// ending makes a change, and records its revision's outcome as a worker would.
func (f fixture) ending(outcome string, request proto.Message) *berthv1.Deployment {
	f.t.Helper()
	d := f.deployment(request)
	require.NoError(f.t, f.Store.SetOutcome(f.t.Context(), d.GetUid(), d.GetRevision(), outcome))
	return d
}

func TestRollbackGoesToTheLastOtherSpecThatWasReady(t *testing.T) {
	f := newFixture(t)
	f.ok(db("data: {password: one}"))
	good := f.ending("ready", with(spec("service: {}, resources: {cpu: '0.5'}, "+usesDB), "deployment: {labels: {a: b}}"))
	f.refused(req("RollbackDeployment", ""), codes.FailedPrecondition, "has ever been ready")
	f.ending("failed", spec("service: {}, args: [broken]"))
	f.ending("ready", spec("service: {}, args: [wrong]"))
	f.ending("ready", req("RestartDeployment", ""))
	f.ok(db("data: {password: two}"))

	back := f.deployment(req("RollbackDeployment", ""))
	assertSame(t, good.GetSpec(), back.GetSpec())
	assert.Equal(t, good.GetLabels(), back.GetLabels())
	assert.EqualValues(t, 5, back.GetRevision())
	assert.EqualValues(t, 2, f.revisions()[0].GetSecrets()["db"].GetVersion(), "with today's secret")
	assert.EqualValues(t, 1, f.revisions()[0].GetRestarts())

	assert.Equal(t, []string{"broken"}, f.over(overREST).deployment(req("RollbackDeployment", "revision: 2")).GetSpec().GetArgs())
	f.putEnvironment("staging", "limits: {cpu: 200m}")
	f.refuseAlike(
		refusal{req("RollbackDeployment", "revision: 1"), "spec.resources.cpu", "above the limit"},
		refusal{req("RollbackDeployment", "revision: 9"), "revision", "the newest is 6"},
	)
	f.refused(req("RollbackDeployment", "revision: 3, etag: %s", good.GetEtag()), codes.Aborted, "has changed")
}

func TestRollbackRunsAJobWhoseTriggerIsApply(t *testing.T) {
	f := newFixture(t)
	f.ending("succeeded", spec("job: {}"))
	f.ok(spec("job: {}, args: [broken]"))
	assert.Equal(t, "apply-3", f.deployment(req("RollbackDeployment", "")).GetStatus().GetRun())
	f.refused(req("RestartDeployment", ""), codes.FailedPrecondition, "is a job")
}

func TestAStoppedDeploymentStaysStoppedUntilItIsStarted(t *testing.T) {
	f := newFixture(t)
	f.ok(db("data: {password: one}"))
	f.ok(spec("service: {}, " + usesDB))
	stopped := f.deployment(req("StopDeployment", ""))
	f.storesNothing(func() {
		assertSame(t, stopped, f.ok(req("StopDeployment", "")))
		f.refused(req("RestartDeployment", ""), codes.FailedPrecondition, "is stopped")
	})

	for _, change := range []proto.Message{spec("service: {}, args: [new], " + usesDB), db("data: {password: two}"), req("RollbackDeployment", "revision: 1")} {
		f.ok(change)
		assert.True(t, f.get().GetStopped())
		assert.Equal(t, berthv1.PhaseStopped, f.get().GetStatus().GetPhase())
	}

	started := f.deployment(req("StartDeployment", ""))
	assert.Equal(t, berthv1.PhasePending, started.GetStatus().GetPhase())
	f.storesNothing(func() { assertSame(t, started, f.ok(req("StartDeployment", ""))) })
	f.ok(req("StopDeployment", ""))
	assert.Equal(t, berthv1.PhaseDeleting, f.deployment(req("DeleteDeployment", "")).GetStatus().GetPhase())
	f.refused(req("StartDeployment", ""), codes.FailedPrecondition, "is being deleted")
}

func TestStoppingAJobPausesItsSchedule(t *testing.T) {
	f := newFixture(t)
	f.ok(spec("job: {schedule: '@daily'}"))
	assert.Nil(t, f.deployment(req("StopDeployment", "")).GetStatus().GetNextRunTime())
	assert.Nil(t, f.deployment(spec("job: {schedule: '@hourly'}")).GetStatus().GetNextRunTime())
	f.refused(req("PutRun", "id: a"), codes.FailedPrecondition, "is stopped")

	assert.NotNil(t, f.deployment(req("StartDeployment", "")).GetStatus().GetNextRunTime())
	assert.Empty(t, f.runs())
}
