package cluster

import (
	"fmt"
	"reflect"

	sparkv1 "github.com/kubeflow/spark-operator/v2/api/v1beta2"
	istiov1 "istio.io/client-go/pkg/apis/networking/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A resource ties a Go type to its place in the Kubernetes API.
type resource struct {
	schema.GroupVersionResource
	goType reflect.Type
}

// resources finds a resource by the type of its objects.
var resources = map[reflect.Type]resource{}

var (
	_                 = register[corev1.Namespace](corev1.SchemeGroupVersion, "namespaces")
	pods              = register[corev1.Pod](corev1.SchemeGroupVersion, "pods")
	events            = register[corev1.Event](corev1.SchemeGroupVersion, "events")
	services          = register[corev1.Service](corev1.SchemeGroupVersion, "services")
	configMaps        = register[corev1.ConfigMap](corev1.SchemeGroupVersion, "configmaps")
	secrets           = register[corev1.Secret](corev1.SchemeGroupVersion, "secrets")
	claims            = register[corev1.PersistentVolumeClaim](corev1.SchemeGroupVersion, "persistentvolumeclaims")
	statefulSets      = register[appsv1.StatefulSet](appsv1.SchemeGroupVersion, "statefulsets")
	jobs              = register[batchv1.Job](batchv1.SchemeGroupVersion, "jobs")
	serviceAccounts   = register[corev1.ServiceAccount](corev1.SchemeGroupVersion, "serviceaccounts")
	limitRanges       = register[corev1.LimitRange](corev1.SchemeGroupVersion, "limitranges")
	resourceQuotas    = register[corev1.ResourceQuota](corev1.SchemeGroupVersion, "resourcequotas")
	networkPolicies   = register[networkingv1.NetworkPolicy](networkingv1.SchemeGroupVersion, "networkpolicies")
	deployments       = register[appsv1.Deployment](appsv1.SchemeGroupVersion, "deployments")
	replicaSets       = register[appsv1.ReplicaSet](appsv1.SchemeGroupVersion, "replicasets")
	autoscalers       = register[autoscalingv2.HorizontalPodAutoscaler](autoscalingv2.SchemeGroupVersion, "horizontalpodautoscalers")
	ingresses         = register[networkingv1.Ingress](networkingv1.SchemeGroupVersion, "ingresses")
	budgets           = register[policyv1.PodDisruptionBudget](policyv1.SchemeGroupVersion, "poddisruptionbudgets")
	roles             = register[rbacv1.Role](rbacv1.SchemeGroupVersion, "roles")
	roleBindings      = register[rbacv1.RoleBinding](rbacv1.SchemeGroupVersion, "rolebindings")
	virtualServices   = register[istiov1.VirtualService](istiov1.SchemeGroupVersion, "virtualservices")
	sparkApplications = register[sparkv1.SparkApplication](sparkv1.SchemeGroupVersion, "sparkapplications")
	knativeServices   = register[servingv1.Service](servingv1.SchemeGroupVersion, "services")
	knativeRevisions  = register[servingv1.Revision](servingv1.SchemeGroupVersion, "revisions")
)

func register[T any](version schema.GroupVersion, plural string) resource {
	r := resource{version.WithResource(plural), reflect.TypeFor[T]()}
	resources[r.goType] = r
	return r
}

func resourceOf(object workload.Object) resource { return resources[reflect.TypeOf(object).Elem()] }

func (r resource) kind() schema.GroupVersionKind { return r.GroupVersion().WithKind(r.goType.Name()) }

func (r resource) decode(raw *unstructured.Unstructured) (workload.Object, error) {
	object := reflect.New(r.goType).Interface().(workload.Object)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, object); err != nil {
		return nil, fmt.Errorf("decode %s %s: %w", r.goType.Name(), raw.GetName(), err)
	}
	trim(object)
	return object, nil
}

// trim drops what nothing reads.
func trim(object workload.Object) {
	object.SetManagedFields(nil)
	if secret, ok := object.(*corev1.Secret); ok {
		secret.Data = nil // It is immutable, so no cache has a use for its values.
	}
}

func encode(object workload.Object) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", describe(object), err)
	}
	delete(content, "status")
	raw := &unstructured.Unstructured{Object: content}
	raw.SetGroupVersionKind(resourceOf(object).kind())
	return raw, nil
}

// describe names an object in a message.
func describe(object workload.Object) string {
	return fmt.Sprintf("%s %q", resourceOf(object).goType.Name(), object.GetName())
}

func (c *Controller) clientFor(object workload.Object) dynamic.ResourceInterface {
	return c.objects.Resource(resourceOf(object).GroupVersionResource).Namespace(object.GetNamespace())
}
