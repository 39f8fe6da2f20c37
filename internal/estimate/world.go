package estimate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/place"
)

// A world is a cluster to try pods out on. Its objects are shared, so they are replaced and never changed.
type world struct {
	*scene
	nodes []*corev1.Node
	pods  []*corev1.Pod
	// created are the claims of the new pods.
	created []any
	groups  []capacityv1.NodeGroup
	// standby has the cells that no new pod has taken.
	standby []capacityv1.Cell
	// hopeful is set if what is sold out or backs off may be bought.
	hopeful bool

	// coming has the nodes that have yet to boot, and awaited those that the new pods need.
	coming  map[string]candidate
	awaited map[string]bool
	// holds has what the booting nodes were bought for. It is nil until they are among the nodes.
	holds map[string]map[string]int32
	// cells are the machines that the new pods would wait for, one each.
	cells     []candidate
	preempted int32
}

// plannedPrefix starts the UID of a pod that does not exist. No real one has a space.
const plannedPrefix = "planned "

func planned(pod *corev1.Pod) bool { return strings.HasPrefix(string(pod.UID), plannedPrefix) }

func waits(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" }

// left counts the new pods that have no node.
func (w *world) left() (n int) {
	for _, pod := range w.pods {
		if planned(pod) && waits(pod) {
			n++
		}
	}
	return n
}

func (w *world) clone() *world {
	other := *w
	other.nodes, other.pods, other.groups = slices.Clone(w.nodes), slices.Clone(w.pods), slices.Clone(w.groups)
	other.coming, other.awaited = maps.Clone(w.coming), maps.Clone(w.awaited)
	return &other
}

// placer returns one that knows the world.
func (w *world) placer(config place.Config) *place.Placer {
	placer := place.New(config)
	for _, object := range slices.Concat(w.storage, w.created, w.rest) {
		placer.Set(object)
	}
	var coming []*fit.Node
	for _, node := range w.nodes {
		if placer.Set(node); w.coming[node.Name].node != nil {
			coming = append(coming, placer.Cluster().Node(node.Name))
		}
	}
	grow.AddDaemons(placer.Cluster(), coming, w.daemons)
	for _, pod := range w.pods {
		placer.Set(pod)
	}
	return placer
}

// forAll is the configuration of a placer that takes the pods of any scheduler.
func (w *world) forAll() place.Config {
	config := place.DefaultConfig()
	for _, pod := range w.pods {
		if !slices.Contains(config.Names, pod.Spec.SchedulerName) {
			config.Names = append(config.Names, pod.Spec.SchedulerName)
		}
	}
	return config
}

// bind gives pods their nodes.
func (w *world) bind(bindings []place.Binding) {
	byPod := map[types.UID]place.Binding{}
	for _, b := range bindings {
		byPod[b.Pod.UID] = b
	}
	for i, pod := range w.pods {
		if b, bound := byPod[pod.UID]; bound {
			if w.pods[i] = boundTo(pod, b.Node, b.Devices); planned(pod) && w.coming[b.Node].node != nil {
				w.awaited[b.Node] = true
			}
		}
	}
}

func boundTo(pod *corev1.Pod, node string, devices []int) *corev1.Pod {
	bound := *pod
	if bound.Spec.NodeName = node; devices != nil {
		bound.Annotations = labels.Merge(pod.Annotations, labels.Set{capacityv1.AnnotationGPUDevices: fit.FormatDevices(devices)})
	}
	return &bound
}

func (w *world) evict(victims []*corev1.Pod) {
	gone := map[types.UID]bool{}
	for _, victim := range victims {
		gone[victim.UID] = true
	}
	w.pods = slices.DeleteFunc(w.pods, func(pod *corev1.Pod) bool { return gone[pod.UID] })
}

// mend makes all nodes healthy and uncordoned, and reports whether any was not.
func (w *world) mend() (changed bool) {
	for i, node := range w.nodes {
		mended, ails := fit.Mended(node)
		w.nodes[i], changed = mended, changed || ails
	}
	return changed
}

// shrink gives back the machines that the groups need not keep, which frees their part of the limits.
func (w *world) shrink() (changed bool) {
	gone, used := map[string]bool{}, map[string]bool{}
	for _, pod := range w.pods {
		used[pod.Spec.NodeName] = used[pod.Spec.NodeName] || !fit.StaysWithNode(pod)
	}
	w.groups = slices.Clone(w.groups)
	for i, g := range w.groups {
		spare := len(g.Status.Machines) - int(g.Spec.Min)
		w.groups[i].Status.Machines = slices.DeleteFunc(slices.Clone(g.Status.Machines), func(m capacityv1.Machine) bool {
			goes := spare > 0 && (m.Node == "" || !used[m.Node])
			if goes {
				gone[m.Node], spare = true, spare-1
			}
			return goes
		})
	}
	w.nodes = slices.DeleteFunc(w.nodes, func(node *corev1.Node) bool { return gone[node.Name] })
	return len(gone) > 0
}
