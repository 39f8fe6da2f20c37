package platform

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	knative "knative.dev/serving/pkg/apis/config"

	"github.com/berth-ml/berth/internal/cluster"
)

func (s survey) knativeServices() finding {
	if s.capabilities.GetKnative() == nil {
		return found("services are to run on Knative Serving, which is not installed").
			fails("install Knative Serving with an ingress, or set service_runtime: kubernetes and ingress.domain %s", byApply)
	}
	return found("services run on Knative Serving")
}

func (s survey) plainServices() finding {
	domain, class := s.environment.GetIngress().GetDomain(), s.environment.GetIngress().GetClassName()
	names := slices.Sorted(maps.Keys(s.ingressClasses))
	switch {
	case domain == "":
		return found("ingress.domain is not set, so only services with visibility: cluster_local can run").
			warns("set ingress.domain to a domain whose subdomains lead to the ingress controller, %s", byApply)
	case len(names) == 0:
		return found("the cluster has no IngressClass, so nothing would serve *.%s", domain).fails("install an ingress controller")
	case class != "" && !slices.Contains(names, class):
		return found("ingress.class_name is %q, and the cluster has only %q", class, names).fails("set it to one of those %s", byApply)
	case class == "" && !slices.Contains(slices.Collect(maps.Values(s.ingressClasses)), true):
		return found("ingress.class_name is not set, and none of %q is the cluster's default", names).
			warns("set it %s, or: kubectl annotate --overwrite ingressclass %s ingressclass.kubernetes.io/is-default-class=true", byApply, names[0])
	}
	return found("services run as Deployments, and answer at NAME.NAMESPACE.%s", domain)
}

func (s survey) knativeFeatures() finding {
	var off []string
	enable := map[string]string{}
	for flag, ruledOut := range cluster.KnativeFeatures() {
		if !slices.Contains(s.capabilities.GetKnative().GetFeatures(), flag) {
			off = append(off, flag+": "+strings.Join(ruledOut, "; "))
			enable[flag] = "enabled"
		}
	}
	slices.Sort(off)
	if len(off) == 0 {
		return found("Knative accepts every field of a spec")
	}
	patch, _ := json.Marshal(map[string]any{"data": enable}) // Strings always encode.
	return found("Knative's flags that are off rule out these fields of a service:%s", itemized(off)).
		warns("kubectl -n knative-serving patch configmap %s --type merge -p '%s'", knative.FeaturesConfigName, patch)
}

func (s survey) autoscaling() finding {
	var absent []string
	if !s.capabilities.GetResourceMetrics() {
		absent = append(absent, "metrics-server")
	}
	if serving := s.capabilities.GetKnative(); s.usesKnative() && serving != nil && !serving.GetHpa() {
		absent = append(absent, "Knative's HPA autoscaler (serving-hpa.yaml of its release)")
	}
	if len(absent) > 0 {
		return found("services cannot scale on cpu or memory").warns("install %s", strings.Join(absent, " and "))
	}
	return found("services can scale on cpu and memory")
}

func (s survey) istio() finding {
	switch gateway := s.environment.GetIngress().GetIstioGateway(); {
	case !s.capabilities.GetIstio() && gateway != "":
		return found("ingress.istio_gateway is %s, but Istio is not installed", gateway).fails("install Istio, or remove ingress.istio_gateway %s", byApply)
	case !s.capabilities.GetIstio():
		return found("Istio is not installed, which rules out route").warns("install Istio and create a Gateway")
	case gateway == "":
		return found("ingress.istio_gateway is not set, so each route must name its gateway").
			warns("set it %s, to NAMESPACE/NAME from: kubectl get gateways.networking.istio.io -A", byApply)
	default:
		return found("routes go through the gateway %s", gateway)
	}
}
