//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
)

func tempFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// newEnvironment registers a cluster while the server runs, and waits until that has reached it.
func newEnvironment(t *testing.T, name string, connection ...string) *berthv1.Capabilities {
	t.Helper()
	must(t, append([]string{"berth", "environment", "create", name}, connection...)...)
	t.Cleanup(func() { must(t, "berth", "environment", "delete", name) })
	return untilReachable(t, name, true).GetCapabilities()
}

func untilReachable(t *testing.T, name string, want bool) (status *berthv1.EnvironmentStatus) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		environment, err := api.Environments.GetEnvironment(t.Context(), &berthv1.GetEnvironmentRequest{Name: name})
		require.NoError(c, err)
		status = environment.GetStatus()
		assert.Equal(c, want, status.GetReachable(), status.GetMessage())
	})
	return status
}

func TestRequestReachesItsOwnClusterAloneAndWorksWhileTheOtherIsDown(t *testing.T) {
	t.Parallel()
	second, name := kubetest.Start(t), uniqueName("second")
	kubeconfig := tempFile(t, second.Kubeconfig())
	assert.Nil(t, newEnvironment(t, name, "--kubeconfig", kubeconfig).GetKnative())
	p := newProject(t)
	statefulSets := func(kubeconfig string) string {
		return must(t, "kubectl", "--kubeconfig", kubeconfig, "get", "statefulsets", "-A", "-l", "berth.dev/project="+p.name, "-o", "jsonpath={.items[*].metadata.name}")
	}

	// The second cluster has no node, so what it takes stays deploying.
	there := p.in(name).deployment("there")
	there.submit(hello + ", stateful: {}")
	there.until(phase(berthv1.PhaseDeploying))
	p.deployment("here").apply(hello + ", stateful: {}")
	assert.Equal(t, "there", statefulSets(kubeconfig))
	assert.Equal(t, "here", statefulSets(os.Getenv("KUBECONFIG")))
	refused := there.try(p.deployment("web").manifest(hello+", service: {}"), "apply", "-f", "-")
	assert.Contains(t, refused.stderr, "spec.service: needs Knative Serving")

	second.Stop()
	assert.Contains(t, untilReachable(t, name, false).GetMessage(), "connection refused")
	answers(t, p.deployment("meanwhile").apply(hello+", service: {}").GetUrl(), "hello")
	later := p.in(name).deployment("later")
	later.submit(hello + ", stateful: {}")
	assert.Equal(t, berthv1.PhasePending, later.until(reason(berthv1.ReasonClusterUnreachable)).GetPhase())
	assert.Contains(t, there.try("", "logs", there.name).stderr, "cannot be read")

	second.Restart(t)
	later.until(phase(berthv1.PhaseDeploying))
	assert.Equal(t, "later there", statefulSets(kubeconfig))
	assert.Equal(t, "here", statefulSets(os.Getenv("KUBECONFIG")))
}

// serviceAccountToken applies the example's role, and returns a token that has nothing else.
func serviceAccountToken(t *testing.T) (token []byte) {
	must(t, "kubectl", "apply", "-f", filepath.Join(examples, "admin", "rbac.yaml"))
	eventually(t, func(c *assert.CollectT) {
		secret, err := kube.CoreV1().Secrets("berth-system").Get(t.Context(), "berth-token", metav1.GetOptions{})
		require.NoError(c, err)
		token = secret.Data["token"]
		assert.NotEmpty(c, token)
	})
	return token
}

func TestAdminExamplesGiveAWorkingEnvironmentByToken(t *testing.T) {
	t.Parallel()
	found := newEnvironment(t, "research", "--server", kubeConfig.Host, "--token-file", tempFile(t, serviceAccountToken(t)), "--ca-file", tempFile(t, kubeConfig.CAData))
	assert.True(t, found.GetKnative().GetHpa())
	assert.True(t, found.GetResourceMetrics())
	assert.EqualValues(t, 4, found.GetExtendedResources()["nvidia.com/gpu"])
	must(t, "berth", "environment", "apply", "-f", filepath.Join(examples, "admin", "environment.yaml"))
	staging, err := api.Environments.GetEnvironment(t.Context(), &berthv1.GetEnvironmentRequest{Name: "staging"})
	require.NoError(t, err)
	shown := must(t, "berth", "environment", "update", "research", "--ingress-port", fmt.Sprint(staging.GetIngress().GetPort()))
	assert.Contains(t, shown, "cpu=4,gpu=2,memory=16Gi,replicas=5")

	p := newProject(t).in("research")
	p.berth("secret", "set", "db", "--from-literal", "password=p")
	service := p.deployment("service").apply(hello + ", files: {/a: b}, secret_env: {GREETING: {secret: db, key: password}}, service: {initial_replicas: 2}")
	assert.Equal(t, "lab-"+p.name, service.GetNamespace())
	answers(t, service.GetUrl(), "p")
	p.deployment("stateful").apply(diarist("one") + ", volumes: [" + dataVolume + "], stateful: {}")
	p.deployment("stateful").apply(diarist("two") + ", volumes: [" + dataVolume + ", {name: more, mount_path: /more, size: 10Mi}], stateful: {}")
	job := p.deployment("job")
	job.apply(shell("echo $NVIDIA_VISIBLE_DEVICES") + ", resources: {gpu: 1}, job: {}")
	assert.Regexp(t, `^GPU-\d\n$`, p.berth("logs", "job"))
	pod := job.pods(t)[0].Spec
	assert.Equal(t, "50m", pod.Containers[0].Resources.Requests.Cpu().String())
	assert.Contains(t, pod.NodeSelector, "nvidia.com/gpu.product")

	refused := p.try(job.manifest(hello+", resources: {gpu: 3}, job: {}"), "apply", "-f", "-")
	assert.Contains(t, refused.stderr, `spec.resources.gpu: 3 is above the limit of 2 in environment "research"`)
}
