package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"knative.dev/serving/pkg/apis/serving"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const (
	byDeployment = "deployment"
	bySubject    = "subject" // An object's own UID, or that of the one an event is about.

	syncPoll = 20 * time.Millisecond
)

// A Cache follows an environment's objects through watches.
type Cache struct {
	informers map[resource]cache.SharedIndexInformer
	resources []resource
	changed   func(project, name string)
}

// Watch fills a Cache and keeps it current until ctx ends. It calls changed,
// which must not block, for each deployment whose objects it finds or sees
// change, and with no name for a project's own.
func (c *Controller) Watch(ctx context.Context, environment *berthv1.Environment, changed func(project, name string)) (*Cache, error) {
	ours := c.marksOf(environment.GetName())
	// Events have no labels to select ours by.
	selectors := map[resource]metav1.ListOptions{events: {FieldSelector: onlyWarnings}}
	resources := watched(environment.GetStatus().GetCapabilities())
	for _, r := range resources {
		selectors[r] = metav1.ListOptions{LabelSelector: ours}
		if slices.Contains(backends[berthv1.RuntimeKubernetes].own, r) {
			// Knative makes these too, with our labels, and changes them all the time.
			selectors[r] = metav1.ListOptions{LabelSelector: ours + ",!" + serving.ServiceLabelKey}
		}
	}

	result := &Cache{informers: map[resource]cache.SharedIndexInformer{}, resources: resources, changed: changed}
	failures := make(chan error, 1)
	for r, selector := range selectors {
		informer, err := c.informer(r, selector, result.notify, failures)
		if err != nil {
			return nil, fmt.Errorf("set up the watch of %s: %w", r.GroupResource(), err)
		}
		result.informers[r] = informer
	}
	for _, informer := range result.informers {
		go informer.RunWithContext(ctx)
	}
	return result, wait.PollUntilContextTimeout(ctx, syncPoll, 2*time.Minute, true, func(context.Context) (bool, error) {
		select {
		case err := <-failures:
			return false, err
		default:
			return result.synced(), nil
		}
	})
}

// watched returns what the deployments need, as far as the cluster has it.
func watched(capabilities *berthv1.Capabilities) (all []resource) {
	absent := map[string]bool{
		knativeServices.Group:   capabilities.GetKnative() == nil,
		virtualServices.Group:   !capabilities.GetIstio(),
		sparkApplications.Group: capabilities.GetSpark() == nil,
	}
	for _, name := range slices.Sorted(maps.Keys(backends)) {
		all = append(all, slices.DeleteFunc(backends[name].observed(), func(r resource) bool { return absent[r.Group] })...)
	}
	return append(all, tenantResources...)
}

// Covers reports whether the cache watches just what a cluster with these capabilities has.
func (c *Cache) Covers(capabilities *berthv1.Capabilities) bool {
	return slices.Equal(c.resources, watched(capabilities))
}

// Snapshot returns what the watches have seen of a deployment.
func (c *Cache) Snapshot(deployment *berthv1.Deployment) *Snapshot {
	var live workload.Live
	for _, r := range backendOf(deployment).observed() {
		for _, object := range c.lookup(r, byDeployment, deploymentKey(deployment.GetStatus().GetNamespace(), deployment.GetName())) {
			live = append(live, object)
			live = append(live, c.lookup(events, bySubject, string(object.GetUID()))...)
		}
	}
	snapshot := newSnapshot(withoutNamesakes(deployment, live))
	snapshot.fenced = c.Fenced(deployment.GetStatus().GetNamespace())
	return snapshot
}

// Sizes returns how many objects of each resource the cache holds.
func (c *Cache) Sizes() map[string]int {
	sizes := map[string]int{}
	for r, informer := range c.informers {
		sizes[r.GroupResource().String()] = len(informer.GetStore().ListKeys())
	}
	return sizes
}

func (c *Cache) notify(item any) {
	switch item := item.(type) {
	case cache.DeletedFinalStateUnknown:
		c.notify(item.Obj)
	case *corev1.Event:
		for r := range c.informers {
			if r == events {
				continue
			}
			for _, subject := range c.lookup(r, bySubject, string(item.InvolvedObject.UID)) {
				c.notify(subject)
			}
		}
	case workload.Object:
		c.changed(item.GetLabels()[workload.LabelProject], item.GetLabels()[workload.LabelDeployment])
	}
}

func (c *Cache) lookup(r resource, index, key string) workload.Live {
	informer, ok := c.informers[r]
	if !ok {
		return nil
	}
	items, _ := informer.GetIndexer().ByIndex(index, key) // It fails only for an unknown index.
	live := make(workload.Live, len(items))
	for i, item := range items {
		live[i] = item.(workload.Object)
	}
	return live
}

func (c *Cache) synced() bool {
	for _, informer := range c.informers {
		if !informer.HasSynced() {
			return false
		}
	}
	return true
}

func deploymentKey(namespace, name string) string { return namespace + "/" + name }

func deploymentIndex(item any) ([]string, error) {
	object := item.(workload.Object)
	return []string{deploymentKey(object.GetNamespace(), object.GetLabels()[workload.LabelDeployment])}, nil
}

func subjectIndex(item any) ([]string, error) {
	if event, ok := item.(*corev1.Event); ok {
		return []string{string(event.InvolvedObject.UID)}, nil
	}
	return []string{string(item.(workload.Object).GetUID())}, nil
}
