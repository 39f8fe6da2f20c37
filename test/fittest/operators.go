package fittest

import (
	"fmt"
	"slices"
	"strconv"

	sparkv1 "github.com/kubeflow/spark-operator/v2/api/v1beta2"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"knative.dev/serving/pkg/apis/autoscaling"
	"knative.dev/serving/pkg/apis/serving"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"
)

// operate creates the pods that Knative or Spark would, from the objects that Berth has applied.
func (c *Case) operate(t require.TestingT, pods []corev1.Pod) {
	ensure := func(name string, template *corev1.PodTemplateSpec, owners ...metav1.OwnerReference) {
		if !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Name == name }) {
			pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
			pod.Name, pod.OwnerReferences = name, owners
			_, err := c.CoreV1().Pods(c.namespace).Create(c.t.Context(), pod, create)
			require.NoError(t, err)
		}
	}
	for _, service := range list[servingv1.Service](t, c, "knative", servingv1.SchemeGroupVersion.WithResource("services")) {
		revision := service.Spec.Template
		scale, err := strconv.Atoi(revision.Annotations[autoscaling.InitialScaleAnnotationKey])
		require.NoError(t, err)
		for i := range scale {
			ensure(fmt.Sprint(revision.Name, "-", i), withQueueProxy(revision))
		}
	}
	for _, app := range list[sparkv1.SparkApplication](t, c, "spark", sparkv1.SchemeGroupVersion.WithResource("sparkapplications")) {
		ensure("driver", app.Spec.Driver.Template)
		if i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == "driver" && pod.Spec.NodeName != "" }); i >= 0 {
			for n := range *app.Spec.Executor.Instances {
				ensure(fmt.Sprint("executor-", n), app.Spec.Executor.Template, metav1.OwnerReference{APIVersion: "v1", Kind: "Pod", Name: "driver", UID: pods[i].UID, Controller: new(true)})
			}
		}
	}
}

// withQueueProxy adds the sidecar, with Knative's default of 25m.
func withQueueProxy(revision servingv1.RevisionTemplateSpec) *corev1.PodTemplateSpec {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("25m")}
	for name, key := range map[corev1.ResourceName]string{
		corev1.ResourceCPU: serving.QueueSidecarCPUResourceRequestAnnotationKey, corev1.ResourceMemory: serving.QueueSidecarMemoryResourceRequestAnnotationKey,
	} {
		if amount, set := revision.Annotations[key]; set {
			requests[name] = resource.MustParse(amount)
		}
	}
	template := &corev1.PodTemplateSpec{ObjectMeta: revision.ObjectMeta, Spec: revision.Spec.PodSpec}
	template.Spec.Containers = append(slices.Clone(template.Spec.Containers), corev1.Container{Name: "queue-proxy", Image: "queue", Resources: corev1.ResourceRequirements{Requests: requests}})
	return template
}

// list returns none for a case of another kind.
func list[T any](t require.TestingT, c *Case, kind string, resource schema.GroupVersionResource) []T {
	if c.Kind != kind {
		return nil
	}
	found, err := c.objects.Resource(resource).Namespace(c.namespace).List(c.t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	objects := make([]T, len(found.Items))
	for i, item := range found.Items {
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &objects[i]))
	}
	return objects
}
