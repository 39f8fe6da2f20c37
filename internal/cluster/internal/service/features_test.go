package service_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/service"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const small = "resources: {cpu: 50m, memory: 32Mi, memory_limit: 32Mi}"

func checkWith(w workload.Workload, features ...string) workload.Violations {
	return kind.Check(w, &berthv1.Capabilities{Knative: &berthv1.KnativeCapabilities{Features: features}})
}

func TestAFeatureThatIsOffIsNamedWithTheFieldsThatNeedIt(t *testing.T) {
	needed := map[string][]string{
		"kubernetes.podspec-nodeselector":              {"scheduling.node_selector"},
		"kubernetes.podspec-tolerations":               {"scheduling.tolerations"},
		"kubernetes.podspec-affinity":                  {"scheduling.node_affinity", "scheduling.pod_affinity", "scheduling.pod_anti_affinity"},
		"kubernetes.podspec-topologyspreadconstraints": {"scheduling.topology_spread"},
		"kubernetes.podspec-priorityclassname":         {"scheduling.priority_class"},
		"kubernetes.podspec-securitycontext":           {"security"},
		"kubernetes.containerspec-addcapabilities":     {"security.add_capabilities"},
		"kubernetes.podspec-init-containers":           {"init_containers"},
		"multi-container":                              {"sidecars"},
		"multi-container-probing":                      {"sidecars[0].probes"},
		"kubernetes.podspec-persistent-volume-claim":   {"volumes[0]", "volumes[1]"},
		"kubernetes.podspec-persistent-volume-write":   {"volumes[0]"},
		"kubernetes.podspec-volumes-emptydir":          {"volumes[2]", "volumes[3]"},
	}
	w, all := fixture.WithWholePod(fixture.Workload(1, "service: {}")), slices.Collect(maps.Keys(needed))
	w.Spec().PodOverrides = nil
	assert.Empty(t, checkWith(w, all...))
	assert.NoError(t, knativesVerdict(t, w, all...))

	for feature, fields := range needed {
		t.Run(feature, func(t *testing.T) {
			var want []string
			for _, field := range fields {
				want = append(want, "spec."+field+": needs Knative's feature "+feature+", which is off")
			}
			others := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return name == feature })

			fixture.AssertViolations(t, want, checkWith(w, others...))
			assert.Equal(t, slices.Contains(service.DefaultFeatures, feature), knativesVerdict(t, w, others...) == nil, "Knative agrees")
		})
	}
}

func TestAContainersOwnSecurityNeedsNoFeature(t *testing.T) {
	w := fixture.Workload(1, "{service: {}, security: {read_only_root_filesystem: true, drop_capabilities: [ALL]}}")

	assert.Empty(t, checkWith(w))
	assert.NoError(t, knativesVerdict(t, w))
}

func TestOverridesAreJudgedByKnativesValidation(t *testing.T) {
	for name, test := range map[string]struct{ patch, feature, refused string }{
		"what it always takes": {"automountServiceAccountToken: false", "", ""},
		"what it never takes":  {"hostname: a", "", "must not set the field(s): hostname"},
		"a feature that is on": {"runtimeClassName: gvisor", "kubernetes.podspec-runtimeclassname", ""},
		"one that is off":      {"runtimeClassName: gvisor", "", "must not set the field(s): runtimeClassName"},
		"a default turned off": {"containers: [{name: a, image: example.com/a}]", "", "multi-container is off"},
		"no container at all":  {"containers: null", "", "missing field(s): containers"},
	} {
		t.Run(name, func(t *testing.T) {
			v := checkWith(fixture.Workload(1, "{service: {}, pod_overrides: {spec: {"+test.patch+"}}}"), test.feature)
			if test.refused == "" {
				require.Empty(t, v)
				return
			}
			fixture.AssertViolations(t, []string{"spec.pod_overrides: Knative refuses the pod"}, v)
			assert.Contains(t, v[0].GetDescription(), test.refused)
		})
	}
}

func TestOverridesCannotChangeTheScalingThatAHandoverDependsOn(t *testing.T) {
	w := fixture.Workload(1, `{service: {}, pod_overrides: {metadata: {annotations: {
		autoscaling.knative.dev/max-scale: "99", autoscaling.knative.dev/panic-window-percentage: "20"}}}}`)

	assert.Subset(t, render(w).Spec.Template.Annotations, map[string]string{
		"autoscaling.knative.dev/max-scale": "10", "autoscaling.knative.dev/panic-window-percentage": "20",
	})
}
