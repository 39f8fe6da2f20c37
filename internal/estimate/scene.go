package estimate

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/cluster"
)

// A scene is a question with its objects sorted out. It does not change.
type scene struct {
	Question
	admission
	market
	// own are the deployment's pods that have nodes, and others all that are not its own.
	own, others []*corev1.Pod
	daemons     []*fit.Pod
	// storage has the claims, volumes and their like, and rest the namespaces and disruption budgets.
	storage, rest []any
}

func newScene(q Question) *scene {
	s := &scene{Question: q, admission: newAdmission(q.Occupancy.Unread), market: newMarket(q.Occupancy, q.Now)}
	homeless := true
	for _, object := range q.Occupancy.Objects {
		switch o := object.(type) {
		case *corev1.Pod:
			s.addPod(o)
		case *appsv1.DaemonSet:
			s.daemons = append(s.daemons, fit.FromTemplate(o.Namespace, &o.Spec.Template))
		case *corev1.Namespace:
			s.rest, homeless = append(s.rest, o), homeless && o.Name != q.Lineup.Namespace
		case *policyv1.PodDisruptionBudget:
			s.rest = append(s.rest, o)
		case *corev1.LimitRange:
			s.limits = append(s.limits, o.Spec.Limits...)
		case *schedulingv1.PriorityClass:
			s.addPriority(o)
		case *nodev1.RuntimeClass:
			s.runtimes[o.Name] = o
		case *storagev1.StorageClass:
			s.storage = append(s.storage, s.addClass(o))
		case *corev1.PersistentVolumeClaim:
			if s.storage = append(s.storage, o); o.Namespace == q.Lineup.Namespace {
				s.claims[o.Name] = o
			}
		default:
			s.storage = append(s.storage, o)
		}
	}
	if homeless {
		namespace := new(corev1.Namespace)
		namespace.Name, namespace.Labels = q.Lineup.Namespace, map[string]string{corev1.LabelMetadataName: q.Lineup.Namespace}
		s.rest = append(s.rest, namespace)
	}
	return s
}

func (s *scene) addPod(pod *corev1.Pod) {
	switch owned := s.Lineup.Owns(pod); {
	case pod.DeletionTimestamp != nil: // Its room is as good as free.
	case owned && pod.Spec.NodeName == "": // It is tried anew, or given up.
	case owned:
		s.own = append(s.own, pod)
	case pod.Spec.NodeName == "" && pod.Status.NominatedNodeName != "":
		s.others = append(s.others, boundTo(pod, pod.Status.NominatedNodeName, nil))
	default:
		s.others = append(s.others, pod)
	}
}

// replaced reports whether a pod is of a revision that is to go.
func (s *scene) replaced(pod *corev1.Pod) bool {
	return s.Lineup.Owns(pod) && !slices.ContainsFunc(s.Lineup.Sets, func(set cluster.PodSet) bool { return set.Has(pod) })
}

// today returns the cluster as it is.
func (s *scene) today() *world {
	w := &world{scene: s, pods: slices.Concat(s.others, s.own), coming: map[string]candidate{}, awaited: map[string]bool{}}
	for i := range s.Occupancy.Nodes {
		w.nodes = append(w.nodes, &s.Occupancy.Nodes[i])
	}
	w.groups, w.standby = s.Occupancy.Groups, s.Occupancy.Cells
	return w
}

// emptied returns the cluster as it would be once the other pods have ended, and nothing is sold out.
func (s *scene) emptied() *world {
	w, c := s.today(), s.cluster()
	var needy []*fit.Pod
	for _, set := range s.Lineup.Sets {
		needy = append(needy, fit.FromTemplate(s.Lineup.Namespace, &set.Template))
	}
	w.hopeful, w.pods = true, slices.DeleteFunc(w.pods, func(pod *corev1.Pod) bool {
		needed := slices.ContainsFunc(needy, func(p *fit.Pod) bool { return c.Needs(p, pod) })
		return !s.Lineup.Owns(pod) && !fit.StaysWithNode(pod) && !needed
	})
	return w
}

// cluster returns one without nodes.
func (s *scene) cluster() *fit.Cluster {
	c := fit.NewCluster()
	for _, object := range slices.Concat(s.storage, s.rest) {
		c.Set(object)
	}
	return c
}
