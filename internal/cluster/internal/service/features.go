package service

import (
	"context"
	"slices"
	"strings"

	"knative.dev/pkg/apis"
	"knative.dev/serving/pkg/apis/autoscaling"
	"knative.dev/serving/pkg/apis/config"
	"knative.dev/serving/pkg/apis/serving"

	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// DefaultFeatures are on in a cluster that does not mention them.
var DefaultFeatures = []string{featureSidecars, config.FeaturePodSpecEmptyDir}

// checkFeatures names each field that needs one of Knative's flags that is off.
func checkFeatures(v *workload.Violations, w workload.Workload, features []string) {
	for _, need := range needs {
		if slices.Contains(features, need.flag) {
			continue
		}
		for _, field := range need.fields(w) {
			v.Add("spec."+field, "needs Knative's feature %s, which is off in %s", need.flag, w.Where())
		}
	}
	if len(*v) == 0 && w.Spec().GetPodOverrides() != nil {
		checkOverrides(v, w, features)
	}
}

// checkOverrides asks Knative's own validation, as the patch may set any field.
func checkOverrides(v *workload.Violations, w workload.Workload, features []string) {
	flags := map[string]string{}
	for _, name := range DefaultFeatures {
		flags[name] = string(config.Disabled)
	}
	for _, name := range features {
		flags[name] = string(config.Enabled)
	}
	settings := config.FromContextOrDefaults(context.Background())
	settings.Features, _ = config.NewFeaturesConfigFromMap(flags) // It fails only for another value.
	template := revisionTemplate(w)
	ctx := config.ToContext(context.Background(), settings)
	template.Spec.SetDefaults(ctx)
	refusal := serving.ValidatePodSpec(ctx, template.Spec.PodSpec).Also(autoscaling.ValidateAnnotations(ctx, settings.Autoscaler, template.Annotations))
	if refusal = refusal.Filter(apis.ErrorLevel); refusal != nil {
		v.Add(pod.FieldOverrides, "Knative refuses the pod, with the features that are on in %s: %s", w.Where(), strings.ReplaceAll(refusal.Error(), "\n", "; "))
	}
}
