package service

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"
)

func target(revision string, percent int64, tag string) servingv1.TrafficTarget {
	return servingv1.TrafficTarget{RevisionName: revision, Percent: &percent, Tag: tag, LatestRevision: new(false)}
}

// routes reports whether the traffic names a revision, if only at 0%.
func routes(traffic []servingv1.TrafficTarget, revision string) bool {
	return slices.ContainsFunc(traffic, func(t servingv1.TrafficTarget) bool { return t.RevisionName == revision })
}

// takes reports whether a revision gets some of the requests.
func takes(traffic []servingv1.TrafficTarget, revision string) bool {
	return slices.ContainsFunc(traffic, func(t servingv1.TrafficTarget) bool { return t.RevisionName == revision && ptr.Deref(t.Percent, 0) > 0 })
}

// sameShares reports whether requests go the same ways. Knative merges and reorders targets.
func sameShares(a, b []servingv1.TrafficTarget) bool {
	shares := func(traffic []servingv1.TrafficTarget) map[[2]string]int64 {
		sums := map[[2]string]int64{}
		for _, t := range traffic {
			if percent := ptr.Deref(t.Percent, 0); percent > 0 || t.Tag != "" {
				sums[[2]string{t.RevisionName, t.Tag}] += percent
			}
		}
		return sums
	}
	return maps.Equal(shares(a), shares(b))
}
