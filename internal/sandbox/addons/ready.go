package addons

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-ml/berth/internal/sandbox/gpu"
	"github.com/berth-ml/berth/internal/sandbox/node"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

func (c cluster) awaitReady(ctx context.Context, objects []*unstructured.Unstructured, booted time.Time) error {
	for _, object := range objects {
		if !isDeployment(object) {
			continue
		}
		err := process.Await(ctx, describe(object), func(ctx context.Context) error { return c.checkPods(ctx, object, booted) })
		if err != nil {
			return err
		}
	}
	if err := process.Await(ctx, "Knative's webhook", c.checkWebhook); err != nil {
		return err
	}
	if err := process.Await(ctx, "the metrics API", c.checkMetrics); err != nil {
		return err
	}
	return process.Await(ctx, "the simulated GPUs", c.checkGPUs)
}

// checkPods reads pods and not the Deployment's status, which after a restart
// still says what was true before it.
func (c cluster) checkPods(ctx context.Context, deployment *unstructured.Unstructured, booted time.Time) error {
	selector, _, err := unstructured.NestedStringMap(deployment.Object, "spec", "selector", "matchLabels")
	if err != nil {
		return err
	}
	pods, err := c.typed.CoreV1().Pods(deployment.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: labels.Set(selector).String()})
	if err != nil {
		return err
	}
	reason := errors.New("it has no pod")
	for i := range pods.Items {
		if reason = readySince(&pods.Items[i], booted); reason == nil {
			break
		}
	}
	return reason
}

// readySince returns why a pod has not become ready since the node booted.
func readySince(pod *corev1.Pod, booted time.Time) error {
	booted = booted.Truncate(time.Second) // The precision of the API.
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			return fmt.Errorf("pod %s is waiting: %s: %s", pod.Name, waiting.Reason, waiting.Message)
		}
		if running := container.State.Running; running == nil || running.StartedAt.Time.Before(booted) {
			return fmt.Errorf("pod %s has not started", pod.Name)
		}
	}
	if !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	}) {
		return fmt.Errorf("pod %s is %s and not ready", pod.Name, pod.Status.Phase)
	}
	return nil
}

// checkWebhook tries a Service without storing it. The webhook registers its
// own rules, some time after its pod is ready.
func (c cluster) checkWebhook(ctx context.Context) error {
	probe, err := decode(`
apiVersion: serving.knative.dev/v1
kind: Service
metadata: {generateName: probe-, namespace: default}
spec: {template: {spec: {containers: [{image: "` + helloImage + `"}]}}}`)
	if err != nil {
		return err
	}
	service, err := c.resource(probe[0]).Create(ctx, probe[0], metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		return err
	}
	if _, defaulted, _ := unstructured.NestedSlice(service.Object, "spec", "traffic"); !defaulted {
		return errors.New("it does not fill in defaults yet")
	}
	return nil
}

func (c cluster) checkMetrics(ctx context.Context) error {
	return c.typed.Discovery().RESTClient().Get().AbsPath("/apis/metrics.k8s.io/v1beta1/nodes", node.Name).Do(ctx).Error()
}

func (c cluster) checkGPUs(ctx context.Context) error {
	n, err := c.typed.CoreV1().Nodes().Get(ctx, node.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if offered := n.Status.Allocatable[gpu.Resource]; offered.Value() != gpu.Count {
		return fmt.Errorf("the node offers %d of %d", offered.Value(), gpu.Count)
	}
	return nil
}
