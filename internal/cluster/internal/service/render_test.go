package service_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"knative.dev/pkg/apis"
	"knative.dev/serving/pkg/apis/config"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/service"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

var kind service.Kind

func render(w workload.Workload, live ...workload.Object) *servingv1.Service {
	return kind.Plan(w, live).Apply[0].(*servingv1.Service)
}

// knativesVerdict is that of Knative's admission webhook, with these features on besides its defaults.
func knativesVerdict(t *testing.T, w workload.Workload, features ...string) (err error) {
	flags, settings := map[string]string{}, config.FromContextOrDefaults(t.Context())
	for _, name := range features {
		flags[name] = "enabled"
	}
	settings.Features, err = config.NewFeaturesConfigFromMap(flags)
	require.NoError(t, err)

	rendered, ctx := render(w), config.ToContext(t.Context(), settings)
	rendered.SetDefaults(ctx)
	if err := rendered.Validate(ctx).Filter(apis.ErrorLevel); err != nil {
		return err
	}
	return nil
}

func TestRender(t *testing.T) {
	for name, spec := range map[string]string{
		"minimal": "service: {}",
		"grpc": `service: {port: 9000, protocol: grpc, visibility: cluster_local, min_replicas: 2, initial_replicas: 3, max_replicas: 20,
			autoscaling: {metric: rps, target: 0.5, window: 30s}}`,
		"tuned": `{service: {request_timeout: 1m, concurrency_limit: 4, scale_down_delay: 5m, queue_proxy_percent: 25},
			sidecars: [{name: shipper, resources: {cpu: 50m, memory: 32Mi, memory_limit: 32Mi}}]}`,
		"cpu":    "service: {min_replicas: 1, autoscaling: {metric: cpu, target: 80}}",
		"memory": "service: {min_replicas: 1, autoscaling: {metric: memory, target: 80}}",
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.Workload(1, spec)
			fixture.AssertGolden(t, name, render(w))
			assert.NoError(t, knativesVerdict(t, w))
		})
	}
}

func TestANamesakeGetsKnativeRevisionsOfItsOwn(t *testing.T) {
	w, namesake := fixture.Workload(1, "service: {}"), fixture.Workload(1, "service: {}")
	namesake.Deployment.Uid = "uid-2"

	assert.NotEqual(t, render(w).Spec.Template.Name, render(namesake).Spec.Template.Name)
}

func TestKnativeAcceptsTheLongestName(t *testing.T) {
	for _, number := range []int32{9999, 10_000, 100_000_000, 1<<31 - 1} {
		w := fixture.Workload(number, "service: {}")
		w.Deployment.Name = strings.Repeat("a", 52)

		assert.NoError(t, knativesVerdict(t, w), number)
	}
}

func TestMovingTrafficSendsKnativesDefaultsBack(t *testing.T) {
	w := fixture.Workload(1, "service: {}")
	live := render(w)
	live.SetDefaults(t.Context())

	plan := kind.Plan(w, workload.Live{live})
	again := plan.Apply[0].(*servingv1.Service)
	assert.NotNil(t, again.Spec.Template.VerifyNameChange(t.Context(), &live.Spec.Template))
	plan.Inherit(again, live)
	assert.Nil(t, again.Spec.Template.VerifyNameChange(t.Context(), &live.Spec.Template))
}
