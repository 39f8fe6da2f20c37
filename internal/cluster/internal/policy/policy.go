// Package policy holds a workload to its environment's allow-lists.
package policy

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

type judge struct {
	w          workload.Workload
	violations workload.Violations
	// judged keeps a value of the spec from being blamed on pod_overrides too.
	judged map[[2]string]bool
}

// Check refuses what the policy does not allow in a spec, or in the pods that its overrides leave.
func Check(w workload.Workload, environment *berthv1.Environment, pods []corev1.PodSpec) workload.Violations {
	j, spec, policy := judge{w: w, judged: map[[2]string]bool{}}, w.Spec(), environment.GetPolicy()
	j.allow("spec.image", "registries", policy.GetRegistries(), repository(spec.GetImage()))
	for field, containers := range map[string][]*berthv1.Container{"init_containers": spec.GetInitContainers(), "sidecars": spec.GetSidecars()} {
		for i, c := range containers {
			j.allow(fmt.Sprintf("spec.%s[%d].image", field, i), "registries", policy.GetRegistries(), repository(c.GetImage()))
		}
	}
	identity := spec.GetIdentity()
	j.allow("spec.identity.service_account", "service_accounts", policy.GetServiceAccounts(), identity.GetServiceAccount())
	j.allow("spec.identity.aws_role_arn", "identities", policy.GetIdentities(), identity.GetAwsRoleArn())
	j.allow("spec.identity.gcp_service_account", "identities", policy.GetIdentities(), identity.GetGcpServiceAccount())
	j.allow("spec.identity.azure_client_id", "identities", policy.GetIdentities(), identity.GetAzureClientId())
	j.allow("spec.scheduling.priority_class", "priority_classes", policy.GetPriorityClasses(), spec.GetScheduling().GetPriorityClass())
	for i, toleration := range spec.GetScheduling().GetTolerations() {
		j.allow(fmt.Sprintf("spec.scheduling.tolerations[%d].key", i), "tolerations", policy.GetTolerations(), toleration.GetKey())
	}
	if spec.GetCell() != nil {
		j.allow("spec.cell", "tolerations", policy.GetTolerations(), capacityv1.TaintCells)
	}
	j.allow("spec.route.host", "hosts", policy.GetHosts(), spec.GetRoute().GetHost())
	if gateway := spec.GetRoute().GetGateway(); gateway != environment.GetIngress().GetIstioGateway() {
		j.allow("spec.route.gateway", "gateways", policy.GetGateways(), gateway)
	}
	for _, key := range slices.Sorted(maps.Keys(spec.GetSpark().GetConf())) {
		j.allow(fmt.Sprintf("spec.spark.conf[%q]", key), "spark_settings", policy.GetSparkSettings(), key)
	}

	// These are Berth's own doing, or the environment's.
	if account := pod.Account(w); account != nil {
		j.judged[[2]string{"service_accounts", account.Name}] = true
	}
	for _, toleration := range slices.Concat(w.Revision.GetGpuType().GetTolerations(), w.Revision.GetDriverGpuType().GetTolerations()) {
		j.judged[[2]string{"tolerations", toleration.GetKey()}] = true
	}
	if w.Revision.GetGpuType().GetShared() || w.Revision.GetDriverGpuType().GetShared() {
		j.judged[[2]string{"tolerations", pod.SharingTaint.Key}] = true
	}
	for _, merged := range pods {
		j.overrides(policy, merged)
	}
	slices.SortStableFunc(j.violations, func(a, b *errdetails.BadRequest_FieldViolation) int {
		return strings.Compare(a.GetField(), b.GetField())
	})
	return j.violations
}

func (j *judge) overrides(policy *berthv1.Policy, merged corev1.PodSpec) {
	allow := func(name string, list *berthv1.AllowList, value string) {
		if !j.judged[[2]string{name, value}] {
			j.allow(pod.FieldOverrides, name, list, value)
		}
	}
	for _, c := range slices.Concat(merged.InitContainers, merged.Containers) {
		allow("registries", policy.GetRegistries(), repository(c.Image))
	}
	for _, volume := range merged.Volumes {
		if volume.Image != nil {
			allow("registries", policy.GetRegistries(), repository(volume.Image.Reference))
		}
	}
	allow("service_accounts", policy.GetServiceAccounts(), cmp.Or(merged.ServiceAccountName, merged.DeprecatedServiceAccount))
	allow("priority_classes", policy.GetPriorityClasses(), merged.PriorityClassName)
	for _, toleration := range merged.Tolerations {
		allow("tolerations", policy.GetTolerations(), cmp.Or(toleration.Key, "*"))
	}
	if node := [2]string{"node", merged.NodeName}; merged.NodeName != "" && policy.GetTolerations() != nil && !j.judged[node] {
		j.judged[node] = true // Spark has two pods.
		j.violations.Add(pod.FieldOverrides, "must not set nodeName, which gets round a node's taints")
	}
}

func (j *judge) allow(field, name string, list *berthv1.AllowList, value string) {
	j.judged[[2]string{name, value}] = true
	patterns := make([]string, len(list.GetAllow()))
	for i, pattern := range list.GetAllow() {
		patterns[i] = strings.ReplaceAll(pattern, "{project}", j.w.Deployment.GetProject())
	}
	match := matches
	if name == "registries" {
		match = matchesRepository
	}
	if list != nil && value != "" && !slices.ContainsFunc(patterns, func(pattern string) bool { return match(pattern, value) }) {
		j.violations.Add(field, "%s is not among the %s that environment %q allows, %q", value, name, j.w.Deployment.GetEnvironment(), patterns)
	}
}

func matches(pattern, value string) bool {
	return regexp.MustCompile(`^(?s:` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `)$`).MatchString(value)
}

// matchesRepository keeps a * in a registry's name within the name. Or else
// *.example.com/* would allow any registry that has such a directory.
func matchesRepository(pattern, value string) bool {
	hostPattern, pathPattern, hasPath := strings.Cut(pattern, "/")
	host, path, _ := strings.Cut(value, "/")
	return matches(hostPattern, host) && (hasPath && matches(pathPattern, path) || !hasPath && strings.HasSuffix(pattern, "*"))
}

// repository returns an image's, with its registry, as a node reads it.
func repository(image string) string {
	if named, err := reference.ParseNormalizedNamed(image); err == nil {
		return named.Name()
	}
	return image
}
