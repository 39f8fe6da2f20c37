//go:build integration && !full

package scheduler

// plannedCases has each kind with each scheduler once.
const plannedCases = 12
