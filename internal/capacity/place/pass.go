package place

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-ml/berth/internal/capacity/fit"
)

// Decisions are what a pass wants done. The placer goes on as if they were.
type Decisions struct {
	// Bindings has a list for each pod or gang.
	Bindings  [][]Binding
	Evictions []Eviction
	// Waits has all pods that are still without a node, in the order of the queue.
	Waits []Wait
}

// Binding gives a pod its node.
type Binding struct {
	Pod     *corev1.Pod
	Node    string
	Devices []int
	Claims  []fit.Claim
}

// Eviction is of pods that are to go together, or not at all.
type Eviction struct {
	Pods []*corev1.Pod
	// Preempts is set if they make way for a higher priority, and not if they are part of a gang that cannot be completed.
	Preempts bool
	Why      string
}

// Wait is why a pod has no node.
type Wait struct {
	Pod *corev1.Pod
	fit.Explanation
	// Position counts pods and gangs from 1. It is 0 for one that waits for something other than room.
	Position int
	// Node is where other pods are making way for it.
	Node string
}

// pass is one walk along the queue.
type pass struct {
	*Placer
	Decisions
	now    time.Time
	queue  *queue
	lowest int32
	// full has the shapes of plain pods that no longer fit. Room only shrinks during a pass.
	full map[fit.Shape]fit.Explanation
	// room has, for each of the others, the index of a node that it last fitted.
	room map[fit.Shape]int
	// hopeless has what no room could be made for.
	hopeless map[attempt]bool
	// kept are the stand-ins that keep room for units ahead, from those behind.
	kept     []*fit.Pod
	position int
}

func (pl *Placer) newPass(now time.Time) *pass {
	s := &pass{Placer: pl, now: now, lowest: math.MaxInt32, full: map[fit.Shape]fit.Explanation{}, room: map[fit.Shape]int{}, hopeless: map[attempt]bool{}}
	for priority := range pl.priorities {
		s.lowest = min(s.lowest, priority)
	}
	maps.DeleteFunc(pl.claims, func(_ string, c claim) bool { return !now.Before(c.until) })
	pl.costs.refresh()
	return s
}

// Pass places what it can of the pods that wait.
func (pl *Placer) Pass(now time.Time) Decisions {
	s := pl.newPass(now)
	s.releaseGangs()
	s.queue = pl.newQueue(s.units())

	// Batches grow while all of their pods fit, and shrink where pods contend.
	largest := min(max(len(pl.waiting)/batches, smallestBatch), largestBatch)
	for size := largest; s.queue.peek() != nil; {
		switch batch := s.takeBatch(size); {
		case len(batch) == 0 && s.queue.peek() != nil:
			s.decide(s.queue.take())
		case s.placeBatch(batch):
			size = min(max(size, 2*len(batch)), largest)
		default:
			size = max(size/4, smallestBatch)
		}
	}
	for _, standIn := range s.kept {
		pl.cluster.Remove(standIn)
	}
	return s.Decisions
}

func (s *pass) units() []*unit {
	owed := s.renewReservations()
	units, gangs := make([]*unit, 0, len(s.waiting)), map[*gang][]*pod{}
	for _, p := range s.waiting {
		switch {
		case len(p.Spec.SchedulingGates) > 0: // The API server has given it a condition that says so.
		case p.gang != nil:
			gangs[p.gang] = append(gangs[p.gang], p)
		default:
			u := newUnit(p)
			u.owed = owed[p]
			units = append(units, s.withReservation(u))
		}
	}
	for g, pods := range gangs {
		units = append(units, s.gangUnits(g, pods)...)
	}
	if i := slices.IndexFunc(units, func(u *unit) bool { return u.id == s.holder }); i >= 0 {
		units[i].holds = true
	} else {
		s.holder = ""
	}
	return units
}

// decide settles one unit.
func (s *pass) decide(u *unit) {
	if u.obstacle != "" {
		s.stall(u, u.obstacle)
		return
	}
	s.placeUnit(u)
	placed, left := 0, (*fit.Pod)(nil)
	for _, p := range slices.Backward(u.members) {
		if p.Node != nil {
			placed++
		} else if left == nil || s.cluster.Plain(left) || !s.cluster.Plain(p) {
			left = p // The first that was tried.
		}
	}
	if left == nil {
		s.commit(u)
		return
	}
	q := s.cluster.Query(left)
	why := q.Explain()
	if placed >= u.need {
		s.commit(u)
		s.wait(u, why)
		return
	}
	s.lift(u.members)
	if q.Obstacle != "" {
		s.stall(u, q.Obstacle)
		return
	}
	if len(u.members) == 1 && s.cluster.Plain(left) {
		s.full[left.Shape] = why
	}
	if u.need > 1 {
		why = prefixed(fmt.Sprintf("%d pods have to start together, and there is room for %d; after those, ", u.need, placed), why)
	}
	s.waitOrGetRoom(u, why)
}

func prefixed(text string, why fit.Explanation) fit.Explanation {
	return fit.Explanation{Text: text + why.Text, Gist: text + why.Gist}
}

func suffixed(why fit.Explanation, text string) fit.Explanation {
	return fit.Explanation{Text: why.Text + text, Gist: why.Gist + text}
}

// lift takes pods off their nodes again.
func (pl *Placer) lift(pods []*fit.Pod) {
	for _, p := range pods {
		if p.Node != nil {
			pl.cluster.Remove(p)
		}
	}
}

func (s *pass) commit(u *unit) {
	bindings := make([]Binding, 0, len(u.pods))
	for _, p := range u.pods {
		if p.Node != nil {
			p.state = assumed
			delete(s.waiting, p.UID)
			s.count(p, 1)
			bindings = append(bindings, Binding{p.Pod.Pod, p.Node.Name, p.Devices, p.Claims})
		}
	}
	s.Bindings = append(s.Bindings, bindings)
	if len(u.members) > len(u.pods) {
		s.beginReservation(u)
	}
	delete(s.claims, u.id)
	s.endHold(u)
}

// wait reports a unit's pods that have no node as waiting for room, and returns those reports.
func (s *pass) wait(u *unit, why fit.Explanation) []Wait {
	if len(s.kept) > 0 {
		why = suffixed(why, "; some room is kept for pods ahead of it")
	}
	s.position++
	return s.report(u, why, s.position)
}

// stall reports a unit that more room would not help.
func (s *pass) stall(u *unit, obstacle string) {
	s.endHold(u)
	s.report(u, fit.Explanation{Text: obstacle, Gist: obstacle}, 0)
}

func (s *pass) report(u *unit, why fit.Explanation, position int) []Wait {
	before := len(s.Waits)
	for _, p := range u.pods {
		if p.Node == nil {
			s.Waits = append(s.Waits, Wait{Pod: p.Pod.Pod, Explanation: why, Position: position})
		}
	}
	if len(s.Waits)-before == len(u.pods) {
		s.queue.refund(u)
	}
	return s.Waits[before:]
}
