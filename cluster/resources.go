package cluster

import (
	"fmt"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/workload"
)

// A resource ties a Go type to its place in the Kubernetes API.
type resource struct {
	schema.GroupVersionResource
	goType reflect.Type
}

// resources finds a resource by the type of its objects.
var resources = map[reflect.Type]resource{}

var (
	_                = register[corev1.Namespace](corev1.SchemeGroupVersion, "namespaces")
	pods             = register[corev1.Pod](corev1.SchemeGroupVersion, "pods")
	events           = register[corev1.Event](corev1.SchemeGroupVersion, "events")
	services         = register[corev1.Service](corev1.SchemeGroupVersion, "services")
	configMaps       = register[corev1.ConfigMap](corev1.SchemeGroupVersion, "configmaps")
	secrets          = register[corev1.Secret](corev1.SchemeGroupVersion, "secrets")
	claims           = register[corev1.PersistentVolumeClaim](corev1.SchemeGroupVersion, "persistentvolumeclaims")
	statefulSets     = register[appsv1.StatefulSet](appsv1.SchemeGroupVersion, "statefulsets")
	jobs             = register[batchv1.Job](batchv1.SchemeGroupVersion, "jobs")
	knativeServices  = register[servingv1.Service](servingv1.SchemeGroupVersion, "services")
	knativeRevisions = register[servingv1.Revision](servingv1.SchemeGroupVersion, "revisions")
)

// observed lists what is read for each kind, besides warning events. Owners
// come before their pods, so that pods are at least as fresh as the summary
// that their owner has of them.
var observed = map[string][]resource{
	berthv1.KindService:  {knativeServices, knativeRevisions, configMaps, secrets, pods},
	berthv1.KindStateful: {statefulSets, services, claims, configMaps, secrets, pods},
	berthv1.KindJob:      {jobs, configMaps, secrets, pods},
}

func register[T any](version schema.GroupVersion, plural string) resource {
	r := resource{version.WithResource(plural), reflect.TypeFor[T]()}
	resources[r.goType] = r
	return r
}

func resourceOf(object workload.Object) resource { return resources[reflect.TypeOf(object).Elem()] }

func (r resource) decode(raw *unstructured.Unstructured) (workload.Object, error) {
	object := reflect.New(r.goType).Interface().(workload.Object)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, object); err != nil {
		return nil, fmt.Errorf("decode %s %s: %w", r.goType.Name(), raw.GetName(), err)
	}
	object.SetManagedFields(nil)
	if secret, ok := object.(*corev1.Secret); ok {
		secret.Data = nil // It is immutable, so no cache has a use for its values.
	}
	return object, nil
}

func encode(object workload.Object) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", describe(object), err)
	}
	delete(content, "status")
	raw := &unstructured.Unstructured{Object: content}
	r := resourceOf(object)
	raw.SetGroupVersionKind(r.GroupVersion().WithKind(r.goType.Name()))
	return raw, nil
}

// describe names an object in a message.
func describe(object workload.Object) string {
	return fmt.Sprintf("%s %q", resourceOf(object).goType.Name(), object.GetName())
}

func (c *Controller) clientFor(object workload.Object) dynamic.ResourceInterface {
	return c.objects.Resource(resourceOf(object).GroupVersionResource).Namespace(object.GetNamespace())
}
