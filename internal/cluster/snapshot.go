package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const onlyWarnings = "type=" + corev1.EventTypeWarning

// A Snapshot is what a cluster had for one deployment at about one moment.
type Snapshot struct {
	live workload.Live
	// fenced is set if the namespace is known to exist, and to be the project's.
	fenced bool
}

func newSnapshot(live workload.Live) *Snapshot {
	slices.SortStableFunc(live, func(a, b workload.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	return &Snapshot{live: live}
}

// counterpart returns the live object of the same type and name, or nil.
func (s *Snapshot) counterpart(object workload.Object) workload.Object {
	for _, live := range s.live {
		if same(live, object) {
			return live
		}
	}
	return nil
}

// put records a newer state of an object.
func (s *Snapshot) put(object workload.Object) {
	s.live = newSnapshot(append(slices.DeleteFunc(s.live, func(live workload.Object) bool { return same(live, object) }), object)).live
}

func same(a, b workload.Object) bool {
	return a.GetName() == b.GetName() && resourceOf(a) == resourceOf(b)
}

// Read takes a snapshot straight from the API server. A Cache gives the same
// without a request.
func (c *Controller) Read(ctx context.Context, deployment *berthv1.Deployment) (*Snapshot, error) {
	return c.read(ctx, c.workload(deployment, nil), backendOf(deployment).observed()...)
}

func (c *Controller) read(ctx context.Context, w workload.Workload, wanted ...resource) (*Snapshot, error) {
	live, err := c.list(ctx, w, wanted...)
	if err != nil {
		return nil, err
	}
	warnings, err := c.listResource(ctx, events, w.Namespace(), metav1.ListOptions{FieldSelector: onlyWarnings})
	if err != nil {
		return nil, err
	}
	return newSnapshot(append(live, warnings...)), nil
}

// list returns the objects that match the deployment's selector.
func (c *Controller) list(ctx context.Context, w workload.Workload, wanted ...resource) (workload.Live, error) {
	var live workload.Live
	for _, r := range wanted {
		objects, err := c.listResource(ctx, r, w.Namespace(), metav1.ListOptions{LabelSelector: labels.FormatLabels(w.Selector())})
		if err != nil {
			return nil, err
		}
		live = append(live, objects...)
	}
	return withoutNamesakes(w.Deployment, live), nil
}

// withoutNamesakes drops what an earlier job of the same name has left, as its runs may have the same ids.
func withoutNamesakes(deployment *berthv1.Deployment, live workload.Live) workload.Live {
	return slices.DeleteFunc(live, func(object workload.Object) bool {
		marks := object.GetLabels()
		return marks[workload.LabelRun] != "" && marks[workload.LabelUID] != "" && marks[workload.LabelUID] != deployment.GetUid()
	})
}

func (c *Controller) listResource(ctx context.Context, r resource, namespace string, options metav1.ListOptions) (workload.Live, error) {
	list, err := c.objects.Resource(r.GroupVersionResource).Namespace(namespace).List(ctx, options)
	if apierrors.IsNotFound(err) {
		return nil, nil // The cluster lacks the resource, as it may Knative's.
	} else if err != nil {
		return nil, fmt.Errorf("list %s: %w", r.GroupResource(), err)
	}
	live := make(workload.Live, len(list.Items))
	for i := range list.Items {
		if live[i], err = r.decode(&list.Items[i]); err != nil {
			return nil, err
		}
	}
	return live, nil
}

// get returns the live counterpart of an object, or nil if there is none.
func (c *Controller) get(ctx context.Context, object workload.Object) (workload.Object, error) {
	raw, err := c.clientFor(object).Get(ctx, object.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", describe(object), err)
	}
	return resourceOf(object).decode(raw)
}
