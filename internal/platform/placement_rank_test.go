package platform

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestTheBetterCandidateIsChosenAndTheReasonGiven(t *testing.T) {
	// A price of 0 is not known.
	type site struct {
		verdict     string
		price       float64
		ahead, open int
	}
	for _, test := range []struct {
		prefer string
		a, b   site
		want   string
	}{
		{want: "a can start it now, and no other candidate is better"},
		{a: site{verdict: "after_boot", price: 1}, b: site{price: 2}, want: "b can start it now, and a can start it once a machine has booted"},
		{a: site{verdict: "unreachable"}, b: site{verdict: "later"}, want: "b has no room for it yet, and a cannot be reached"},
		{a: site{verdict: "never"}, b: site{verdict: "unreachable"}, want: "b cannot be reached, and a has no node that it would fit"},
		{a: site{price: 1, ahead: 1}, b: site{price: 2}, want: "b can start it now, and a has more runs waiting"},
		{a: site{price: 2}, b: site{price: 1, open: 3}, want: "b can start it now, and a costs more"},
		{a: site{open: 1}, want: "b can start it now, and a has more runs under way"},
		{prefer: "cheapest", a: site{price: 2}, b: site{verdict: "after_boot", price: 1, ahead: 5}, want: "b can start it once a machine has booted, and a costs more"},
		{prefer: "cheapest", a: site{verdict: "later", price: 1}, b: site{price: 2}, want: "b can start it now, and a has no room for it yet"},
		{prefer: "cheapest", b: site{price: 9}, want: "b can start it now, and a has no known price"},
	} {
		var ranked []*prospect
		for i, s := range []site{test.a, test.b} {
			c := &berthv1.PlacementCandidate{Environment: "ab"[i : i+1], Verdict: cmp.Or(s.verdict, "now"), Cost: &berthv1.Cost{}}
			if s.price != 0 {
				c.Cost.MinUsdPerHour = &s.price
			}
			ranked = append(ranked, &prospect{PlacementCandidate: c, ahead: s.ahead, open: s.open})
		}
		placement := &berthv1.Placement{Prefer: test.prefer}
		rank(ranked, test.prefer)
		recordChoice(placement, ranked)
		assert.Equal(t, test.want, placement.GetMessage())
	}
}
