package pod_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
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

func TestTheWholePod(t *testing.T) {
	w := fixture.WithWholePod(fixture.Workload(1, "{service: {}, termination_grace: 2m}"))

	rendered := pod.Override(w, pod.Template(w))
	fixture.AssertGolden(t, "whole", pod.Account(w), &corev1.Pod{ObjectMeta: rendered.ObjectMeta, Spec: rendered.Spec})
	assert.Empty(t, pod.Check(w, pod.Template, nil))
}

func TestACloudsIdentityGetsAnAccountOfTheDeploymentsName(t *testing.T) {
	for field, annotation := range map[string]string{
		"aws_role_arn":        "eks.amazonaws.com/role-arn",
		"gcp_service_account": "iam.gke.io/gcp-service-account",
		"azure_client_id":     "azure.workload.identity/client-id",
	} {
		t.Run(field, func(t *testing.T) {
			w, changed := fixture.Workload(1, "{job: {}, identity: {"+field+": one}}"), fixture.Workload(1, "{job: {}, identity: {"+field+": two}}")
			account, rendered := pod.Account(w), pod.Template(w)

			assert.Equal(t, map[string]string{annotation: "one"}, account.Annotations)
			assert.Equal(t, []string{"scorer", "scorer"}, []string{account.Name, rendered.Spec.ServiceAccountName})
			assert.Equal(t, field == "azure_client_id", rendered.Labels["azure.workload.identity/use"] == "true")
			assert.NotEqual(t, rendered, pod.Template(changed), "another identity needs new pods")
		})
	}
}

func TestWithoutACloudsIdentityOnlySparkGetsAnAccount(t *testing.T) {
	for spec, want := range map[string]string{
		"job: {}":   "",
		"spark: {}": "scorer",
		"{spark: {}, identity: {service_account: theirs}}": "theirs",
	} {
		w := fixture.Workload(1, spec)
		assert.Equal(t, want, pod.Template(w).Spec.ServiceAccountName, spec)
		assert.Equal(t, want == "scorer", pod.Account(w) != nil, spec)
	}
}

func TestASpreadCountsOnlyThePodsThatStay(t *testing.T) {
	for kind, want := range map[string][]string{"service": {"berth.dev/revision"}, "job": {"berth.dev/run"}, "stateful": nil} {
		w := fixture.Workload(1, "{"+kind+": {}, scheduling: {topology_spread: [{topology_key: zone, max_skew: 1}]}}")
		assert.Equal(t, want, pod.Template(w).Spec.TopologySpreadConstraints[0].MatchLabelKeys, kind)
	}
}
