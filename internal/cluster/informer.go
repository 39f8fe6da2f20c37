package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func (c *Controller) informer(r resource, selector metav1.ListOptions, notify func(any), failures chan<- error) (cache.SharedIndexInformer, error) {
	source, example, err := c.source(r, selector)
	if err != nil {
		return nil, err
	}
	informer := cache.NewSharedIndexInformer(source, example, 0, cache.Indexers{byDeployment: deploymentIndex, bySubject: subjectIndex})
	if err := informer.SetTransform(func(item any) (any, error) {
		switch item := item.(type) {
		case *unstructured.Unstructured:
			return r.decode(item)
		case workload.Object:
			trim(item)
		}
		return item, nil
	}); err != nil {
		return nil, err
	}
	if err := informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) {
		select {
		case failures <- err:
		default: // Once the cache is filled, the informer retries by itself.
		}
	}); err != nil {
		return nil, err
	}
	notifyOfNews := func(item any) {
		if pod, isPod := item.(*corev1.Pod); !isPod || hasNews(pod) {
			notify(item)
		}
	}
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    notifyOfNews,
		UpdateFunc: func(_, item any) { notifyOfNews(item) },
		DeleteFunc: notify,
	})
	return informer, err
}

// hasNews is false of a pod that is on its way to a node, which the scheduler or the kubelet will soon say more of.
func hasNews(pod *corev1.Pod) bool {
	return pod.Status.Phase != corev1.PodPending || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type != corev1.PodScheduled || c.Status != corev1.ConditionTrue
	})
}

// source speaks protobuf for Kubernetes' own resources. In JSON, each change of
// each pod costs both sides several times as much.
func (c *Controller) source(r resource, selector metav1.ListOptions) (_ cache.ListerWatcher, example runtime.Object, err error) {
	narrow := func(options *metav1.ListOptions) {
		options.LabelSelector, options.FieldSelector = selector.LabelSelector, selector.FieldSelector
	}
	if example, err = scheme.Scheme.New(r.kind()); err == nil {
		client, err := c.protobuf(r.GroupVersion())
		return cache.NewFilteredListWatchFromClient(client, r.Resource, metav1.NamespaceAll, narrow), example, err
	}
	client := c.objects.Resource(r.GroupVersionResource)
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			narrow(&options)
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			narrow(&options)
			return client.Watch(ctx, options)
		},
	}, &unstructured.Unstructured{}, nil
}

func (c *Controller) protobuf(version schema.GroupVersion) (*rest.RESTClient, error) {
	config := rest.CopyConfig(c.config)
	config.GroupVersion, config.APIPath = &version, "/apis"
	if version.Group == "" {
		config.APIPath = "/api"
	}
	config.ContentType, config.NegotiatedSerializer = runtime.ContentTypeProtobuf, scheme.Codecs.WithoutConversion()
	return rest.RESTClientForConfigAndClient(config, c.http)
}
