//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

var kinds = []string{berthv1.KindService, berthv1.KindStateful, berthv1.KindJob}

func TestStatusNamesWhyAPodFails(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name, spec      string
		kinds           []string
		reason, message string
		logLines        []string
	}{{
		name: "bad image", spec: `image: "dev.local/missing:1"`, kinds: kinds,
		reason: berthv1.ReasonImagePull, message: "dev.local/missing:1 cannot be pulled",
	}, {
		// Knative looks this one up itself, so its service never has a pod. The node has no route out.
		name: "bad registry", spec: `image: "registry.invalid/model:1"`, kinds: kinds,
		reason: berthv1.ReasonImagePull, message: "registry.invalid/model:1",
	}, {
		name: "crash", spec: shell("echo starting; echo no model file; exit 3"), kinds: kinds,
		reason: berthv1.ReasonCrash, message: "exits with code 3", logLines: []string{"starting", "no model file"},
	}, {
		name: "out of memory", spec: shell("exec dd if=/dev/zero of=/dev/null bs=200M") + ", resources: {memory: 32Mi}", kinds: kinds,
		reason: berthv1.ReasonOutOfMemory, message: "out of memory at its limit of 32Mi",
	}, {
		name: "no such command", spec: `image: "dev.local/busybox:1", command: [python]`, kinds: kinds,
		reason: berthv1.ReasonCannotStart, message: `"python"`,
	}, {
		name: "readiness", spec: hello + ", progress_deadline: 45s, probes: {readiness: {path: /missing, port: 8080, period: 1s}}", kinds: kinds[:2],
		reason: berthv1.ReasonProbeFailing, message: "readiness probe fails",
	}, {
		name: "liveness", spec: hello + ", probes: {readiness: {tcp: true, port: 1}, liveness: {path: /missing, port: 8080, period: 1s}}", kinds: kinds[1:2],
		reason: berthv1.ReasonProbeFailing, message: "liveness probe fails",
	}, {
		name: "wrong port", spec: daemon("true") + ", progress_deadline: 45s", kinds: kinds[:1],
		reason: berthv1.ReasonProbeFailing, message: "nothing listens on port 8080",
	}} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			for _, kind := range tc.kinds {
				spec := tc.spec
				if kind == berthv1.KindStateful && !strings.Contains(spec, "probes") {
					// Or a busy node, slow to see the container end, could report it ready.
					spec += ", probes: {readiness: {tcp: true, port: 1}}"
				}
				p.deployment(kind).submit(spec + ", " + kind + ": {}")
			}
			for _, kind := range tc.kinds {
				status := p.deployment(kind).until(phase(berthv1.PhaseFailed))
				assert.True(t, status.GetSettled(), kind)
				assert.Equal(t, tc.reason, status.GetReason(), kind)
				assert.Contains(t, status.GetMessage(), tc.message, kind)
				if tc.logLines != nil {
					assert.Equal(t, tc.logLines, status.GetLastLogLines(), kind)
				}
			}
		})
	}
}

func TestStatusNamesAFullQuotaAndCarriesOnWhenThereIsRoom(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.deployment("first").apply(shell("true") + ", job: {}") // For the namespace.
	must(t, "kubectl", "create", "quota", "full", "--hard=pods=0", "-n", p.namespace())
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "0", execute(t, "", "kubectl", "get", "quota", "full", "-n", p.namespace(), "-o", "jsonpath={.status.hard.pods}").stdout)
	})

	for _, kind := range kinds {
		p.deployment(kind).submit(hello + ", " + kind + ": {}")
	}
	for _, kind := range kinds {
		status := p.deployment(kind).until(reason(berthv1.ReasonQuota))
		assert.False(t, status.GetSettled(), kind)
		assert.Contains(t, status.GetMessage(), "exceeded quota: full", kind)
	}

	must(t, "kubectl", "delete", "quota", "full", "-n", p.namespace())
	p.deployment("service").until(phase(berthv1.PhaseReady))
	p.deployment("stateful").until(phase(berthv1.PhaseReady))
	p.deployment("job").until(phase(berthv1.PhaseRunning))
}

func TestDeleteWhilePendingLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, kind := range kinds {
		waiting, fresh := p.deployment(kind), p.deployment(kind+"-fresh")
		waiting.submit(hello + ", resources: {gpu: 8}, " + kind + ": {}")
		assert.False(t, waiting.until(reason(berthv1.ReasonUnschedulable)).GetSettled())
		fresh.submit(hello + ", " + kind + ": {}")
		p.berth("delete", fresh.name, waiting.name)
	}
	eventually(t, func(c *assert.CollectT) {
		left := execute(t, "", "kubectl", "get", "-n", p.namespace(), "-o", "name", "pods,services,deployments,statefulsets,jobs,ksvc,revisions")
		assert.Equal(c, result{}, left)
	})
}

func TestReadyDeploymentThatBreaksIsDegraded(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.apply(daemon("touch /tmp/ok") + ", probes: {readiness: {command: [cat, /tmp/ok], period: 1s, timeout: 10s}}, stateful: {}")

	must(t, "kubectl", "exec", "-n", d.namespace(), "app-0", "--", "rm", "/tmp/ok")
	assert.Equal(t, berthv1.PhaseDegraded, d.until(reason(berthv1.ReasonProbeFailing)).GetPhase())
	must(t, "kubectl", "exec", "-n", d.namespace(), "app-0", "--", "touch", "/tmp/ok")
	assert.Empty(t, d.until(phase(berthv1.PhaseReady)).GetReason())
}
