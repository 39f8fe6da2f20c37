//go:build integration && !full

package cloud

// plannedCases are held against the node groups.
const plannedCases = 4
