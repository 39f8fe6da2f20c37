package platform

import (
	"cmp"
	"math"
	"slices"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A prospect is a candidate, with what else it is ranked by.
type prospect struct {
	*berthv1.PlacementCandidate
	// open are the job's runs there that are not over, and ahead those of them that have yet to start.
	open, ahead int
	// refusal is why it is unavailable.
	refusal error
}

// A verdict's outlook follows the name of its environment.
type outlook struct{ verdict, text string }

// outlooks are best first.
var outlooks = []outlook{
	{berthv1.CandidateNow, "can start it now"},
	{berthv1.CandidateAfterBoot, "can start it once a machine has booted"},
	{berthv1.CandidateUnknown, "may be able to start it"},
	{berthv1.CandidateLater, "has no room for it yet"},
	{berthv1.CandidateUnreachable, "cannot be reached"},
	{berthv1.CandidateNever, "has no node that it would fit"},
	{berthv1.CandidateUnavailable, "does not take it"},
}

func grade(verdict string) int {
	return slices.IndexFunc(outlooks, func(o outlook) bool { return o.verdict == verdict })
}

// atLeast reports whether its verdict is that one or a better.
func (c *prospect) atLeast(verdict string) bool { return grade(c.GetVerdict()) <= grade(verdict) }

// outlook tells no more than a viewer of any other environment may know.
func (c *prospect) outlook() string {
	return c.GetEnvironment() + " " + outlooks[grade(c.GetVerdict())].text
}

// price puts one that is not known behind all others.
func (c *prospect) price() float64 {
	if cost := c.GetCost(); cost != nil && cost.MinUsdPerHour != nil {
		return cost.GetMinUsdPerHour()
	}
	return math.Inf(1)
}

// A criterion puts the candidate with the lower score first.
type criterion struct {
	score func(*prospect) float64
	// edge says that it has decided.
	edge func(loser *prospect) string
}

var (
	byVerdict = criterion{func(c *prospect) float64 { return float64(grade(c.GetVerdict())) }, (*prospect).outlook}
	// A cheap machine is worth its boot, but not a wait of unknown length.
	byRoom = criterion{func(c *prospect) float64 {
		return float64(max(grade(c.GetVerdict()), grade(berthv1.CandidateAfterBoot)))
	}, (*prospect).outlook}
	byPrice = criterion{(*prospect).price, func(c *prospect) string {
		if math.IsInf(c.price(), 1) {
			return c.GetEnvironment() + " has no known price"
		}
		return c.GetEnvironment() + " costs more"
	}}
	// A cluster's verdict cannot count the runs whose pods it does not have yet, so these spread a burst.
	byAhead = criterion{func(c *prospect) float64 { return float64(c.ahead) }, func(c *prospect) string { return c.GetEnvironment() + " has more runs waiting" }}
	byOpen  = criterion{func(c *prospect) float64 { return float64(c.open) }, func(c *prospect) string { return c.GetEnvironment() + " has more runs under way" }}
)

func criteria(prefer string) []criterion {
	if prefer == berthv1.PreferCheapest {
		return []criterion{byRoom, byPrice, byVerdict, byAhead, byOpen}
	}
	return []criterion{byVerdict, byAhead, byPrice, byOpen}
}

// deciding returns the first criterion on which two candidates differ, and their order by it, or 0.
func deciding(a, b *prospect, prefer string) (criterion, int) {
	for _, c := range criteria(prefer) {
		if order := cmp.Compare(c.score(a), c.score(b)); order != 0 {
			return c, order
		}
	}
	return criterion{}, 0
}

// rank sorts candidates best first, and leaves equal ones in their order.
func rank(candidates []*prospect, prefer string) {
	slices.SortStableFunc(candidates, func(a, b *prospect) int {
		_, order := deciding(a, b, prefer)
		return order
	})
}

// advantage says what puts the first candidate before the second, or "" if nothing does.
func advantage(ranked []*prospect, prefer string) string {
	if len(ranked) == 1 {
		return "is the only candidate"
	}
	if c, order := deciding(ranked[0], ranked[1], prefer); order < 0 {
		return c.edge(ranked[1])
	}
	return ""
}
