package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/policy"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func check(w workload.Workload, rules string) workload.Violations {
	environment := fixture.Parse[berthv1.Environment]("{ingress: {istio_gateway: istio-system/main}, policy: {" + rules + "}}")
	return policy.Check(w, environment, []corev1.PodSpec{pod.Override(w, pod.Template(w)).Spec})
}

func TestAnImageIsJudgedByTheRepositoryThatANodeWouldPull(t *testing.T) {
	for _, c := range []struct {
		pattern, image string
		allowed        bool
	}{
		{"docker.io/library/*", "python:3.13", true},
		{"docker.io/library/*", "someone/python", false},
		{"docker.io/library/python", "index.docker.io/library/python@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef", true},
		{"docker.io/library/python", "python-nightly", false},
		{"hub.test/{project}/*", "hub.test/demo/team/scorer:1", true},
		{"hub.test/{project}/*", "hub.test/demo-two/scorer", false},
		{"hub.test/*", "hub-test.example/scorer", false},
		{"hub.test/*", "hub.test:5000/scorer", false},
		{"hub.test/*", "other.test/hub.test/scorer", false},
		{"hub.test", "hub.test/scorer", false},
		{"*.hub.test/*", "eu.hub.test/team/scorer", true},
		{"*.hub.test/*", "other.test/eu.hub.test/scorer", false},
		{"*", "other.test/team/scorer", true},
	} {
		violations := check(fixture.Workload(1, "{job: {}, image: '"+c.image+"'}"), "registries: {allow: ['"+c.pattern+"']}")
		assert.Equal(t, c.allowed, len(violations) == 0, "%s under %s", c.image, c.pattern)
	}
}

func TestAListOfTolerationsDecidesWhoGetsCells(t *testing.T) {
	w := fixture.Workload(1, "{job: {}, cell: {}}")
	fixture.AssertViolations(t, []string{"spec.cell: virtual-kubelet.io/provider is not among the tolerations"}, check(w, "tolerations: {}"))
	assert.Empty(t, check(w, "tolerations: {allow: [virtual-kubelet.io/provider]}"))
}

func TestAListThatIsLeftOutAllowsAllAndAnEmptyOneNothing(t *testing.T) {
	for _, c := range []struct{ list, spec, field, value string }{
		{"service_accounts", "job: {}, identity: {service_account: demo-a}", "spec.identity.service_account", "demo-a"},
		{"identities", "job: {}, identity: {aws_role_arn: 'arn:demo/a'}", "spec.identity.aws_role_arn", "arn:demo/a"},
		{"identities", "job: {}, identity: {gcp_service_account: demo@a}", "spec.identity.gcp_service_account", "demo@a"},
		{"identities", "job: {}, identity: {azure_client_id: demo}", "spec.identity.azure_client_id", "demo"},
		{"priority_classes", "job: {}, scheduling: {priority_class: demo}", "spec.scheduling.priority_class", "demo"},
		{"tolerations", "job: {}, scheduling: {tolerations: [{key: demo}]}", "spec.scheduling.tolerations[0].key", "demo"},
		{"hosts", "stateful: {}, route: {host: a.demo.test}", "spec.route.host", "a.demo.test"},
		{"gateways", "stateful: {}, route: {gateway: demo/own}", "spec.route.gateway", "demo/own"},
		{"spark_settings", "spark: {conf: {spark.demo: a}}", `spec.spark.conf["spark.demo"]`, "spark.demo"},

		{"service_accounts", "job: {}, pod_overrides: {spec: {serviceAccountName: demo}}", "spec.pod_overrides", "demo"},
		{"service_accounts", "job: {}, pod_overrides: {spec: {serviceAccount: demo}}", "spec.pod_overrides", "demo"},
		{"priority_classes", "job: {}, pod_overrides: {spec: {priorityClassName: demo}}", "spec.pod_overrides", "demo"},
		{"tolerations", "job: {}, pod_overrides: {spec: {tolerations: [{key: demo}]}}", "spec.pod_overrides", "demo"},
	} {
		t.Run(c.spec, func(t *testing.T) {
			w, refused := fixture.Workload(1, "{"+c.spec+"}"), []string{c.field + ": " + c.value + " is not among the " + c.list + ` that environment "staging" allows`}
			assert.Empty(t, check(w, ""))
			assert.Empty(t, check(w, c.list+": {allow: [other, '*{project}*']}"))
			fixture.AssertViolations(t, refused, check(w, c.list+": {allow: [other]}"))
			fixture.AssertViolations(t, refused, check(w, c.list+": {}"))
		})
	}
}

func TestEveryImageOfThePodIsJudgedOnceUnderItsOwnField(t *testing.T) {
	w := fixture.Workload(1, `{job: {}, image: bad.test/main,
		init_containers: [{name: same, resources: &r {cpu: 10m, memory: 8Mi, memory_limit: 8Mi}}, {name: fetch, image: bad.test/fetch, resources: *r}],
		sidecars: [{name: proxy, image: bad.test/proxy, resources: *r}],
		pod_overrides: {spec: {containers: [{name: extra, image: bad.test/extra}, {name: fine, image: hub.test/fine}],
			volumes: [{name: model, image: {reference: bad.test/model}}]}}}`)
	fixture.AssertViolations(t, []string{
		"spec.image: bad.test/main", "spec.init_containers[1].image: bad.test/fetch",
		"spec.pod_overrides: bad.test/extra", "spec.pod_overrides: bad.test/model", "spec.sidecars[0].image: bad.test/proxy",
	}, check(w, "registries: {allow: ['hub.test/*']}"))
}

func TestOverridesCannotGetRoundTheTolerations(t *testing.T) {
	for overrides, want := range map[string]string{
		"tolerations: [{operator: Exists}]": "spec.pod_overrides: * is not among the tolerations",
		"nodeName: gpu-1":                   "spec.pod_overrides: must not set nodeName",
	} {
		w := fixture.Workload(1, "{job: {}, pod_overrides: {spec: {"+overrides+"}}}")
		fixture.AssertViolations(t, []string{want}, check(w, "tolerations: {allow: [spot]}"))
		assert.Empty(t, check(w, ""))
	}
}

func TestWhatBerthOrTheEnvironmentAddsNeedsNoAllowance(t *testing.T) {
	w := fixture.Workload(1, "{stateful: {}, resources: {gpu: 1}, identity: {aws_role_arn: role}, route: {gateway: istio-system/main}}")
	w.Revision.GpuType.Tolerations = []*berthv1.Toleration{{Key: "gpu"}}
	assert.Empty(t, check(w, "service_accounts: {}, tolerations: {}, gateways: {}, priority_classes: {}, hosts: {}"))
}
