//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// Not parallel, as the other tests count on the cluster having four GPUs.
func TestAJobThatFitsNowhereGetsAMachineWhichThenGoes(t *testing.T) {
	d := newDeployment(t)
	// It shows its GPUs, and reaches the name server on the other node through a Service.
	d.submit(daemon("echo $NVIDIA_VISIBLE_DEVICES; nslookup kubernetes.default.svc.cluster.local") + ", resources: {gpu: 6, gpu_type: a100}, job: {}")
	d.until(phase(berthv1.PhaseRunning))
	assert.Contains(t, d.try("", "describe", d.name).stdout, "waiting for a machine: a local.gpu (on-demand, local-a) at $12 an hour is booting")
	node := d.pods(t)[0].Spec.NodeName
	require.Regexp(t, `^local-gpu-on-demand-`, node)
	eventually(t, func(c *assert.CollectT) {
		assert.Regexp(c, `(?s)^(GPU-\d,){5}GPU-\d\n.*10\.96\.0\.1\n`, d.try("", "logs", d.name).stdout)
		assert.Regexp(c, `(?s)GPUs: +12\nCost: +\$[\d.]+ an hour\n.*`+node+` +\S+ +ready +local.gpu +local-a +8 +a100 +12.000`,
			must(t, "berth", "environment", "capacity", "staging"))
	})

	d.berth("delete", d.name)
	eventually(t, func(c *assert.CollectT) {
		nodes, err := kube.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{LabelSelector: "!berth.dev/cells"})
		require.NoError(c, err)
		assert.Len(c, nodes.Items, 1)
		assert.Empty(c, must(t, "kubectl", "get", "nodegroups", "-o", "name"))
	})
	assert.Regexp(t, `(?s)buying a local.gpu .* at \$12 an hour for .*removing `+node+`, .* it is idle`, must(t, "kubectl", "events", "-n", "default"))
}
