package service

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template"

	"k8s.io/apimachinery/pkg/util/validation"
	netconfig "knative.dev/networking/pkg/config"
	"knative.dev/serving/pkg/apis/config"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// What Knative keeps for itself.
var (
	reservedEnv   = []string{"K_CONFIGURATION", "K_REVISION", "K_SERVICE", "PORT"}
	reservedPaths = []string{"/dev", "/dev/log"}
	reservedPorts = []int32{8008, 8012, 8013, 8022, 8112, 9090, 9091}
)

// Check refuses what Knative, or this cluster's Knative, would.
func (Kind) Check(w workload.Workload, capabilities *berthv1.Capabilities) workload.Violations {
	var v workload.Violations
	spec := w.Spec().GetService()
	for _, name := range reservedEnv {
		if _, set := w.Spec().GetEnv()[name]; set {
			v.Add(fmt.Sprintf("spec.env[%q]", name), "is set by Knative; for another port, set spec.service.port")
		}
		if w.Spec().GetSecretEnv()[name] != nil {
			v.Add(fmt.Sprintf("spec.secret_env[%q]", name), "is set by Knative")
		}
	}
	for i, c := range w.Spec().GetSidecars() {
		checkExtra(&v, fmt.Sprintf("spec.sidecars[%d]", i), c)
	}
	for i, c := range w.Spec().GetInitContainers() {
		checkExtra(&v, fmt.Sprintf("spec.init_containers[%d]", i), c)
	}
	for i, volume := range w.Spec().GetVolumes() {
		if slices.Contains(reservedPaths, path.Clean(volume.GetMountPath())) {
			v.Add(fmt.Sprintf("spec.volumes[%d].mount_path", i), "is reserved by Knative")
		}
	}
	if w.Spec().GetTerminationGrace() != "" {
		v.Add("spec.termination_grace", "is the request timeout on Knative; set spec.service.request_timeout")
	}
	for _, path := range reservedPaths {
		if _, set := w.Spec().GetFiles()[path]; set {
			v.Add(fmt.Sprintf("spec.files[%q]", path), "is reserved by Knative")
		}
		if w.Spec().GetSecretFiles()[path] != nil {
			v.Add(fmt.Sprintf("spec.secret_files[%q]", path), "is reserved by Knative")
		}
	}
	if slices.Contains(reservedPorts, spec.GetPort()) {
		v.Add("spec.service.port", "%d is taken by Knative's sidecar, which uses %v", spec.GetPort(), reservedPorts)
	}
	if scalesOnUsage(spec) && spec.GetMinReplicas() == 0 {
		v.Add("spec.service.min_replicas", "must be at least 1 with the metric %s, which cannot scale to zero", spec.GetAutoscaling().GetMetric())
	}
	if scalesOnUsage(spec) && spec.GetInitialReplicas() == 0 {
		v.Add("spec.service.initial_replicas", "must be at least 1 with the metric %s", spec.GetAutoscaling().GetMetric())
	}
	if scalesOnUsage(spec) && spec.GetScaleDownDelay() != "" {
		v.Add("spec.service.scale_down_delay", "is ignored by Knative with the metric %s; set autoscaling.window", spec.GetAutoscaling().GetMetric())
	}
	if capabilities != nil {
		checkCluster(&v, w, capabilities)
	}
	return v
}

func checkExtra(v *workload.Violations, field string, c *berthv1.Container) {
	if c.GetName() == "queue-proxy" {
		v.Add(field+".name", "is that of Knative's sidecar")
	}
	// A sidecar may have a PORT of its own.
	for _, name := range reservedEnv {
		if _, set := c.GetEnv()[name]; (set || c.GetSecretEnv()[name] != nil) && (name != "PORT" || !strings.HasPrefix(field, "spec.sidecars")) {
			v.Add(fmt.Sprintf("%s.env[%q]", field, name), "is set by Knative")
		}
	}
}

func checkCluster(v *workload.Violations, w workload.Workload, capabilities *berthv1.Capabilities) {
	spec, knative := w.Spec().GetService(), capabilities.GetKnative()
	where := w.Where()
	if knative == nil {
		v.Add("spec.service", "needs Knative Serving, which %s does not have; its admin can set service_runtime: kubernetes", where)
		return
	}
	switch metric := spec.GetAutoscaling().GetMetric(); {
	case !scalesOnUsage(spec):
	case !knative.GetHpa():
		v.Add("spec.service.autoscaling.metric", "%s needs Knative's HPA autoscaler, which %s does not have", metric, where)
	case !capabilities.GetResourceMetrics():
		v.Add("spec.service.autoscaling.metric", "%s needs metrics-server, which %s does not have", metric, where)
	}
	if spec.GetInitialReplicas() == 0 && !knative.GetZeroInitialScale() {
		v.Add("spec.service.initial_replicas", "0 needs Knative's allow-zero-initial-scale, which is off in %s", where)
	}
	if limit := knative.GetMaxScaleLimit(); limit > 0 && spec.GetMaxReplicas() > limit {
		v.Add("spec.service.max_replicas", "%d is above Knative's max-scale-limit of %d in %s", spec.GetMaxReplicas(), limit, where)
	}
	if limit := cmp.Or(knative.GetMaxRequestTimeoutSeconds(), config.DefaultMaxRevisionTimeoutSeconds); workload.Seconds(spec.GetRequestTimeout()) > limit {
		v.Add("spec.service.request_timeout", "%s is above Knative's max-revision-timeout-seconds of %d in %s", spec.GetRequestTimeout(), limit, where)
	}
	if limit := cmp.Or(knative.GetMaxConcurrencyLimit(), config.DefaultMaxRevisionContainerConcurrency); spec.GetConcurrencyLimit() > limit {
		v.Add("spec.service.concurrency_limit", "%d is above Knative's container-concurrency-max-limit of %d in %s", spec.GetConcurrencyLimit(), limit, where)
	}
	checkFeatures(v, w, knative.GetFeatures())

	for i, share := range spec.GetTraffic() {
		if name := share.GetTag() + "-" + w.Deployment.GetName(); len(name) > validation.DNS1035LabelMaxLength {
			v.Add(fmt.Sprintf("spec.service.traffic[%d].tag", i), "is too long: it would give the host name %s, and the limit is 63 characters", name)
		}
	}
	for part := range strings.SplitSeq(host(w, knative.GetDomainTemplate()), ".") {
		if len(part) > validation.DNS1123LabelMaxLength {
			v.Add("name", "is too long: %s would give the host name %s, and the limit is 63 characters", where, part)
		}
	}
}

// host returns the host name that a domain template gives the service, as far
// as it can be known. A broken template is Knative's to report.
func host(w workload.Workload, domainTemplate string) string {
	var name strings.Builder
	if parsed, err := template.New("domain").Parse(domainTemplate); err == nil {
		_ = parsed.Execute(&name, netconfig.DomainTemplateValues{Name: w.Deployment.GetName(), Namespace: w.Namespace(), Labels: w.Labels()})
	}
	return name.String()
}
