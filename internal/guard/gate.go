package guard

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A Checker makes the query of each gate, in their order, over a window that ends now.
type Checker func(window time.Duration) []Answer

// An Answer is what came of one query.
type Answer struct {
	Query string
	// Values has one for each series.
	Values []float64
	Err    error
}

// ErrBadQuery means that asking again would not help.
var ErrBadQuery = errors.New("its query is not valid")

// judge holds answers to their gates' bounds, given what the check before has found.
func judge(gates []*berthv1.Gate, last []*berthv1.GateStatus, answers []Answer) []*berthv1.GateStatus {
	found := make([]*berthv1.GateStatus, len(gates))
	for i, gate := range gates {
		found[i] = judgeOne(gate, answers[i])
		// No data wipes out no failure, or a pod that is too ill to be scraped would clear itself.
		if found[i].GetResult() != berthv1.GatePassed && i < len(last) {
			found[i].Failures += last[i].GetFailures()
		}
	}
	return found
}

func judgeOne(gate *berthv1.Gate, answer Answer) *berthv1.GateStatus {
	status := &berthv1.GateStatus{Name: gate.GetName(), Query: answer.Query, Result: berthv1.GateNoData}
	// A ratio is NaN for a pod that has had no requests.
	values := slices.DeleteFunc(slices.Clone(answer.Values), math.IsNaN)
	switch {
	case errors.Is(answer.Err, ErrBadQuery):
		status.Result, status.Failures, status.Message = berthv1.GateFailed, 1, answer.Err.Error()
		return status
	case answer.Err != nil:
		status.Message = answer.Err.Error()
		return status
	case len(values) == 0:
		status.Message = "its query gives no figure"
		return status
	}

	value, bound, margin := tightest(gate, slices.Min(values), slices.Max(values))
	if !math.IsInf(value, 0) {
		status.Value = &value
	}
	switch {
	case margin < 0:
		status.Result, status.Failures, status.Message = berthv1.GateFailed, 1, fmt.Sprintf("%.4g is beyond the %s", value, bound)
	case status.Value == nil:
		status.Message = "its query divides by zero"
	default:
		status.Result, status.Message = berthv1.GatePassed, fmt.Sprintf("%.4g is within the %s", value, bound)
	}
	return status
}

// tightest returns the value with the least room to its bound. The margin is negative if it is beyond that.
func tightest(gate *berthv1.Gate, lowest, highest float64) (value float64, bound string, margin float64) {
	above, below := lowest-gate.GetMin(), gate.GetMax()-highest
	if gate.Max == nil || gate.Min != nil && above < below {
		return lowest, fmt.Sprint("min of ", gate.GetMin()), above
	}
	return highest, fmt.Sprint("max of ", gate.GetMax()), below
}

// verdict puts the check of a gate into words.
func verdict(gate *berthv1.GateStatus) string {
	words := map[string]string{berthv1.GatePassed: "passed", berthv1.GateFailed: "failed", berthv1.GateNoData: "has no data"}
	return fmt.Sprintf("gate %s %s: %s", gate.GetName(), words[gate.GetResult()], gate.GetMessage())
}
