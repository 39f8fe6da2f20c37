package cluster

import "github.com/berth-ml/berth/internal/cluster/internal/service"

// KnativeFeatures returns, for each of Knative's feature flags, what a service's spec cannot have while that is off.
func KnativeFeatures() map[string][]string { return service.Features() }
