package cluster

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A Stay is a pod's time on its node.
type Stay struct {
	// Pod is shared, and must not be changed.
	Pod        *corev1.Pod
	Deployment string
	// Labels are those that its user has chosen.
	Labels map[string]string
	// End is zero while it is there.
	Start, End time.Time
}

// stayOf returns false for a pod that has had no node.
func stayOf(p *corev1.Pod, now time.Time, gone bool) (Stay, bool) {
	start := pod.BoundAt(p)
	if start.IsZero() {
		return Stay{}, false
	}
	// Kubernetes cuts its times to the second. A start that is cut and an end that is not would add up.
	now = now.Truncate(time.Second)
	stay := Stay{Pod: p, Deployment: p.Labels[workload.LabelDeployment], Labels: pod.OwnLabels(p), Start: start, End: pod.EndedAt(p)}
	if workload.RevisionOf(p) == 0 {
		stay.Start = now // It was adopted, and its past is not Berth's.
	}
	if gone && stay.End.IsZero() {
		stay.End = now
	}
	return stay, true
}

// FollowStays calls seen, which must not block, with the stay of each pod that
// the cache has, and then returns. Until the watches end, it calls it for each change.
func (c *Cache) FollowStays(ctx context.Context, now func() time.Time, seen func(Stay)) error {
	tell := func(item any, gone bool) {
		if last, missed := item.(cache.DeletedFinalStateUnknown); missed {
			item = last.Obj
		}
		if p, isPod := item.(*corev1.Pod); isPod {
			if stay, bound := stayOf(p, now(), gone); bound {
				seen(stay)
			}
		}
	}
	handler, err := c.informers[pods].AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(item any) { tell(item, false) },
		UpdateFunc: func(_, item any) { tell(item, false) },
		DeleteFunc: func(item any) { tell(item, true) },
	})
	if err != nil {
		return fmt.Errorf("follow the pods: %w", err)
	}
	return wait.PollUntilContextCancel(ctx, syncPoll, true, func(context.Context) (bool, error) { return handler.HasSynced(), nil })
}

// HasPod reports whether the watches know of a pod with that UID.
func (c *Cache) HasPod(uid string) bool { return len(c.lookup(pods, bySubject, uid)) > 0 }

// RunStays asks the cluster itself for the stays of a run's pods.
func (c *Controller) RunStays(ctx context.Context, deployment *berthv1.Deployment, run string, now time.Time) (stays []Stay, _ error) {
	w := c.workload(deployment, nil)
	selector := labels.Merge(w.Selector(), labels.Set{workload.LabelRun: run})
	live, err := c.listResource(ctx, pods, w.Namespace(), metav1.ListOptions{LabelSelector: selector.String()})
	for _, p := range workload.All[*corev1.Pod](live) {
		if stay, bound := stayOf(p, now, false); bound {
			stays = append(stays, stay)
		}
	}
	return stays, err
}

// Stops returns when a kubelet last began to stop a container of each pod, by
// the pod's UID. The events that tell it outlast the pod, by default for an hour.
func (c *Controller) Stops(ctx context.Context) (map[string]time.Time, error) {
	list, err := c.typed.CoreV1().Events(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.kind=Pod,reason=Killing"})
	if err != nil {
		return nil, fmt.Errorf("list the events of stopped pods: %w", err)
	}
	stops := map[string]time.Time{}
	for _, event := range list.Items {
		if uid := string(event.InvolvedObject.UID); event.LastTimestamp.After(stops[uid]) {
			stops[uid] = event.LastTimestamp.Time
		}
	}
	return stops, nil
}
