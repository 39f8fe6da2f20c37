package cluster

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	psa "k8s.io/pod-security-admission/api"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// ensureNamespace creates the project's namespace, or checks that it is the project's.
func (c *Controller) ensureNamespace(ctx context.Context, w workload.Workload) error {
	live, err := c.ownNamespace(ctx, w)
	if err != nil || live != nil {
		return err
	}
	namespace := namespaceOf(w)
	namespace.Labels[psa.EnforceLevelLabel], namespace.ResourceVersion = string(psa.LevelBaseline), noSuchVersion
	_, err = c.write(ctx, namespace)
	return err
}

// ownNamespace returns the project's namespace, or nil if it does not exist yet.
func (c *Controller) ownNamespace(ctx context.Context, w workload.Workload) (workload.Object, error) {
	wanted := namespaceOf(w)
	live, err := c.get(ctx, wanted)
	if live != nil && !hasLabels(live, wanted.Labels) {
		return nil, conflict("namespace %q exists and is not this project's; an admin can hand it over with `kubectl label --overwrite namespace %s %s`",
			live.GetName(), live.GetName(), strings.ReplaceAll(labels.FormatLabels(wanted.Labels), ",", " "))
	}
	return live, err
}

func namespaceOf(w workload.Workload) *corev1.Namespace {
	marks := w.Selector()
	delete(marks, workload.LabelDeployment)
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace(), Labels: marks}}
}

func hasLabels(object workload.Object, wanted map[string]string) bool {
	return labels.SelectorFromSet(wanted).Matches(labels.Set(object.GetLabels()))
}
