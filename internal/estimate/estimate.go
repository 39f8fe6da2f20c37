// Package estimate says whether a deployment's pods would fit a cluster, and
// what pods cost. It calls nothing: package cluster reads what it judges by.
//
// It tries the pods out with the very code that schedules them and buys their
// machines. Nothing that it says names another pod or namespace.
package estimate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
)

// mostPods keeps a plan quick where each pod has to be weighed against all others.
const mostPods = 1000

// A Question is about one revision in one environment.
type Question struct {
	Environment *berthv1.Environment
	Occupancy   *cluster.Occupancy
	Lineup      cluster.Lineup
	// Today is what the cost is compared with. It has no sets for a new deployment.
	Today cluster.Lineup
	Now   time.Time
}

// An Answer has no Fit only if a warning says why.
type Answer struct {
	Fit      *berthv1.Fit
	Cost     *berthv1.Cost
	Warnings []string
}

// Answer changes nothing of the question.
func (q Question) Answer() (a Answer) {
	s := newScene(q)
	advice := fmt.Sprintf("an admin can see what to grant with: berth environment check %s", q.Environment.GetName())
	var awaited []candidate
	switch unread, start := q.Occupancy.Unread, countOf(q.Lineup, starting); {
	case slices.Contains(unread, "pods"):
		a.Warnings = append(a.Warnings, "whether the pods fit is not known, as Berth may not list the cluster's pods; "+advice)
	case start.total() > mostPods:
		a.Warnings = append(a.Warnings, fmt.Sprintf("whether the pods fit is not known, as they are %d and a plan tries up to %d", start.total(), mostPods))
	default:
		if a.Fit, awaited = s.fit(); len(unread) > 0 {
			a.Warnings = append(a.Warnings, fmt.Sprintf("the fit may be wrong, as Berth may not list the cluster's %s; %s", strings.Join(unread, ", "), advice))
		}
	}
	a.Cost = s.cost(awaited)
	return a
}

// counts has a number of pods for each set of a lineup.
type counts []int32

func starting(s cluster.PodSet) int32 { return s.Start }
func most(s cluster.PodSet) int32     { return max(s.Max, s.Start) }

func countOf(l cluster.Lineup, of func(cluster.PodSet) int32) (c counts) {
	for _, set := range l.Sets {
		c = append(c, of(set))
	}
	return c
}

func (c counts) total() (sum int32) {
	for _, n := range c {
		sum += n
	}
	return sum
}
