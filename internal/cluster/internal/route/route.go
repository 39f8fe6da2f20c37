// Package route renders a deployment's route as an Istio VirtualService.
package route

import (
	"cmp"
	"fmt"

	istio "istio.io/api/networking/v1"
	istiov1 "istio.io/client-go/pkg/apis/networking/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Render returns the VirtualService, if the spec has a route.
func Render(w workload.Workload) []workload.Object {
	spec := w.Spec().GetRoute()
	if spec == nil {
		return nil
	}
	rule := &istio.HTTPRoute{}
	for _, prefix := range spec.GetPrefixes() {
		rule.Match = append(rule.Match, &istio.HTTPMatchRequest{Uri: &istio.StringMatch{MatchType: &istio.StringMatch_Prefix{Prefix: prefix}}})
	}
	if host := spec.GetRewriteHost(); host != "" {
		rule.Rewrite = &istio.HTTPRewrite{Authority: host}
	}
	for _, backend := range spec.GetBackends() {
		rule.Route = append(rule.Route, destination(w, backend))
	}
	// Not under the deployment's own name: Knative's are called NAME-ingress and NAME-mesh, and users' often NAME.
	service := &istiov1.VirtualService{ObjectMeta: w.Meta(w.Deployment.GetName() + "-route")}
	service.Spec.Hosts, service.Spec.Gateways, service.Spec.Http = []string{spec.GetHost()}, []string{spec.GetGateway()}, []*istio.HTTPRoute{rule}
	return []workload.Object{service}
}

// destination takes a resolved backend, which has a port unless it is on Knative.
func destination(w workload.Workload, backend *berthv1.RouteBackend) *istio.HTTPRouteDestination {
	name := cmp.Or(backend.GetDeployment(), w.Deployment.GetName())
	if port := backend.GetPort(); port != 0 {
		// Istio completes a short name with the VirtualService's namespace and the cluster's domain.
		return &istio.HTTPRouteDestination{
			Weight: backend.GetPercent(), Destination: &istio.Destination{Host: name, Port: &istio.PortSelector{Number: uint32(port)}},
		}
	}
	// Through Knative's own gateway, which knows the revisions and wakes a service from zero.
	return &istio.HTTPRouteDestination{
		Weight:      backend.GetPercent(),
		Destination: &istio.Destination{Host: w.Revision.GetIngress().GetKnativeGateway(), Port: &istio.PortSelector{Number: 80}},
		Headers:     &istio.Headers{Request: &istio.Headers_HeaderOperations{Set: map[string]string{"Host": fmt.Sprintf("%s.%s.svc", name, w.Namespace())}}},
	}
}

// Check refuses a route in a cluster that has no Istio.
func Check(w workload.Workload, capabilities *berthv1.Capabilities) (v workload.Violations) {
	if w.Spec().GetRoute() != nil && capabilities != nil && !capabilities.GetIstio() {
		v.Add("spec.route", "needs Istio 1.22 or later, which %s does not have", w.Where())
	}
	return v
}
