package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// tenantObject is the name of each object that belongs to a namespace, and to no deployment in it.
const tenantObject = "berth"

var (
	tenantResources = []resource{limitRanges, resourceQuotas, networkPolicies}

	// defaultAdmitted are where Knative, the usual ingress controllers and Prometheus run.
	defaultAdmitted = []string{"ingress-nginx", "istio-system", "knative-serving", "kourier-system", "kube-system", "monitoring", "traefik"}
)

// A Tenant is a project in one environment.
type Tenant struct {
	Project, Namespace string
	Environment        *berthv1.Environment
	// Quota is nil if it has none.
	Quota *berthv1.Quota
}

// Fenced reports whether a namespace has had what Fence gives it.
func (c *Cache) Fenced(namespace string) bool {
	return len(c.lookup(networkPolicies, byDeployment, deploymentKey(namespace, ""))) > 0
}

// Fence makes a tenant's namespace the boundary of its trust and of its quota.
// It creates the namespace only if asked to, and makes no request if the cache has all that is wanted.
func (c *Controller) Fence(ctx context.Context, cache *Cache, tenant Tenant, create bool) error {
	// As a deployment with no name and no uid, to which all of the rules of ownership apply.
	x := writer{Controller: c, w: c.workload(&berthv1.Deployment{
		Project: tenant.Project, Environment: tenant.Environment.GetName(), Status: &berthv1.DeploymentStatus{Namespace: tenant.Namespace},
	}, nil)}
	var live workload.Live
	for _, r := range tenantResources {
		live = append(live, cache.lookup(r, byDeployment, deploymentKey(tenant.Namespace, ""))...)
	}
	if x.snapshot = newSnapshot(live); !create && len(live) == 0 {
		if namespace, err := c.ownNamespace(ctx, x.w); namespace == nil || namespace.GetDeletionTimestamp() != nil {
			return err
		}
	}
	// Someone else's object of our name stands in place of that one alone, so a refusal ends nothing.
	var refused error
	// The NetworkPolicy is last, since Fenced takes it as the sign of all.
	wanted := append(quotaObjects(x.w, tenant.Quota), networkPolicy(x.w, tenant.Environment.GetPolicy()))
	for _, object := range wanted {
		err := x.apply(ctx, object, nil)
		if _, refusal := errors.AsType[*Refusal](err); err != nil && !refusal {
			return err
		}
		refused = cmp.Or(refused, err)
	}
	for _, object := range live {
		if x.w.Owns(object) && !contains(wanted, object) {
			if err := x.remove(ctx, x.w, object, metav1.DeletePropagationBackground); err != nil {
				return err
			}
		}
	}
	return refused
}

// quotaObjects have Kubernetes hold to the quota too, which catches pods that Berth has not asked for, such as a Spark driver's.
func quotaObjects(w workload.Workload, quota *berthv1.Quota) []workload.Object {
	hard := corev1.ResourceList{}
	if quota.GetCpu() != "" {
		hard[corev1.ResourceRequestsCPU] = apiresource.MustParse(quota.GetCpu())
	}
	if quota.GetMemory() != "" {
		hard[corev1.ResourceRequestsMemory] = workload.Bytes(quota.GetMemory())
	}
	if quota != nil && quota.Gpu != nil {
		hard["requests.nvidia.com/gpu"] = apiresource.MustParse(strconv.Itoa(int(quota.GetGpu())))
	}
	if len(hard) == 0 {
		return nil
	}
	// A quota refuses any container that names no amount, so the defaults come first.
	defaults := []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, DefaultRequest: defaultRequests()}}
	return []workload.Object{
		&corev1.LimitRange{ObjectMeta: w.Meta(tenantObject), Spec: corev1.LimitRangeSpec{Limits: defaults}},
		&corev1.ResourceQuota{ObjectMeta: w.Meta(tenantObject), Spec: corev1.ResourceQuotaSpec{Hard: hard}},
	}
}

// networkPolicy leaves egress open.
func networkPolicy(w workload.Workload, policy *berthv1.Policy) *networkingv1.NetworkPolicy {
	admitted := policy.GetAdmittedNamespaces()
	if len(admitted) == 0 {
		admitted = defaultAdmitted
	}
	from := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{
		Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: slices.Concat([]string{w.Namespace()}, admitted),
	}}}
	return &networkingv1.NetworkPolicy{ObjectMeta: w.Meta(tenantObject), Spec: networkingv1.NetworkPolicySpec{
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{{NamespaceSelector: from}}}},
	}}
}
