//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestJobSucceeds(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	status := d.apply(`image: "dev.local/busybox:1", command: [echo], args: ["trained $(MODEL)"], env: {MODEL: resnet}, job: {}`)
	assert.Equal(t, berthv1.PhaseSucceeded, status.GetPhase())
	assert.Equal(t, "trained resnet\n", d.berth("logs", d.name))

	run := d.runs()[0].GetStatus()
	assert.EqualValues(t, 1, run.GetSucceededPods())
	assert.False(t, run.GetFinishTime().AsTime().Before(run.GetStartTime().AsTime()))
}

func TestJobFailsWithItsLogsAfterItsRetries(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	status, told := d.applyBroken(shell("echo loading; echo out of data; exit 7") + ", job: {retries: 1}")
	assert.Equal(t, berthv1.ReasonCrash, status.GetReason())
	assert.Equal(t, []string{"loading", "out of data"}, status.GetLastLogLines())
	assert.Contains(t, told, "exits with code 7")
	assert.Contains(t, told, "out of data")

	assert.Equal(t, 2, strings.Count(d.berth("logs", d.name), "out of data"))
	run := d.runs()[0].GetStatus()
	assert.EqualValues(t, 7, run.GetExitCode())
	assert.EqualValues(t, 2, run.GetFailedPods())
}

func TestJobIsStoppedAtItsDeadline(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	status, _ := d.applyBroken(shell("echo epoch 1; sleep 1000") + ", job: {deadline: 45s}")
	assert.Equal(t, berthv1.ReasonDeadlineExceeded, status.GetReason())
	assert.Empty(t, d.pods(t))
	assert.Equal(t, "epoch 1\n", d.berth("logs", d.name))
}

func TestChangedJobRunsAgainAndTheOldOutcomeStays(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.applyBroken(shell("echo first; false") + ", job: {}")
	d.apply(shell("echo second") + ", job: {}")

	runs := d.runs()
	require.Len(t, runs, 2)
	assert.Equal(t, berthv1.PhaseSucceeded, runs[0].GetStatus().GetPhase())
	assert.Equal(t, berthv1.PhaseFailed, runs[1].GetStatus().GetPhase())
	assert.Equal(t, "second\n", d.berth("logs", d.name))
	assert.Equal(t, "first\n", d.berth("logs", d.name, "--run", runs[1].GetId()))
}

func TestInvariant3NeitherTTLNorLabelsNorARepeatRunAJobAgain(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	created := recordPods(d.project)
	spec := shell("seq 300") + ", job: {ttl: 1s}"
	d.apply(spec)
	eventually(t, func(c *assert.CollectT) { assert.Empty(c, d.pods(c), "the ttl removes the pod") })

	d.apply(spec)
	relabelled := d.try("{name: app, labels: {team: risk}, spec: {"+spec+"}}", "apply", "-f", "-")
	require.Zero(t, relabelled.code, relabelled.stderr)

	assert.Equal(t, berthv1.PhaseSucceeded, d.status().GetPhase())
	assert.Len(t, d.runs(), 1)
	assert.Equal(t, map[string]int{"app": 1}, created())
	assert.Len(t, strings.Fields(d.berth("logs", d.name)), 200, "the end of the log outlives the pod")
	assert.Equal(t, "299\n300\n", d.berth("logs", d.name, "--tail", "2", "--follow"))
}

func TestInvariant3JobThatIsDeletedFromTheClusterIsLost(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	created := recordPods(d.project)
	d.submit(daemon("true") + ", job: {}")
	assert.False(t, d.until(phase(berthv1.PhaseRunning)).GetSettled())

	must(t, "kubectl", "delete", "jobs", "--all", "-n", d.namespace())
	status := d.until(settled)
	assert.Equal(t, berthv1.PhaseFailed, status.GetPhase())
	assert.Equal(t, berthv1.ReasonLost, status.GetReason())
	assert.Equal(t, map[string]int{"app": 1}, created())
}

// Not parallel, as it counts on all four GPUs.
func TestGPUJobWaitsForFreeGPUsAndSaysSo(t *testing.T) {
	p := newProject(t)
	holder, waiter := p.deployment("holder"), p.deployment("waiter")
	holder.submit(daemon("echo $NVIDIA_VISIBLE_DEVICES") + ", resources: {gpu: 3, gpu_type: t4}, job: {}")
	holder.until(phase(berthv1.PhaseRunning))
	assert.Equal(t, map[string]string{"nvidia.com/gpu.product": "Tesla-T4"}, holder.pods(t)[0].Spec.NodeSelector)
	eventually(t, func(c *assert.CollectT) {
		assert.Regexp(c, `^GPU-\d,GPU-\d,GPU-\d\n$`, p.try("", "logs", "holder").stdout)
	})

	waiter.submit(shell("echo $NVIDIA_VISIBLE_DEVICES") + ", resources: {gpu: 2}, job: {}")
	status := waiter.until(reason(berthv1.ReasonUnschedulable))
	assert.Equal(t, berthv1.PhasePending, status.GetPhase())
	assert.False(t, status.GetSettled())
	assert.Contains(t, status.GetMessage(), "waiting for a node with 2 free GPUs")

	p.berth("delete", "holder")
	assert.Equal(t, berthv1.PhaseSucceeded, waiter.until(settled).GetPhase())
	assert.Regexp(t, `^GPU-\d,GPU-\d\n$`, p.berth("logs", "waiter"))
}

func TestWaitingRunGivesWayToANewerOne(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.submit(shell("true") + ", resources: {gpu: 8}, job: {}")
	d.until(reason(berthv1.ReasonUnschedulable))

	d.apply(shell("true") + ", job: {}")
	assert.Equal(t, berthv1.PhaseCancelled, d.runs()[1].GetStatus().GetPhase())
	eventually(t, func(c *assert.CollectT) { assert.Len(c, d.pods(c), 1) })
}
