package berthv1

// What a placement may prefer.
const (
	PreferSoonest  = "soonest"
	PreferCheapest = "cheapest"
)

// The verdicts on a candidate, best first.
const (
	CandidateNow         = FitNow
	CandidateAfterBoot   = FitAfterBoot
	CandidateUnknown     = "unknown"
	CandidateLater       = FitLater
	CandidateUnreachable = "unreachable"
	CandidateNever       = FitNever
	CandidateUnavailable = "unavailable"
)

// ReasonMoved is that of what a run leaves behind in an environment.
const ReasonMoved = "moved"

// EventRunMoved is on the timelines of both jobs.
const EventRunMoved = "run_moved"

// CandidateNames returns the environments that the run may go to.
func (x *Placement) CandidateNames() (names []string) {
	for _, c := range x.GetCandidates() {
		names = append(names, c.GetEnvironment())
	}
	return names
}
