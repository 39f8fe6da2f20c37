package estimate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/cluster"
)

// verdicts go from the best to the worst.
var verdicts = []string{berthv1.FitNow, berthv1.FitAfterBoot, berthv1.FitLater, berthv1.FitNever}

// fit also returns the machines that the pods would wait for.
func (s *scene) fit() (*berthv1.Fit, []candidate) {
	start, peak := countOf(s.Lineup, starting), countOf(s.Lineup, most)
	f, awaited := s.judge(start, s.Lineup.Surge)
	maxVerdict := f.GetVerdict()
	switch rank := slices.Index(verdicts, f.GetVerdict()); {
	case s.Lineup.Divisible && start.total() > 1 && rank >= slices.Index(verdicts, berthv1.FitLater):
		f, awaited = s.judge(counts{1}, 0)
	case f.GetVerdict() == berthv1.FitNever || peak.total() == start.total():
	case peak.total() > mostPods:
		maxVerdict = ""
	default:
		atPeak, _ := s.judge(peak, 0)
		maxVerdict = verdicts[max(rank, slices.Index(verdicts, atPeak.GetVerdict()))]
	}
	f.MaxPods, f.MaxVerdict = peak.total(), maxVerdict
	return f, awaited
}

func (s *scene) judge(wanted counts, surge int32) (*berthv1.Fit, []candidate) {
	f, w := &berthv1.Fit{Pods: wanted.total()}, s.today()
	if s.lacksCells() && f.GetPods() > 0 {
		f.Verdict, f.Message = berthv1.FitNever, "the cluster has no cells; they need berth-capacity with a section cells"
		return f, nil
	}
	m := w.start(wanted, surge)
	if m == nil {
		awaited := w.cells
		for _, name := range slices.Sorted(maps.Keys(w.awaited)) {
			awaited = append(awaited, w.coming[name])
		}
		f.Machines, f.PreemptedPods = machinesOf(awaited), w.preempted
		f.Verdict, f.Message = w.success(f)
		return f, awaited
	}
	if f.Verdict, f.Message = s.prospect(wanted, surge, m); f.GetVerdict() == berthv1.FitLater {
		if f.PodsAhead = w.ahead(); f.GetPodsAhead() > 0 {
			f.Message += fmt.Sprintf("; it would wait behind %s", plural(f.GetPodsAhead(), "other pod"))
		}
	}
	return f, nil
}

func (s *scene) lacksCells() bool {
	return slices.ContainsFunc(s.Lineup.Sets, func(set cluster.PodSet) bool { return wantsCell(&set.Template.Spec) }) &&
		!slices.ContainsFunc(s.Occupancy.Nodes, func(n corev1.Node) bool { return n.Labels[capacityv1.LabelCells] != "" })
}

func (w *world) success(f *berthv1.Fit) (verdict, message string) {
	switch {
	case len(f.GetMachines()) > 0:
		verdict, message = berthv1.FitAfterBoot, "it would wait for "+describe(f.GetMachines())
	case f.GetPods() == 0:
		return berthv1.FitNow, "it has no pods"
	case !slices.ContainsFunc(w.pods, planned):
		return berthv1.FitNow, "it needs no new pod"
	default:
		verdict, message = berthv1.FitNow, "there is room for "+plural(f.GetPods(), "pod")
	}
	if f.GetPreemptedPods() > 0 {
		message += fmt.Sprintf(", in place of %s of a lower priority", plural(f.GetPreemptedPods(), "pod"))
	}
	return verdict, message
}

// prospect tells pods that have to wait from those that would wait in vain.
func (s *scene) prospect(wanted counts, surge int32, today *misfit) (verdict, message string) {
	if today.final {
		return berthv1.FitNever, today.why
	}
	doubt := ""
	if s.doubt != "" {
		doubt = "; whether a node would be added is not known, as " + s.doubt
	}
	ever := s.emptied().start(wanted, surge)
	if ever == nil {
		return berthv1.FitLater, today.why + doubt
	}
	if w := s.emptied(); w.shrink() && w.start(wanted, surge) == nil {
		return berthv1.FitLater, today.why + doubt
	}
	if w := s.emptied(); w.mend() && w.start(wanted, surge) == nil {
		return berthv1.FitLater, today.why + "; it needs a node that is cordoned or not healthy" + doubt
	}
	if ever.final {
		return berthv1.FitNever, ever.why
	}
	message = "even if all other pods ended, " + ever.why
	if surge > 0 && slices.ContainsFunc(s.own, s.replaced) && s.emptied().start(wanted, 0) == nil {
		message += "; with rollout.strategy: recreate, the old pods would go first"
	}
	if doubt != "" {
		return berthv1.FitLater, message + doubt
	}
	return berthv1.FitNever, message
}

// machinesOf counts the equal ones together.
func machinesOf(awaited []candidate) (machines []*berthv1.FitMachine) {
	for _, c := range awaited {
		i := slices.IndexFunc(machines, func(m *berthv1.FitMachine) bool {
			return m.GetMachineType() == c.machineType && m.GetMarket() == markets[c.market] && m.GetZone() == c.zone && m.GetGroup() == c.group &&
				m.GetBooting() == c.booting && ptr.Equal(m.UsdPerHour, c.usd)
		})
		if i < 0 {
			i, machines = len(machines), append(machines, &berthv1.FitMachine{
				MachineType: c.machineType, Market: markets[c.market], Zone: c.zone, Group: c.group, UsdPerHour: c.usd, Booting: c.booting,
			})
		}
		machines[i].Count++
	}
	return machines
}

// describe writes "2 g5.xlarge (spot, us-east-1a, $0.41 an hour each) to boot".
func describe(machines []*berthv1.FitMachine) string {
	var texts []string
	for _, m := range machines {
		if m.GetMachineType() == "" {
			texts = append(texts, plural(m.GetCount(), "cell")+" of a type that is not known")
			continue
		}
		facts := []string{strings.ReplaceAll(m.GetMarket(), "_", "-"), m.GetZone(), "at an unknown price"}
		if m.UsdPerHour != nil {
			if facts[2] = price.Dollars(m.GetUsdPerHour()) + " an hour"; m.GetCount() > 1 {
				facts[2] += " each"
			}
		}
		if m.GetBooting() {
			facts = append(facts, "bought already")
		}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		texts = append(texts, fmt.Sprintf("%d %s (%s)", m.GetCount(), m.GetMachineType(), strings.Join(facts, ", ")))
	}
	return strings.Join(texts, " and ") + " to boot"
}

func plural(n int32, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// markets has the API's name for each of the catalogue's.
var markets = map[string]string{string(price.OnDemand): berthv1.MarketOnDemand, string(price.Spot): berthv1.MarketSpot}
