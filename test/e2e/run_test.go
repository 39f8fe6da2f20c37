//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// run returns what `berth run` does. The scope goes first, as all after -- is the job's.
func (d deployment) run(args ...string) result {
	d.t.Helper()
	return execute(d.t, "", append(d.command("run", d.name), args...)...)
}

func TestRetriedRunStartsOnceWithItsOwnArgsAndEnv(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	created := recordPods(d.project)
	status := d.apply(`image: "dev.local/busybox:1", command: [echo], args: [unused], env: {A: spec, B: spec}, job: {trigger: manual}`)
	assert.Equal(t, berthv1.PhaseReady, status.GetPhase())

	for range 2 {
		r := d.run("--id", "day-1", "--env", "B=run", "--", "$(A)", "$(B)", "--flag")
		require.Zero(t, r.code, r.stderr)
		assert.Regexp(t, `day-1 +succeeded`, r.stdout)
	}
	assert.Equal(t, "spec run --flag\n", d.berth("logs", d.name, "--run", "day-1"))
	assert.Equal(t, map[string]int{d.name: 1}, created())
}

func TestFailedJobSucceedsWhenRunAgainWithAMendedSecret(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.berth("secret", "set", "db", "--from-literal", "password=wrong")
	_, told := d.applyBroken(shell(`[ $P = right ] || { echo access denied; exit 2; }`) + ", secret_env: {P: {secret: db, key: password}}, job: {}")
	assert.Contains(t, told, "berth run app")
	again := d.run()
	assert.Equal(t, 1, again.code)
	assert.Contains(t, again.stderr, "last log line: access denied")

	d.berth("secret", "set", "db", "--from-literal", "password=right")
	require.Zero(t, d.run().code)
	d.until(phase(berthv1.PhaseSucceeded))
	assert.Regexp(t, `(?s)succeeded.*failed.*apply-1 +failed`, d.berth("runs", d.name))
}

func TestCancelledRunStopsAndKeepsItsLog(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.apply(daemon("echo epoch 1") + ", job: {trigger: manual}")
	assert.Equal(t, 3, d.run("--id", "long", "--timeout", "1s").code)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "epoch 1\n", d.try("", "logs", d.name).stdout) })

	assert.Regexp(t, `long +cancelled`, d.berth("cancel", d.name, "long"))
	eventually(t, func(c *assert.CollectT) { assert.Empty(c, d.pods(c)) })
	assert.Equal(t, "epoch 1\n", d.berth("logs", d.name))
}

func TestScheduledJobRuns(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.apply(shell("echo tick") + ", job: {schedule: '* * * * *'}")
	id := d.until(func(s *berthv1.DeploymentStatus) bool { return s.GetRun() != "" }).GetRun()
	assert.Equal(t, "tick\n", d.berth("logs", d.name, "--run", id, "--follow"))
}
