package pod_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/fixture"
	"github.com/berth-ml/berth/cluster/internal/pod"
)

func TestTemplate(t *testing.T) {
	w := fixture.Workload(4, `{
		stateful: {}, command: [serve], args: ["--greeting=$(GREETING)"], env: {GREETING: hello, AS_WRITTEN: "$(HOME) $$"},
		resources: {cpu: "0.5", cpu_limit: "2", memory: 1.1Gi, memory_limit: 2G, gpu: 2},
		probes: {
			readiness: {path: /ready, port: 80, initial_delay: 1m, period: 5s, timeout: 2s, failure_threshold: 3},
			liveness: {command: [pgrep, serve], period: 30s, timeout: 1s, failure_threshold: 1},
			startup: {grpc: true, port: 81, period: 5s, timeout: 1s, failure_threshold: 120}}}`)
	w.Revision.Labels = map[string]string{"team": "risk"}
	w.Revision.GpuType = fixture.Parse[berthv1.GpuType](`{
		resource: amd.com/gpu, node_selector: {model: mi300},
		tolerations: [{key: gpu, operator: exists}, {key: pool, operator: equal, value: ml, effect: no_schedule}]}`)

	rendered := pod.Template(w)
	fixture.AssertGolden(t, "template", &corev1.Pod{ObjectMeta: rendered.ObjectMeta, Spec: rendered.Spec})
}

func TestConfig(t *testing.T) {
	w := fixture.Workload(1, `{
		stateful: {}, files: {/etc/app/a.yaml: "threshold: 0.8", /etc/b: ""}, image_pull_secrets: [registry],
		secret_env: {PASSWORD: {secret: db, key: password}}, secret_files: {/tls/crt: {secret: db, key: crt}, /tls/key: {secret: db, key: key}}}`)
	w.Revision.Secrets = map[string]*berthv1.SecretVersion{"db": {Id: "id-1"}, "registry": {Id: "id-2"}}

	fixture.AssertGolden(t, "config", append(pod.Config(w), &corev1.Pod{Spec: pod.Template(w).Spec})...)
}
