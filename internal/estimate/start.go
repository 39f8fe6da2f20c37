package estimate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/place"
	"github.com/berth-ml/berth/internal/cluster"
)

// A misfit is why some pods have found no node.
type misfit struct {
	why string
	// final is set if no node could help.
	final bool
}

// start has the lineup's pods come as in a rollout: so many beside the old ones, and the rest once those have gone.
func (w *world) start(wanted counts, surge int32) *misfit {
	if !slices.ContainsFunc(w.pods, w.replaced) {
		surge = 0
	}
	var beside, after [][]*corev1.Pod
	var owner *corev1.Pod
	for i, set := range w.Lineup.Sets {
		pods, err := w.create(w.Lineup, i, wanted[i])
		if err != nil {
			return &misfit{err.Error(), true}
		}
		for _, pod := range pods {
			if owner != nil { // So that it gets the room that is kept for it.
				pod.OwnerReferences = []metav1.OwnerReference{{Kind: "Pod", UID: owner.UID, Controller: new(true)}}
			}
		}
		if len(pods) > 0 && set.Template.Annotations[capacityv1.AnnotationReserve] != "" {
			owner = pods[0]
		}
		first := min(int(surge), len(pods))
		beside, after, surge = append(beside, pods[:first]), append(after, pods[first:]), surge-int32(first)
	}
	if m := w.addInTurn(beside); m != nil {
		m.why = "beside the pods that it replaces, " + m.why
		return m
	}
	w.pods = slices.DeleteFunc(w.pods, w.replaced)
	return w.addInTurn(after)
}

// create returns the pods that a set lacks, to have so many.
func (w *world) create(l cluster.Lineup, index int, wanted int32) (pods []*corev1.Pod, _ error) {
	set, kept := l.Sets[index], map[string]bool{}
	for _, pod := range w.pods {
		if l.Owns(pod) && set.Has(pod) {
			kept[pod.Name] = true
		}
	}
	for ordinal := 0; len(kept)+len(pods) < int(wanted); ordinal++ {
		name := fmt.Sprintf("%s-%d", l.Name, ordinal) // As a StatefulSet's, whose claims go by it.
		if kept[name] {
			continue
		}
		pod, err := w.admit(l.Namespace, &set.Template)
		if err != nil {
			return nil, err
		}
		pod.Name, pod.UID, pod.CreationTimestamp = name, types.UID(fmt.Sprint(plannedPrefix, index, " ", name)), metav1.NewTime(w.Now)
		pods, w.created = append(pods, pod), append(w.created, w.mount(pod, set.Claims, l.Claims)...)
	}
	return pods, nil
}

func (w *world) addInTurn(batches [][]*corev1.Pod) *misfit {
	for _, pods := range batches {
		if len(pods) == 0 {
			continue
		}
		w.pods = append(w.pods, pods...)
		if m := w.settle(pods[0].Spec.SchedulerName); m != nil {
			if placed := len(pods) - w.left(); placed > 0 {
				m.why = fmt.Sprintf("there is room for %d of %d pods; after those, %s", placed, len(pods), m.why)
			}
			return m
		}
		if m := w.house(pods); m != nil {
			return m
		}
	}
	return nil
}

// settle has the new pods' scheduler and the node groups do what they would, in the order that they would.
func (w *world) settle(scheduler string) *misfit {
	berths := slices.Contains(place.DefaultConfig().Names, scheduler)
	var m *misfit
	if berths {
		m = w.scheduleAsBerth(w.terms != nil)
	} else {
		m = w.scheduleAsKubernetes()
	}
	if m == nil || m.final || w.terms == nil {
		return m
	}
	grown := w.clone()
	refusal, ok := grown.buy()
	if ok {
		*w = *grown
		return nil
	}
	if berths && w.scheduleAsBerth(false) == nil {
		return nil
	}
	if refusal != "" {
		m.why += "; " + refusal
	}
	return m
}
