package nodegroup

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/place"
)

// objects has the newest of each that is watched.
type objects struct {
	mu    sync.Mutex
	byUID map[types.UID]metav1.Object
}

func (o *objects) set(object any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byUID == nil {
		o.byUID = map[types.UID]metav1.Object{}
	}
	o.byUID[object.(metav1.Object).GetUID()] = object.(metav1.Object)
}

func (o *objects) delete(object any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.byUID, object.(metav1.Object).GetUID())
}

// all are always in the same order, so that a pass decides as the last one did.
func (o *objects) all() []metav1.Object {
	o.mu.Lock()
	all := slices.Collect(maps.Values(o.byUID))
	o.mu.Unlock()
	slices.SortFunc(all, func(a, b metav1.Object) int {
		return cmp.Or(cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetUID(), b.GetUID()))
	})
	return all
}

// view is the cluster as one pass sees it, and tries things out on.
type view struct {
	placer  *place.Placer
	cluster *fit.Cluster
	pods    []*corev1.Pod
	daemons []*fit.Pod
	storage []any
	// nodes are by provider id in lower case or, if they have none, by name and address.
	nodes map[string]*corev1.Node
	// cells is the name of their node, if there is one.
	cells string
}

func newView(objects []metav1.Object) *view {
	v, config := &view{nodes: map[string]*corev1.Node{}}, place.DefaultConfig()
	for _, object := range objects {
		// Machines are bought for the pods of any scheduler.
		if pod, is := object.(*corev1.Pod); is && !slices.Contains(config.Names, pod.Spec.SchedulerName) {
			config.Names = append(config.Names, pod.Spec.SchedulerName)
		}
	}
	v.placer = place.New(config)
	v.cluster = v.placer.Cluster()
	for _, object := range objects {
		switch o := object.(type) {
		case *appsv1.DaemonSet:
			v.daemons = append(v.daemons, fit.FromTemplate(o.Namespace, &o.Spec.Template))
			continue
		case *corev1.Pod:
			v.pods = append(v.pods, o)
		case *corev1.Node:
			v.index(o)
		case *corev1.Namespace, *policyv1.PodDisruptionBudget, *place.GroupSize:
		default:
			v.storage = append(v.storage, o)
		}
		v.placer.Set(object)
	}
	return v
}

func (v *view) index(node *corev1.Node) {
	if node.Labels[capacityv1.LabelCells] != "" {
		v.cells = node.Name
		return
	}
	if node.Spec.ProviderID != "" {
		v.nodes[strings.ToLower(node.Spec.ProviderID)] = node
		return
	}
	v.nodes[node.Name] = node
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			v.nodes[address.Address] = node
		}
	}
}

// nodeOf returns nil for a machine that has not joined. Without a cloud controller, a node has no provider id.
func (v *view) nodeOf(m cloud.Machine) *corev1.Node {
	return cmp.Or(v.nodes[strings.ToLower(m.ID)], v.nodes[m.Name], v.nodes[m.PrivateIP])
}

// guests returns the other pods of a node.
func (v *view) guests(node string) []*fit.Pod {
	return slices.DeleteFunc(slices.Clone(v.cluster.Node(node).Pods()), func(p *fit.Pod) bool { return fit.StaysWithNode(p.Pod) })
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}
