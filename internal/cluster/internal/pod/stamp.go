package pod

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const (
	// LabelTemplate tells which pods match the spec. The revision cannot,
	// because a revision that only changes the replicas restarts no pod.
	LabelTemplate = "berth.dev/template"

	// MinReadySeconds keeps a container that has no probe and exits at once
	// from counting as ready, and a rollout from going on to the next pod.
	MinReadySeconds = 3
)

// Stamp finishes the template of a controller that replaces its pods when that
// changes. It takes the labels of the template that the controller has now, if any.
func Stamp(template corev1.PodTemplateSpec, current map[string]string, live workload.Live) corev1.PodTemplateSpec {
	// Pods keep the number of the revision that brought their template, or any
	// new revision would restart them for the sake of a label.
	revision := template.Labels[workload.LabelRevision]
	delete(template.Labels, workload.LabelRevision)
	hash := workload.Hash(template)
	if current[LabelTemplate] == hash {
		revision = current[workload.LabelRevision]
	} else if pods := live.Pods(LabelTemplate, hash); len(pods) > 0 {
		revision = pods[0].Labels[workload.LabelRevision]
	}
	template.Labels[LabelTemplate], template.Labels[workload.LabelRevision] = hash, revision
	return template
}
