//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	podresource "k8s.io/component-helpers/resource"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestUsageCountsKnativesSidecarAndARunThatLeavesNoPod(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	service, job := p.deployment("service"), p.deployment("job")
	job.submit(shell("sleep 3") + ", job: {ttl: 0s}")
	service.apply(hello + ", resources: {cpu: 20m}, service: {min_replicas: 1, request_timeout: 1s}")
	requests := podresource.PodRequests(&service.pods(t)[0], podresource.PodResourcesOptions{})
	cores := requests.Cpu().AsApproximateFloat64()
	require.Greater(t, cores, 0.02, "the sidecar asks for CPU too")
	job.until(settled)

	eventually(t, func(c *assert.CollectT) {
		report, err := api.Usage.GetUsage(t.Context(), &berthv1.GetUsageRequest{Project: p.name, GroupBy: "deployment"})
		require.NoError(c, err)
		require.Len(c, report.GetRows(), 2)
		ofJob, ofService := report.GetRows()[0].GetAmounts(), report.GetRows()[1].GetAmounts()
		assert.Empty(c, job.pods(c))
		assert.GreaterOrEqual(c, ofJob.GetPodHours()*3600, 2.99)
		assert.InEpsilon(c, cores, ofService.GetCpuHours()/ofService.GetPodHours(), 1e-6)
	})
	t.Log("\n" + p.berth("usage"))
}
