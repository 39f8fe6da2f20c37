package pod

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	strictjson "sigs.k8s.io/json"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Override returns the template with the spec's pod_overrides, which may
// reorder its containers. Check has refused a patch that does not apply.
func Override(w workload.Workload, template corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	merged, _ := override(w, template)
	if Shares(w) {
		return showDevices(merged)
	}
	return merged
}

// override returns the template as it is along with an error.
func override(w workload.Workload, template corev1.PodTemplateSpec) (merged corev1.PodTemplateSpec, err error) {
	if len(w.Spec().GetPodOverrides().GetFields()) == 0 {
		return template, nil
	}
	// The library asserts the types of what it finds in a patch, such as a merge key's.
	defer func() {
		if fault := recover(); fault != nil {
			merged, err = template, fmt.Errorf("%v", fault)
		}
	}()
	original, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&template)
	if err != nil {
		return template, err
	}
	// Through JSON, so that a whole number is an integer in both.
	var patch map[string]any
	text, err := w.Spec().GetPodOverrides().MarshalJSON()
	if err = errors.Join(err, json.Unmarshal(text, &patch)); err != nil {
		return template, err
	}
	result, err := strategicpatch.StrategicMergeMapPatch(original, patch, template)
	if err != nil {
		return template, err
	}
	if text, err = json.Marshal(result); err != nil {
		return template, err
	}
	unknown, err := strictjson.UnmarshalStrict(text, &merged)
	if err = errors.Join(append(unknown, err)...); err != nil {
		return template, err
	}
	return merged, nil
}
