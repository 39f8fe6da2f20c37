package place

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/fit"
)

const mostReserved = 10_000

// reservation keeps room for the pods that a pod will create.
type reservation struct {
	pods     int
	template *fit.Pod
	fault    string
	// standIns are on nodes between passes too.
	standIns []*fit.Pod
	until    time.Time
	over     bool
}

func (pl *Placer) noteReservation(p *pod) {
	if owner := controllerOf(p.Pod.Pod); owner.Kind == "Pod" {
		if pl.children[owner.UID] == nil {
			pl.children[owner.UID] = map[*pod]bool{}
		}
		pl.children[owner.UID][p] = true
	}
	text, asked := p.Annotations[capacityv1.AnnotationReserve]
	if p.state == waiting || !asked {
		pl.endReservation(p.UID) // Its annotation may have been mended.
	}
	if asked && pl.reservations[p.UID] == nil && slices.Contains(pl.config.Names, p.Spec.SchedulerName) {
		pl.reservations[p.UID] = readReservation(p.Namespace, text)
	}
}

func (pl *Placer) disown(p *pod) {
	owner := controllerOf(p.Pod.Pod).UID
	if delete(pl.children[owner], p); len(pl.children[owner]) == 0 {
		delete(pl.children, owner)
	}
}

func readReservation(namespace, text string) *reservation {
	var asked capacityv1.Reservation
	err := json.Unmarshal([]byte(text), &asked)
	if err == nil && (asked.Pods < 1 || asked.Pods > mostReserved) {
		err = fmt.Errorf("pods is %d; give 1 to %d", asked.Pods, mostReserved)
	}
	if err != nil {
		return &reservation{fault: fmt.Sprintf("the annotation %s: %v", capacityv1.AnnotationReserve, err), over: true}
	}
	template := fit.FromTemplate(namespace, &asked.Template)
	for _, container := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		for name, amount := range container.Resources.Requests {
			if amount.Sign() < 0 {
				return &reservation{fault: fmt.Sprintf("the annotation %s: %s is negative", capacityv1.AnnotationReserve, name), over: true}
			}
		}
	}
	return &reservation{pods: asked.Pods, template: template}
}

func standIns(p *fit.Pod, count int) []*fit.Pod {
	pods := make([]*fit.Pod, count)
	for i := range pods {
		pods[i] = p.StandIn()
	}
	return pods
}

func (pl *Placer) withReservation(u *unit) *unit {
	if r := pl.reservations[u.head.UID]; r != nil {
		u.members, u.need, u.obstacle = append(u.members, standIns(r.template, r.pods)...), 1+r.pods, r.fault
	}
	return u
}

// placeUnit tries a pod after those that it will create too, as it may else take the only node that one of them fits.
func (s *pass) placeUnit(u *unit) {
	short := func() bool { return slices.ContainsFunc(u.members, func(p *fit.Pod) bool { return p.Node == nil }) }
	if s.placeMany(u.members, u.need); len(u.members) == len(u.pods) || !short() {
		return
	}
	s.lift(u.members)
	s.placeMany(u.members[1:], u.need-1)
	if s.placeMany(u.members[:1], 1); short() {
		// The first order tells best why it waits.
		s.lift(u.members)
		s.placeMany(u.members, u.need)
	}
}

func (s *pass) beginReservation(u *unit) {
	r := s.reservations[u.head.UID]
	r.standIns, r.until, r.over = u.members[1:], s.now.Add(s.config.ReserveFor), false
}

func (pl *Placer) restartReservation(uid types.UID) {
	if r := pl.reservations[uid]; r != nil {
		pl.lift(r.standIns)
		r.standIns = nil
	}
}

func (pl *Placer) endReservation(uid types.UID) {
	pl.restartReservation(uid)
	delete(pl.reservations, uid)
}

// renewReservations has each keep room for the pods that have yet to appear. It
// returns those that have just done so, which must get to that room first.
func (s *pass) renewReservations() (owed map[*pod]bool) {
	owed = map[*pod]bool{}
	for _, uid := range slices.Sorted(maps.Keys(s.reservations)) {
		r, owner := s.reservations[uid], s.pods[uid]
		if r.over || owner.state == waiting {
			continue
		}
		if r.until.IsZero() { // It was bound before this placer started.
			r.until = scheduledAt(owner.Pod.Pod, s.now).Add(s.config.ReserveFor)
		}
		due, placed := r.pods, 0
		for child := range s.children[uid] {
			if child.state != waiting {
				placed++
			}
		}
		if r.over = placed >= r.pods || owner.leaving() || owner.state == succeeded || !s.now.Before(r.until); r.over {
			s.restartReservation(uid)
			continue
		}
		due -= placed
		for _, child := range slices.SortedFunc(maps.Keys(s.children[uid]), byAge) {
			if child.state == waiting && due > 0 {
				owed[child] = true
				due--
			}
		}
		s.keepFor(r, due)
	}
	return owed
}

func (s *pass) keepFor(r *reservation, pods int) {
	var kept []*fit.Pod
	for _, p := range r.standIns {
		if len(kept) < pods && p.Node.Object != nil {
			kept = append(kept, p)
		} else {
			s.cluster.Remove(p)
		}
	}
	more := standIns(r.template, pods-len(kept))
	s.placeMany(more, 0)
	r.standIns = slices.Concat(kept, slices.DeleteFunc(more, func(p *fit.Pod) bool { return p.Node == nil }))
}

func scheduledAt(p *corev1.Pod, otherwise time.Time) time.Time {
	for _, c := range p.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionTrue {
			return c.LastTransitionTime.Time
		}
	}
	return otherwise
}
