package cluster

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// annotationStamp, on a namespace, is when the database last let Berth write there.
// Objects cannot tell of a restore by themselves, as what was deleted since leaves no trace.
const annotationStamp = "berth.dev/stamp"

// A WriteCheck is asked before each write in a namespace. An error keeps the write from being made.
type WriteCheck func(ctx context.Context, namespace string) error

// Checked returns a Controller whose writes pass a check.
func (c *Controller) Checked(check WriteCheck) *Controller {
	checked := *c
	checked.check = check
	return &checked
}

func (c *Controller) mayWrite(ctx context.Context, object workload.Object) error {
	if c.check == nil || object.GetNamespace() == "" {
		return nil
	}
	return c.check(ctx, object.GetNamespace())
}

// Stamp notes a time on a project's namespace. It passes no check.
func (c *Controller) Stamp(ctx context.Context, namespace string, stamp time.Time) error {
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, annotationStamp, stamp.UTC().Format(time.RFC3339Nano))
	_, err := c.typed.CoreV1().Namespaces().Patch(ctx, namespace, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	return classify(fmt.Sprintf("annotate namespace %q", namespace), err)
}

// LastStamp returns the latest stamp on an environment's namespaces, or zero.
func (c *Controller) LastStamp(ctx context.Context, environment string) (last time.Time, err error) {
	list, err := c.typed.CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: c.marksOf(environment)})
	if err != nil {
		return last, fmt.Errorf("list namespaces: %w", err)
	}
	for _, namespace := range list.Items {
		if stamp, err := time.Parse(time.RFC3339Nano, namespace.Annotations[annotationStamp]); err == nil && stamp.After(last) {
			last = stamp
		}
	}
	return last, nil
}

// marksOf selects what this installation has in an environment.
func (c *Controller) marksOf(environment string) string {
	return labels.FormatLabels(map[string]string{workload.LabelInstallation: c.installation, workload.LabelEnvironment: environment})
}
