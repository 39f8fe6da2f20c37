package grow

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"

	"github.com/berth-ml/berth/internal/capacity/fit"
)

// Seater puts pods on the first node that they fit.
type Seater struct {
	cluster *fit.Cluster
	closed  map[*fit.Node]bool
	// first has, for each shape of plain pods, how many nodes are known to have no room for it.
	first map[fit.Shape]int
}

// NewSeater holds for as long as no room is freed.
func NewSeater(cluster *fit.Cluster, closed map[*fit.Node]bool) *Seater {
	return &Seater{cluster, closed, map[fit.Shape]int{}}
}

// Seat reports whether the pod has found a node.
func (s *Seater) Seat(pod *fit.Pod) bool {
	nodes, plain, i := s.cluster.Nodes(), s.cluster.Plain(pod), 0
	if plain {
		i = s.first[pod.Shape]
		defer func() { s.first[pod.Shape] = i }()
	}
	if i >= len(nodes) {
		return false
	}
	for q := s.cluster.Query(pod); i < len(nodes); i++ {
		if n := nodes[i]; !s.closed[n] && q.Check(n) == "" {
			s.cluster.Add(pod, q.Spot(n))
			return true
		}
	}
	return false
}

// SeatOn tries one node.
func (s *Seater) SeatOn(pod *fit.Pod, n *fit.Node) bool {
	q := s.cluster.Query(pod)
	fits := !s.closed[n] && q.Check(n) == ""
	if fits {
		s.cluster.Add(pod, q.Spot(n))
	}
	return fits
}

// leastPriority is that below which pods only fill spare room, as for the cluster autoscaler.
const leastPriority = -10

// BuysFor reports whether a pod that fits no node gets a machine.
func BuysFor(pod *fit.Pod) bool {
	return pod.Status.NominatedNodeName == "" && !fit.StaysWithNode(pod.Pod) && schedulinghelper.PodPriority(pod.Pod) >= leastPriority
}

// Lift takes those pods off their nodes that are on one.
func Lift(cluster *fit.Cluster, pods []*fit.Pod) {
	for _, pod := range pods {
		if pod.Node != nil {
			cluster.Remove(pod)
		}
	}
}

// Join adds a node that does not exist yet.
func Join(cluster *fit.Cluster, node *corev1.Node) *fit.Node {
	cluster.Set(node)
	return cluster.Node(node.Name)
}

// AddDaemons gives new nodes the pods that DaemonSets will.
func AddDaemons(cluster *fit.Cluster, nodes []*fit.Node, daemons []*fit.Pod) {
	for _, daemon := range daemons {
		rules := cluster.Rules(daemon)
		for _, n := range nodes {
			if rules.Admit(n) {
				cluster.Add(daemon.StandIn(), fit.Spot{Node: n})
			}
		}
	}
}

// Renamed returns another node like a template.
func Renamed(template *corev1.Node, name string) *corev1.Node {
	node := *template
	node.Name, node.Labels = name, maps.Clone(template.Labels)
	node.Labels[corev1.LabelHostname] = name
	return &node
}
