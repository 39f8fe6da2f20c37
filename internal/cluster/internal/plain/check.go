package plain

import (
	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Check refuses, by name, each field that only Knative can carry out.
func (Kind) Check(w workload.Workload, capabilities *berthv1.Capabilities) (v workload.Violations) {
	spec := w.Spec().GetService()
	metric := spec.GetAutoscaling().GetMetric()
	for _, field := range []struct {
		path, what string
		used       bool
	}{
		{"min_replicas", "0", spec.GetMinReplicas() == 0},
		{"initial_replicas", "it", spec.InitialReplicas != nil},
		{"autoscaling.metric", metric, metric != "cpu" && metric != "memory"},
		{"autoscaling.window", "it", spec.GetAutoscaling().GetWindow() != ""},
		{"request_timeout", "it", spec.GetRequestTimeout() != ""},
		{"concurrency_limit", "it", spec.ConcurrencyLimit != nil},
		{"queue_proxy_percent", "it", spec.QueueProxyPercent != nil},
		{"traffic", "it", len(spec.GetTraffic()) > 0},
	} {
		if field.used {
			v.Add("spec.service."+field.path, "%s needs Knative, and this service has the runtime kubernetes in environment %q", field.what, w.Deployment.GetEnvironment())
		}
	}
	if _, set := w.Spec().GetEnv()["PORT"]; set {
		v.Add(`spec.env["PORT"]`, "is set by Berth; for another port, set spec.service.port")
	}
	if w.Spec().GetSecretEnv()["PORT"] != nil {
		v.Add(`spec.secret_env["PORT"]`, "is set by Berth")
	}
	if isPublic(w) && w.Revision.GetIngress().GetDomain() == "" {
		v.Add("spec.service.visibility", "public needs an ingress.domain, which environment %q does not have; ask its admin, or write cluster_local", w.Deployment.GetEnvironment())
	}
	if autoscales(w) && capabilities != nil && !capabilities.GetResourceMetrics() {
		v.Add("spec.service.max_replicas", "above min_replicas needs metrics-server, which %s does not have", w.Where())
	}
	return v
}
