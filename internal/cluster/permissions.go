package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
)

// A Purpose says when Berth needs a permission.
type Purpose int

// The purposes of permissions.
const (
	Always Purpose = iota
	// ForKnative, ForIstio and ForSpark are needed where that is installed.
	ForKnative
	ForIstio
	ForSpark
	// ForSparkDrivers are needed only to hand them on: Kubernetes lets nobody
	// grant what they do not have.
	ForSparkDrivers
	// ForMetrics only shows what pods use.
	ForMetrics
	// ForCapacity only shows the node groups and cells, where there are any.
	ForCapacity
	// ForFit only lets a plan say whether pods fit.
	ForFit
)

// A Permission is some verbs on one resource, in every namespace.
type Permission struct {
	Purpose         Purpose
	Group, Resource string
	Verbs           []string
	// Subresource and Name narrow it, if they are set.
	Subresource, Name string
}

// Permissions returns what Berth needs in a cluster. A test holds
// examples/admin/rbac.yaml to it.
func Permissions() []Permission {
	var (
		get, list = []string{"get"}, []string{"list"}
		manage    = []string{"get", "list", "watch", "create", "patch", "delete"}
		drive     = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}
	)
	return []Permission{
		{Resource: "namespaces", Verbs: []string{"get", "list", "create", "patch"}},
		{Resource: "services", Verbs: manage},
		{Resource: "configmaps", Verbs: manage},
		{Resource: "secrets", Verbs: manage},
		{Resource: "serviceaccounts", Verbs: manage},
		{Resource: "persistentvolumeclaims", Verbs: manage},
		{Resource: "resourcequotas", Verbs: manage},
		{Resource: "limitranges", Verbs: manage},
		{Resource: "pods", Verbs: []string{"list", "watch", "patch", "delete"}},
		{Resource: "pods", Subresource: "log", Verbs: get},
		{Resource: "events", Verbs: []string{"list", "watch"}},
		{Resource: "nodes", Verbs: list},
		{Group: "apps", Resource: "deployments", Verbs: manage},
		{Group: "apps", Resource: "statefulsets", Verbs: manage},
		{Group: "apps", Resource: "replicasets", Verbs: []string{"list", "patch"}},
		{Group: "batch", Resource: "jobs", Verbs: manage},
		{Group: "autoscaling", Resource: "horizontalpodautoscalers", Verbs: manage},
		{Group: "policy", Resource: "poddisruptionbudgets", Verbs: manage},
		{Group: "networking.k8s.io", Resource: "ingresses", Verbs: manage},
		{Group: "networking.k8s.io", Resource: "networkpolicies", Verbs: manage},
		{Group: "networking.k8s.io", Resource: "ingressclasses", Verbs: list},
		{Group: "rbac.authorization.k8s.io", Resource: "roles", Verbs: manage},
		{Group: "rbac.authorization.k8s.io", Resource: "rolebindings", Verbs: manage},
		{Group: "storage.k8s.io", Resource: "storageclasses", Verbs: list},

		{Purpose: ForKnative, Group: "serving.knative.dev", Resource: "services", Verbs: manage},
		{Purpose: ForKnative, Group: "serving.knative.dev", Resource: "revisions", Verbs: []string{"list", "watch", "patch", "delete"}},
		{Purpose: ForIstio, Group: "networking.istio.io", Resource: "virtualservices", Verbs: manage},
		{Purpose: ForSpark, Group: "sparkoperator.k8s.io", Resource: "sparkapplications", Verbs: manage},
		{Purpose: ForSpark, Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Name: "sparkapplications.sparkoperator.k8s.io", Verbs: get},
		{Purpose: ForSpark, Group: "admissionregistration.k8s.io", Resource: "mutatingwebhookconfigurations", Verbs: list},
		{Purpose: ForMetrics, Group: podMetrics.Group, Resource: podMetrics.Resource, Verbs: list},
		{Purpose: ForCapacity, Group: capacityv1.NodeGroups.Group, Resource: capacityv1.NodeGroups.Resource, Verbs: list},
		{Purpose: ForCapacity, Group: capacityv1.Cells.Group, Resource: capacityv1.Cells.Resource, Verbs: list},
		{Purpose: ForFit, Group: capacityv1.Catalogs.Group, Resource: capacityv1.Catalogs.Resource, Verbs: list},
		{Purpose: ForFit, Resource: "persistentvolumes", Verbs: list},
		{Purpose: ForFit, Group: "storage.k8s.io", Resource: "csidrivers", Verbs: list},
		{Purpose: ForFit, Group: "storage.k8s.io", Resource: "csinodes", Verbs: list},
		{Purpose: ForFit, Group: "storage.k8s.io", Resource: "csistoragecapacities", Verbs: list},
		{Purpose: ForFit, Group: "apps", Resource: "daemonsets", Verbs: list},
		{Purpose: ForFit, Group: "scheduling.k8s.io", Resource: "priorityclasses", Verbs: list},
		{Purpose: ForFit, Group: "node.k8s.io", Resource: "runtimeclasses", Verbs: list},

		{Purpose: ForSparkDrivers, Resource: "pods", Verbs: drive},
		{Purpose: ForSparkDrivers, Resource: "services", Verbs: drive},
		{Purpose: ForSparkDrivers, Resource: "configmaps", Verbs: drive},
		{Purpose: ForSparkDrivers, Resource: "persistentvolumeclaims", Verbs: drive},
	}
}

// String spells the resource as kubectl does: "list, patch on replicasets.apps".
func (p Permission) String() string {
	text := strings.Join(p.Verbs, ", ") + " on " + schema.GroupResource{Group: p.Group, Resource: p.Resource}.String()
	if p.Subresource != "" {
		text += "/" + p.Subresource
	}
	return strings.TrimSpace(text + " " + p.Name)
}

// parallelReviews keeps some 150 round trips to a far cluster within seconds.
const parallelReviews = 16

// MissingPermissions returns those of Permissions that the credentials lack,
// each with only the verbs that are denied. It asks about each verb, because
// the call that lists them all leaves out what a cloud's own authorizer grants.
func (c *Controller) MissingPermissions(ctx context.Context) ([]Permission, error) {
	permissions := Permissions()
	reviews, ctx := errgroup.WithContext(ctx)
	reviews.SetLimit(parallelReviews)
	for i := range permissions {
		reviews.Go(func() (err error) {
			permissions[i].Verbs, err = c.deniedVerbs(ctx, permissions[i])
			return err
		})
	}
	if err := reviews.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(permissions, func(p Permission) bool { return len(p.Verbs) == 0 }), nil
}

func (c *Controller) deniedVerbs(ctx context.Context, p Permission) (denied []string, _ error) {
	for _, verb := range p.Verbs {
		review, err := c.typed.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: verb, Group: p.Group, Resource: p.Resource, Subresource: p.Subresource, Name: p.Name,
			}},
		}, metav1.CreateOptions{})
		if err != nil {
			return nil, fmt.Errorf("review access: %w", err)
		}
		if !review.Status.Allowed {
			denied = append(denied, verb)
		}
	}
	return denied, nil
}

// IngressClasses returns whether each of the cluster's is a default, by name.
func (c *Controller) IngressClasses(ctx context.Context) (map[string]bool, error) {
	list, err := c.typed.NetworkingV1().IngressClasses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list ingress classes: %w", err)
	}
	classes := map[string]bool{}
	for _, class := range list.Items {
		classes[class.Name] = class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true"
	}
	return classes, nil
}
