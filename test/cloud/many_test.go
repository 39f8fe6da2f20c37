//go:build full

package cloud

// plannedCases are held against the node groups.
const plannedCases = 60
