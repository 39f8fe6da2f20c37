package fittest

import (
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// refusal is why a scheduler has found no node for a pod, if it has said so and makes no room.
func refusal(pod *corev1.Pod) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable && pod.Status.NominatedNodeName == "" {
			return c.Message
		}
	}
	return ""
}

// A tally is of the pods of the newest revision.
type tally struct {
	bound, waiting int
	// refused is one of them that has no node.
	refused *corev1.Pod
	// unsettled is set while a pod has no verdict, or is on its way out.
	unsettled bool
}

func (c *Case) tally(t require.TestingT) (n tally) {
	pods, err := c.CoreV1().Pods(c.namespace).List(c.t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	c.operate(t, pods.Items)
	for _, pod := range pods.Items {
		switch {
		case pod.DeletionTimestamp != nil:
			n.unsettled = true
		case pod.Labels["berth.dev/revision"] != strconv.Itoa(int(c.revision)):
		case pod.Spec.NodeName != "":
			n.bound++
		case refusal(&pod) != "":
			n.refused, n.waiting = &pod, n.waiting+1
		default:
			n.unsettled = true
		}
	}
	return n
}

// Bound waits until the pods have nodes.
func (c *Case) Bound() {
	c.t.Helper()
	require.EventuallyWithT(c.t, func(t *assert.CollectT) { assert.GreaterOrEqual(t, c.tally(t).bound, c.Pods, "pods that have nodes") }, patience, tick)
}

// BoundWith is Bound, but calls a function whenever the scheduler has refused all that it has not bound.
func (c *Case) BoundWith(help func()) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); ; help() {
		var n tally
		require.EventuallyWithT(c.t, func(t *assert.CollectT) {
			// Only a driver that runs creates its executors.
			n = c.tally(t)
			complete := n.bound+n.waiting >= c.Pods || c.Kind == "spark" && n.bound == 0
			assert.True(t, n.bound >= c.Pods || n.refused != nil && !n.unsettled && complete, "no verdict yet")
		}, patience, tick)
		if n.bound >= c.Pods {
			return
		}
		require.True(c.t, time.Now().Before(deadline), "%d of %d pods have nodes", n.bound, c.Pods)
	}
}

// AwaitOthers waits until the other team's pods have nodes.
func (c *Case) AwaitOthers() {
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		waiting, err := c.CoreV1().Pods(metav1.NamespaceDefault).List(c.t.Context(), metav1.ListOptions{LabelSelector: "case=" + c.Name, FieldSelector: "spec.nodeName="})
		require.NoError(t, err)
		assert.Empty(t, waiting.Items)
	}, patience, tick)
}

// Waits fails unless the scheduler finds no node for some of the pods, as the cluster is now.
func (c *Case) Waits() {
	c.t.Helper()
	var n tally
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		if n = c.tally(t); n.bound >= c.Pods {
			return
		}
		require.True(t, n.refused != nil && !n.unsettled, "no verdict yet")
		// A pod's condition may be from before the last change. That of its twin is not.
		twin := &corev1.Pod{Spec: n.refused.Spec, ObjectMeta: metav1.ObjectMeta{
			GenerateName: "twin-", Labels: n.refused.Labels, Annotations: n.refused.Annotations,
			// Or a controller would adopt it.
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: c.namespace, UID: "none", Controller: new(true)}},
		}}
		twin, err := c.CoreV1().Pods(c.namespace).Create(c.t.Context(), withoutMergedKeys(twin), create)
		require.NoError(t, err)
		fits, before := c.verdictOn(t, twin), n
		require.NoError(t, c.CoreV1().Pods(c.namespace).Delete(c.t.Context(), twin.Name, atOnce))
		n = c.tally(t)
		assert.True(t, !fits && n.bound == before.bound && n.refused != nil && !n.unsettled, "a pod like them gets a node")
	}, patience, tick)
	require.Less(c.t, n.bound, c.Pods, "the pods have nodes")
}

// withoutMergedKeys lets a copy be created. The API server has put these keys into the selectors, and refuses them in both.
func withoutMergedKeys(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	for i := range pod.Spec.TopologySpreadConstraints {
		pod.Spec.TopologySpreadConstraints[i].MatchLabelKeys = nil
	}
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		for i := range a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[i].MatchLabelKeys = nil
		}
	}
	return pod
}

// verdictOn waits until a pod is bound or refused.
func (c *Case) verdictOn(t require.TestingT, pod *corev1.Pod) (bound bool) {
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		live, err := c.CoreV1().Pods(pod.Namespace).Get(c.t.Context(), pod.Name, metav1.GetOptions{})
		require.NoError(t, err)
		bound = live.Spec.NodeName != ""
		assert.True(t, bound || refusal(live) != "", "%s has no verdict", pod.Name)
	}, patience, tick/4)
	return bound
}
