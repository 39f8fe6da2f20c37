package cluster

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// OrphanManifest returns the deployment that was orphaned under that name in a namespace, or nil.
func (c *Controller) OrphanManifest(ctx context.Context, namespace, name string) (*berthv1.Deployment, error) {
	live, err := c.get(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name + manifestSuffix}})
	if live == nil {
		return nil, err
	}
	d := &berthv1.Deployment{}
	if err := protojson.Unmarshal([]byte(live.(*corev1.ConfigMap).Data[manifestKey]), d); err != nil {
		return nil, fmt.Errorf("read %s: %w", describe(live), err)
	}
	return d, nil
}

// Survey returns the long-running workload of that name in a namespace, and
// after it the objects there that may go with it. It returns none if there is no such workload.
func (c *Controller) Survey(ctx context.Context, namespace, name string) (found []*unstructured.Unstructured, err error) {
	for _, r := range []resource{knativeServices, statefulSets, deployments} {
		object, err := c.objects.Resource(r.GroupVersionResource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			found = append(found, object)
			break
		} else if !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("read %s %q: %w", r.GroupResource(), name, err)
		}
	}
	if found == nil {
		return nil, nil
	}
	for _, r := range []resource{configMaps, services, budgets, autoscalers} {
		list, err := c.objects.Resource(r.GroupVersionResource).Namespace(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", r.GroupResource(), err)
		}
		for i := range list.Items {
			if metav1.GetControllerOf(&list.Items[i]) == nil {
				found = append(found, &list.Items[i])
			}
		}
	}
	return found, nil
}
