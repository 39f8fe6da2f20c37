package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/explain"
)

var placementFlags = []string{"environments", "selector", "prefer"}

func addPlacementFlags(cmd *cobra.Command, placement *berthv1.Placement) {
	flags := cmd.Flags()
	flags.StringSliceVar(&placement.Environments, "environments", nil, "with -e -, only the environments with these `names`")
	flags.StringVarP(&placement.LabelSelector, "selector", "l", "", "with -e -, only the environments with these `labels`, such as region=eu")
	flags.StringVar(&placement.Prefer, "prefer", "", "with -e -, soonest or cheapest (default soonest)")
	completeFlag(cmd, "environments", completeNames(environmentNames))
	completeFlag(cmd, "selector", cobra.NoFileCompletions)
	completeFlag(cmd, "prefer", completeChoices(berthv1.PreferSoonest, berthv1.PreferCheapest))
	RefuseEmpty(cmd, placementFlags...)
}

// notePlacement tells where a placed run is, why, and what was found of each candidate.
func (s *session) notePlacement(r ref, run *berthv1.Run) {
	placement := run.GetPlacement()
	if placement == nil {
		return
	}
	how := "is placed in"
	if moves := placement.GetMoves(); len(moves) > 0 {
		how = "has moved from " + moves[len(moves)-1].GetSource() + " to"
	}
	s.notef("%s", explain.Printable(fmt.Sprintf("run %s of %s %s %s: %s", run.GetId(), r.name, how, run.GetEnvironment(), placement.GetMessage())))
	for _, c := range placement.GetCandidates() {
		line := "  " + c.GetEnvironment() + ": " + c.GetVerdict()
		if cost := c.GetCost(); cost != nil && cost.MinUsdPerHour != nil {
			line += fmt.Sprintf(", from $%.4g an hour", cost.GetMinUsdPerHour())
		}
		if c.GetMessage() != "" {
			line += "; " + c.GetMessage()
		}
		s.notef("%s", explain.Printable(line))
	}
}

// runTableIn has a column for the environment if r stands for all.
func runTableIn(r ref) *table[*berthv1.Run] {
	t := runTable()
	if r.environment == berthv1.All {
		t.header = slices.Insert(t.header, 1, "ENVIRONMENT")
		t.cells = func(run *berthv1.Run) []string { return slices.Insert(runCells(run), 1, run.GetEnvironment()) }
	}
	return t
}
