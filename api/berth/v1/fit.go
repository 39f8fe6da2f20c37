package berthv1

// The verdicts of a Fit, from the best to the worst.
const (
	FitNow       = "now"
	FitAfterBoot = "after_boot"
	FitLater     = "later"
	FitNever     = "never"
)
