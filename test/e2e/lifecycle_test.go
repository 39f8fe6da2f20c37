//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUpdateFailedUpdateRollbackAndRestartLoseNoRequest(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	const warm = ", service: {min_replicas: 1}"
	url := d.apply(hello + ", env: {GREETING: one}" + warm).GetUrl()
	answers(t, url, "one")
	stop := load(t, url, 2)

	d.apply(hello + ", env: {GREETING: two}" + warm)
	d.applyBroken(shell("false") + warm)
	d.berth("rollback", d.name)
	answers(t, url, "two")
	d.berth("rollback", d.name)
	answers(t, url, "one")
	d.berth("restart", d.name)

	assert.ElementsMatch(t, []string{"one", "two"}, keys(stop()))
	assert.EqualValues(t, 6, d.status().GetServingRevision())
	assert.Regexp(t, `(?s)6 +ready.*4 +ready.*3 +failed.*1 +ready`, d.berth("history", d.name))
}

func TestStoppedDeploymentsHaveNoPodsAndComeBackWithTheirData(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	service, stateful := p.deployment("service"), p.deployment("stateful")
	url := service.apply(hello + ", service: {min_replicas: 1}").GetUrl()
	stateful.apply(diarist("up") + ", volumes: [" + dataVolume + "], stateful: {}")
	p.berth("restart", "stateful")
	assert.Equal(t, "up up\n", p.berth("logs", "stateful"))

	for _, d := range []deployment{service, stateful} {
		assert.Contains(t, p.berth("stop", d.name), "stopped")
		assert.Empty(t, d.pods(t))
		assert.Contains(t, p.berth("start", d.name), "ready")
	}
	answers(t, url, "hello")
	assert.Equal(t, "up up up\n", p.berth("logs", "stateful"))
}
