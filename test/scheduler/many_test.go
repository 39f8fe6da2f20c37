//go:build full

package scheduler

// plannedCases are those of the cluster that does not grow. test/cloud has more.
const plannedCases = 200
