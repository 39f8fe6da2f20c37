package cluster

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

var podMetrics = schema.GroupVersionResource{Group: "metrics.k8s.io", Version: "v1beta1", Resource: "pods"}

// Metrics returns the newest measurement of each of a deployment's pods that has one, by name.
func (c *Controller) Metrics(ctx context.Context, deployment *berthv1.Deployment) (map[string]*berthv1.PodMetrics, error) {
	w := c.workload(deployment, nil)
	list, err := c.objects.Resource(podMetrics).Namespace(w.Namespace()).List(ctx, metav1.ListOptions{LabelSelector: labels.FormatLabels(w.Selector())})
	if err != nil {
		return nil, fmt.Errorf("list the pods' metrics: %w", err)
	}
	all := map[string]*berthv1.PodMetrics{}
	for _, item := range list.Items {
		var measured struct {
			Timestamp  metav1.Time `json:"timestamp"`
			Containers []struct {
				Usage corev1.ResourceList `json:"usage"`
			} `json:"containers"`
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &measured); err != nil {
			return nil, fmt.Errorf("read the metrics of pod %s: %w", item.GetName(), err)
		}
		usage := &berthv1.PodMetrics{Time: timestamppb.New(measured.Timestamp.Time)}
		for _, container := range measured.Containers {
			usage.CpuCores += container.Usage.Cpu().AsApproximateFloat64()
			usage.MemoryBytes += container.Usage.Memory().AsApproximateFloat64()
		}
		all[item.GetName()] = usage
	}
	return all, nil
}
