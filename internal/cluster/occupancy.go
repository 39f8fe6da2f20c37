package cluster

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
)

// Occupancy is all that decides where in a cluster a new pod would go. It has every project's pods.
type Occupancy struct {
	Machines
	// Catalogs are what berth-capacity may buy.
	Catalogs []capacityv1.Catalog
	// Autoscaler names one other than berth-capacity, if there is a sign of one.
	Autoscaler string
	// Objects are the pods that have not ended, the namespaces, disruption budgets and
	// DaemonSets, all about storage, and what admission fills a new pod in from.
	Objects []runtime.Object
	// Unread names the resources that Berth may not list, in order.
	Unread []string
}

// Occupancy reads it for pods of one namespace. A permission that is missing is no error, but for that on nodes.
func (c *Controller) Occupancy(ctx context.Context, namespace string) (*Occupancy, error) {
	var o Occupancy
	var mu sync.Mutex
	reads, ctx := errgroup.WithContext(ctx)
	read := func(resource string, do func() error) {
		reads.Go(func() error {
			err := do()
			if !apierrors.IsForbidden(err) {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			o.Unread = append(o.Unread, resource)
			return nil
		})
	}
	reads.Go(func() (err error) { o.Machines, err = c.Machines(ctx); return err })
	reads.Go(func() error { o.Autoscaler = c.foreignAutoscaler(ctx); return nil })
	read(capacityv1.Catalogs.Resource, func() (err error) {
		o.Catalogs, err = listCustom[capacityv1.Catalog](ctx, c, capacityv1.Catalogs)
		return err
	})
	listings := c.occupancyListings(namespace)
	lists := make([][]runtime.Object, len(listings))
	for i, l := range listings {
		read(l.resource, func() (err error) { lists[i], err = l.read(ctx); return err })
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	if o.Denied != nil {
		o.Unread = append(o.Unread, capacityv1.NodeGroups.Resource, capacityv1.Cells.Resource)
	}
	slices.Sort(o.Unread)
	o.Objects = slices.Concat(lists...)
	return &o, nil
}

type listing struct {
	resource, fields string
	page             pager.ListPageFunc
}

func listingOf[List runtime.Object](resource string, list func(context.Context, metav1.ListOptions) (List, error)) listing {
	return listing{resource: resource, page: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return list(ctx, options)
	}}
}

func (c *Controller) occupancyListings(namespace string) []listing {
	core, storage := c.typed.CoreV1(), c.typed.StorageV1()
	open := listingOf("pods", core.Pods("").List)
	open.fields = "status.phase!=Succeeded,status.phase!=Failed"
	return []listing{
		open,
		listingOf("namespaces", core.Namespaces().List),
		listingOf("poddisruptionbudgets", c.typed.PolicyV1().PodDisruptionBudgets("").List),
		listingOf("daemonsets", c.typed.AppsV1().DaemonSets("").List),
		listingOf("persistentvolumeclaims", core.PersistentVolumeClaims("").List),
		listingOf("persistentvolumes", core.PersistentVolumes().List),
		listingOf("storageclasses", storage.StorageClasses().List),
		listingOf("csidrivers", storage.CSIDrivers().List),
		listingOf("csinodes", storage.CSINodes().List),
		listingOf("csistoragecapacities", storage.CSIStorageCapacities("").List),
		listingOf("limitranges", core.LimitRanges(namespace).List),
		listingOf("priorityclasses", c.typed.SchedulingV1().PriorityClasses().List),
		listingOf("runtimeclasses", c.typed.NodeV1().RuntimeClasses().List),
	}
}

// read goes page by page, so that a large cluster's pods are never all in memory whole.
func (l listing) read(ctx context.Context) (objects []runtime.Object, _ error) {
	pages := &pager.ListPager{PageFn: l.page, PageSize: 2000, PageBufferSize: 1}
	err := pages.EachListItemWithAlloc(ctx, metav1.ListOptions{FieldSelector: l.fields}, func(object runtime.Object) error {
		object.(metav1.Object).SetManagedFields(nil)
		if pod, is := object.(*corev1.Pod); is {
			for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
				for i, c := range containers {
					containers[i] = corev1.Container{Name: c.Name, Resources: c.Resources, Ports: c.Ports, RestartPolicy: c.RestartPolicy}
				}
			}
		}
		objects = append(objects, object)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the %s: %w", l.resource, err)
	}
	return objects, nil
}

// foreignAutoscaler goes by what each leaves in a cluster. Any error is the lack of such a sign.
func (c *Controller) foreignAutoscaler(ctx context.Context) string {
	if _, err := c.typed.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, "cluster-autoscaler-status", metav1.GetOptions{}); err == nil {
		return "the cluster autoscaler"
	}
	if c.getJSON(ctx, "/apis/karpenter.sh", new(metav1.APIGroup)) == nil {
		return "Karpenter"
	}
	return ""
}
