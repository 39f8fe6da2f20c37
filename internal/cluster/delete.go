package cluster

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Delete removes a deployment's objects, and its volumes if asked. It reports
// whether they and their pods are gone.
func (c *Controller) Delete(ctx context.Context, deployment *berthv1.Deployment, volumes bool) (gone bool, err error) {
	w := c.workload(deployment, nil)
	// Not from a cache, which may have yet to hear of the last thing created.
	live, err := c.list(ctx, w, backendOf(deployment).observed()...)
	if err != nil {
		return false, err
	}
	gone = true
	for _, object := range live {
		if _, isVolume := object.(*corev1.PersistentVolumeClaim); isVolume && !volumes || !isVolume && !w.Owns(object) {
			continue
		}
		gone = false
		if metav1.GetControllerOf(object) == nil {
			if err := c.remove(ctx, w, object, metav1.DeletePropagationBackground); err != nil {
				return false, err
			}
		}
	}
	return gone, nil
}

// Orphan takes Berth's marks off a deployment's objects, and leaves them
// running. Pods keep theirs, as changing a template would replace them.
func (c *Controller) Orphan(ctx context.Context, deployment *berthv1.Deployment) error {
	w := c.workload(deployment, nil)
	live, err := c.list(ctx, w, backendOf(deployment).observed()...)
	if err == nil && !deployment.HasRuns() && slices.ContainsFunc(live, func(object workload.Object) bool { return w.Owns(object) }) {
		err = c.leaveManifest(ctx, w)
	}
	for _, object := range live {
		if err == nil && w.Owns(object) && isApplied(object) {
			err = c.patch(ctx, object, map[string]any{
				"labels":      map[string]any{workload.LabelInstallation: nil, workload.LabelUID: nil},
				"annotations": map[string]any{annotationApplied: nil, annotationGeneration: nil},
			}, "metadata")
		}
	}
	return err
}

// leaveManifest lets an orphan be adopted as it was. Its objects cannot be read
// back into a spec: they name Berth's copies of its secrets, for one.
func (c *Controller) leaveManifest(ctx context.Context, w workload.Workload) error {
	d := w.Deployment
	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(&berthv1.Deployment{Labels: d.GetLabels(), Spec: d.GetSpec(), Overrides: d.GetOverrides(), ExpireAfter: d.GetExpireAfter()})
	if err != nil {
		return fmt.Errorf("write the manifest: %w", err)
	}
	left := &corev1.ConfigMap{ObjectMeta: w.Meta(d.GetName() + manifestSuffix), Data: map[string]string{manifestKey: string(text)}}
	left.Labels = orphanLabels(w)
	_, err = c.write(ctx, left)
	return err
}

const manifestSuffix, manifestKey = "-berth-manifest", "manifest.json"

// orphanLabels are those that Orphan leaves on.
func orphanLabels(w workload.Workload) map[string]string {
	left := w.Selector()
	delete(left, workload.LabelInstallation)
	return left
}
