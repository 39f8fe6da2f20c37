package service_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func TestCheckRefusesWhatKnativeWould(t *testing.T) {
	const timing = "period: 5s, timeout: 1s, failure_threshold: 3"
	for spec, want := range map[string][]string{
		`{service: {}, env: {PORT: "80"}}`:    {`spec.env["PORT"]: is set by Knative`},
		`{service: {}, env: {K_SERVICE: a}}`:  {`spec.env["K_SERVICE"]: is set by Knative`},
		`{service: {}, env: {K_FOLDS: "10"}}`: nil,
		`{service: {port: 9090}}`:             {"spec.service.port: 9090 is taken"},
		`{service: {port: 8012}}`:             {"spec.service.port: 8012 is taken"},
		`{service: {}, resources: {gpu: 1}}`:  nil,

		`{service: {}, sidecars: [{name: a, env: {PORT: "80"}, ` + small + `}]}`:   nil,
		`{service: {}, sidecars: [{name: a, env: {K_SERVICE: a}, ` + small + `}]}`: {`spec.sidecars[0].env["K_SERVICE"]: is set by Knative`},
		`{service: {}, sidecars: [{name: queue-proxy, ` + small + `}]}`:            {"spec.sidecars[0].name: is that of Knative's sidecar"},
		`{service: {}, volumes: [{name: a, scratch: true, mount_path: /dev/}]}`:    {"spec.volumes[0].mount_path: is reserved"},

		`{service: {min_replicas: 1, autoscaling: {metric: cpu, window: 30s}}}`:                  nil,
		`{service: {}, probes: {readiness: {path: /, port: 8080, ` + timing + `}}}`:              nil,
		`{service: {}, probes: {readiness: {path: /, port: 8081, ` + timing + `}}}`:              nil,
		`{service: {}, probes: {readiness: {command: [ok], initial_delay: 9s, ` + timing + `}}}`: nil,
		`{service: {}, probes: {liveness: {grpc: true, port: 8081, ` + timing + `}}}`:            nil,
		`{service: {}, probes: {startup: {tcp: true, port: 8081, ` + timing + `}}}`:              nil,
	} {
		t.Run(spec, func(t *testing.T) {
			w := fixture.Workload(1, spec)
			fixture.AssertViolations(t, want, kind.Check(w, nil))
			verdict := knativesVerdict(t, w)
			assert.Equal(t, want != nil, verdict != nil, "Knative says: %v", verdict)
		})
	}
}

func TestCheckRefusesWhatThisClusterCannotRun(t *testing.T) {
	const onCPU = "service: {min_replicas: 1, autoscaling: {metric: cpu}}"
	for name, test := range map[string]struct {
		spec, capabilities string
		want               []string
	}{
		"without Knative":    {"service: {}", "{}", []string{"spec.service: needs Knative Serving"}},
		"CPU scaling":        {onCPU, "{knative: {hpa: true}, resource_metrics: true}", nil},
		"without the HPA":    {onCPU, "{knative: {}, resource_metrics: true}", []string{"spec.service.autoscaling.metric: cpu needs Knative's HPA"}},
		"without metrics":    {onCPU, "{knative: {hpa: true}}", []string{"spec.service.autoscaling.metric: cpu needs metrics-server"}},
		"starting at zero":   {"service: {initial_replicas: 0}", "knative: {zero_initial_scale: true}", nil},
		"where that is off":  {"service: {initial_replicas: 0}", "knative: {}", []string{"spec.service.initial_replicas: 0 needs"}},
		"at the scale limit": {"service: {max_replicas: 5}", "knative: {max_scale_limit: 5}", nil},
		"above it":           {"service: {max_replicas: 6}", "knative: {max_scale_limit: 5}", []string{"spec.service.max_replicas: 6 is above"}},
		"a long timeout":     {"service: {request_timeout: 11m}", "knative: {}", []string{"spec.service.request_timeout: 11m is above"}},
		"where it may be":    {"service: {request_timeout: 11m}", "knative: {max_request_timeout_seconds: 660}", nil},
		"many at once":       {"service: {concurrency_limit: 1001}", "knative: {}", []string{"spec.service.concurrency_limit: 1001 is above"}},
		"a grace of its own": {"{service: {}, termination_grace: 1m}", "knative: {}", []string{"spec.termination_grace: is the request timeout"}},
		"a long tag":         {"service: {traffic: [{percent: 100, tag: " + strings.Repeat("a", 57) + "}]}", "knative: {}", []string{"spec.service.traffic[0].tag: is too long"}},
		"memory scaling to zero": {
			"service: {initial_replicas: 0, autoscaling: {metric: memory}}", "{knative: {hpa: true, zero_initial_scale: true}, resource_metrics: true}",
			[]string{"spec.service.min_replicas: must be at least 1", "spec.service.initial_replicas: must be at least 1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			fixture.AssertViolations(t, test.want, kind.Check(fixture.Workload(1, test.spec), fixture.Parse[berthv1.Capabilities](test.capabilities)))
		})
	}
}

func TestAGPUTypeNeedsKnativesPodFeatures(t *testing.T) {
	w := fixture.Workload(1, "{service: {}, resources: {gpu: 1}}")
	w.Revision.GpuType = fixture.Parse[berthv1.GpuType]("{node_selector: {model: t4}, tolerations: [{key: gpu}]}")
	check := func(features ...string) workload.Violations {
		return kind.Check(w, &berthv1.Capabilities{Knative: &berthv1.KnativeCapabilities{Features: features}})
	}
	const selector, tolerations = "kubernetes.podspec-nodeselector", "kubernetes.podspec-tolerations"

	assert.Empty(t, check(selector, tolerations))
	fixture.AssertViolations(t, []string{"spec.resources.gpu_type: needs Knative's feature " + tolerations}, check(selector))
	fixture.AssertViolations(t, []string{"spec.resources.gpu_type: needs Knative's feature " + selector}, check(tolerations))
}

func TestANameMustFitTheClustersHostNames(t *testing.T) {
	w := fixture.Workload(1, "service: {}")
	joined := fixture.Parse[berthv1.Capabilities](`knative: {domain_template: "{{.Name}}-{{.Namespace}}.{{.Domain}}"}`)

	w.Deployment.Name = strings.Repeat("a", 63-len("-demo-staging"))
	assert.Empty(t, kind.Check(w, joined))

	w.Deployment.Name += "a"
	fixture.AssertViolations(t, []string{"name: is too long"}, kind.Check(w, joined))
	assert.Empty(t, kind.Check(w, fixture.Parse[berthv1.Capabilities]("knative: {}")))
}
