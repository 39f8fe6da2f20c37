package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

var verdicts = map[string]string{
	berthv1.FitNow: "fits now", berthv1.FitAfterBoot: "fits after a boot", berthv1.FitLater: "fits later", berthv1.FitNever: "never fits",
}

// Estimate puts a plan's fit and cost into sentences, one for each that it has.
func Estimate(plan *berthv1.Plan) (lines []string) {
	if f := plan.GetFit(); f != nil {
		lines = append(lines, fmt.Sprintf("It %s: %s.", verdicts[f.GetVerdict()], f.GetMessage()))
		if worst := f.GetMaxVerdict(); worst != "" && worst != f.GetVerdict() {
			lines = append(lines, fmt.Sprintf("With all %d pods, it %s.", f.GetMaxPods(), verdicts[worst]))
		}
	}
	if cost := plan.GetCost(); cost != nil {
		lines = append(lines, costLine(cost, plan.GetAction() == berthv1.ActionUpdate))
		if isPartOfItsMachines(cost, plan.GetFit()) {
			lines = append(lines, "That is its share; the rest of what is bought is room for other pods.")
		}
	}
	return lines
}

func isPartOfItsMachines(c *berthv1.Cost, f *berthv1.Fit) bool {
	var bought float64
	for _, m := range f.GetMachines() {
		bought += m.GetUsdPerHour() * float64(m.GetCount())
	}
	return c.MaxUsdPerHour != nil && c.GetMaxUsdPerHour() < 0.99*bought
}

func costLine(c *berthv1.Cost, compared bool) string {
	if c.MinUsdPerHour == nil || c.MaxUsdPerHour == nil {
		return fmt.Sprintf("Its cost is not known: %s.", c.GetMessage())
	}
	line := "It costs " + span(dollars(c.GetMinUsdPerHour()), dollars(c.GetMaxUsdPerHour())) + " an hour"
	switch least, most := c.MinChangeUsdPerHour, c.MaxChangeUsdPerHour; {
	case !compared:
	case least == nil || most == nil:
		line += "; today's cost is not known"
	case *least == 0 && *most == 0:
		line += ", as today"
	case signed(*least) == signed(*most):
		line += fmt.Sprintf(" (%s on today)", signed(*most))
	default:
		line += fmt.Sprintf(" (%s and %s on today)", signed(*least), signed(*most))
	}
	return line + "."
}

func span(from, to string) string {
	if from == to {
		return to
	}
	return from + " to " + to
}

// dollars has cents, and two more digits where they are not 0. It never rounds a cost to nothing.
func dollars(usd float64) string {
	if usd > 0 && usd < 0.0001 {
		return "$" + strconv.FormatFloat(usd, 'f', -1, 64)
	}
	return "$" + strings.TrimSuffix(strings.TrimSuffix(strconv.FormatFloat(usd, 'f', 4, 64), "0"), "0")
}

func signed(usd float64) string {
	if usd < 0 {
		return "-" + dollars(math.Abs(usd))
	}
	return "+" + dollars(math.Abs(usd))
}
