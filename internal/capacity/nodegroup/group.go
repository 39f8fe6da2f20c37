package nodegroup

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/price"
)

const (
	// labelOrigin marks the groups that the controller has made, and so may delete.
	labelOrigin    = "capacity.berth.dev/origin"
	originSettings = "settings"
	originCreated  = "created"
	// finalizer keeps a group until the machines that were launched for it are gone.
	finalizer = "capacity.berth.dev/machines"

	firstBackoff, longestBackoff = 5 * time.Minute, 30 * time.Minute
)

type machine = capacityv1.Machine

// group is a NodeGroup with what the cloud says of it.
type group struct {
	*capacityv1.NodeGroup
	cloud cloud.Group
	// listed has the cloud's machines by id.
	listed map[string]cloud.Machine
	// unread is why the cloud's word is missing, so that nothing may be concluded.
	unread error
	// unfit is why it cannot grow, other than for a while.
	unfit error
	// saved is its status in the cluster.
	saved []byte
}

func newGroup(object *capacityv1.NodeGroup) *group {
	g := &group{NodeGroup: object, listed: map[string]cloud.Machine{}}
	g.saved = g.encoded()
	return g
}

func (g *group) encoded() []byte {
	encoded, _ := json.Marshal(g.Status) // It has no value that could fail.
	return encoded
}

// launched is set if the controller launches its machines, and not if the cloud does.
func (g *group) launched() bool { return g.Spec.MachineType != "" }

func (g *group) market() price.Market { return cmp.Or(price.Market(g.Spec.Market), price.OnDemand) }

// machines returns those in any of the phases. The pointers hold until one is added or dropped.
func (g *group) machines(phases ...capacityv1.MachinePhase) (found []*machine) {
	for i := range g.Status.Machines {
		if m := &g.Status.Machines[i]; len(phases) == 0 || slices.Contains(phases, m.Phase) {
			found = append(found, m)
		}
	}
	return found
}

func (g *group) size() int {
	return len(g.Status.Machines) - len(g.machines(capacityv1.MachineTerminating))
}

// staying counts those that are not on their way out.
func (g *group) staying() int {
	return len(g.machines(capacityv1.MachineLaunching, capacityv1.MachineBooting, capacityv1.MachineReady))
}

func (g *group) add(m machine, now time.Time) {
	if m.Name == "" {
		m.Name = g.Name + "-" + strings.ToLower(rand.Text()[:10])
	}
	m.Since = metav1.NewTime(now)
	g.Status.Machines = append(g.Status.Machines, m)
}

func (g *group) drop(gone func(m machine) bool) {
	g.Status.Machines = slices.DeleteFunc(g.Status.Machines, gone)
}

func enter(m *machine, phase capacityv1.MachinePhase, now time.Time) {
	m.Phase, m.Since, m.UnneededSince = phase, metav1.NewTime(now), nil
}

func (g *group) backingOff(now time.Time) bool {
	return g.Status.BackoffUntil != nil && now.Before(g.Status.BackoffUntil.Time)
}

// backOff counts the failures of machines that were bought together as one, and reports whether this was the first.
func (g *group) backOff(why string, now time.Time) bool {
	if g.backingOff(now) {
		return false
	}
	g.Status.BackoffUntil = new(metav1.NewTime(now.Add(min(firstBackoff<<min(g.Status.Failures, 8), longestBackoff))))
	g.Status.Failures++
	g.Status.Message = why
	return true
}

// summarize fills in what follows from the rest of the status.
func (g *group) summarize(now time.Time) {
	s := &g.Status
	if t := g.cloud.Template; t.Type != "" {
		s.MachineType, s.Market, s.GPUs, s.GPUType = t.Type, string(t.Market), int32(t.GPUs), t.GPUType
	}
	s.Size, s.Ready, s.USDPerHour = int32(g.size()), int32(len(g.machines(capacityv1.MachineReady))), new(0.0)
	for _, m := range s.Machines {
		if m.USDPerHour == nil {
			s.USDPerHour = nil
			break
		}
		*s.USDPerHour = price.Round(*s.USDPerHour + *m.USDPerHour)
	}
	if !g.backingOff(now) {
		s.BackoffUntil, s.Message = nil, ""
	}
	if err := cmp.Or(g.unread, g.unfit); err != nil {
		s.Message = err.Error()
	}
}

// describe is as in "g5.xlarge (spot, us-east-1a) at $0.4 an hour".
func (g *group) describe(m *machine) string {
	where := string(g.cloud.Template.Market)
	if m.Zone != "" {
		where += ", " + m.Zone
	}
	return fmt.Sprintf("%s (%s) at %s", g.cloud.Template.Type, where, hourly(m.USDPerHour))
}

func hourly(usd *float64) string {
	if usd == nil {
		return "an unknown price"
	}
	return price.Dollars(*usd) + " an hour"
}
