package platform

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// CheckEnvironment asks an environment's cluster what Berth can do there. It
// asks one that is marked unreachable too, since that is when an admin needs to know.
func (p *Platform) CheckEnvironment(ctx context.Context, request *berthv1.CheckEnvironmentRequest) (*berthv1.CheckEnvironmentResponse, error) {
	environment, err := p.store.Environment(ctx, request.GetName())
	if err != nil {
		return nil, missing(err, "environment", request.GetName())
	}
	patient, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	return &berthv1.CheckEnvironmentResponse{Checks: p.survey(patient, environment).findings()}, ctx.Err()
}

// A survey is what a cluster has answered. Its methods are pure.
type survey struct {
	environment    *berthv1.Environment
	lacks          []cluster.Permission
	capabilities   *berthv1.Capabilities
	ingressClasses map[string]bool

	reachErr, reviewErr, discoverErr error
}

func (p *Platform) survey(ctx context.Context, environment store.Environment) survey {
	s := survey{environment: environment.Environment}
	controller, err := p.Connect(ctx, environment)
	if err == nil {
		err = controller.Ping(ctx)
	}
	// Forbidden is an answer, and the review says what is missing.
	if err != nil && !apierrors.IsForbidden(err) {
		s.reachErr = err
		return s
	}
	s.lacks, s.reviewErr = controller.MissingPermissions(ctx)
	s.capabilities, s.discoverErr = controller.Discover(ctx)
	if s.discoverErr == nil && !s.usesKnative() {
		s.ingressClasses, s.discoverErr = controller.IngressClasses(ctx)
	}
	return s
}

func (s survey) usesKnative() bool {
	return s.environment.GetServiceRuntime() != berthv1.RuntimeKubernetes
}

// findings leaves out what cannot be known, rather than guess from an old discovery.
func (s survey) findings() (checks []*berthv1.EnvironmentCheck) {
	add := func(name string, f finding) {
		checks = append(checks, &berthv1.EnvironmentCheck{Name: name, Result: f.result, Message: f.message, Fix: f.fix})
	}
	if add("reach", s.reach()); s.reachErr != nil {
		return checks
	}
	if add("permissions", s.permissions()); s.discoverErr != nil {
		add("discovery", found("what the cluster can run is not known: %v", s.discoverErr).fails("grant what is missing, if anything is, and check again"))
		return checks
	}
	if s.usesKnative() {
		add("services", s.knativeServices())
	} else {
		add("services", s.plainServices())
	}
	if s.usesKnative() && s.capabilities.GetKnative() != nil {
		add("knative_features", s.knativeFeatures())
	}
	add("autoscaling", s.autoscaling())
	add("istio", s.istio())
	add("spark", s.spark())
	add("storage", s.storage())
	add("gpus", s.gpus())
	return checks
}

// A finding is ok until it is given a fix. Its message may have a line for each item of a list.
type finding struct{ result, message, fix string }

func found(format string, args ...any) finding {
	return finding{result: berthv1.CheckOK, message: fmt.Sprintf(format, args...)}
}

func (f finding) warns(fix string, args ...any) finding {
	return finding{berthv1.CheckWarning, f.message, fmt.Sprintf(fix, args...)}
}

func (f finding) fails(fix string, args ...any) finding {
	return finding{berthv1.CheckFailed, f.message, fmt.Sprintf(fix, args...)}
}

func itemized[T any](items []T) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintf(&text, "\n- %v", item)
	}
	return text.String()
}

const (
	applyRoles = "kubectl apply -f examples/admin/rbac.yaml"
	byApply    = "with berth environment apply -f FILE"
)

func (s survey) reach() finding {
	name, status := s.environment.GetName(), s.environment.GetStatus()
	switch {
	case s.reachErr != nil:
		return found("the cluster cannot be reached: %v", s.reachErr).
			fails("see that the Berth server has a route to it, or give a new address or credentials: berth environment update %s --kubeconfig FILE", name)
	case status.GetPaused():
		return found("the cluster answers, but the environment is paused, as Berth's database was restored").fails("berth environment resume %s", name)
	case status.KnownUnreachable():
		return found("the cluster answers, but the environment is marked unreachable: %s", status.GetMessage()).
			warns("mend what fails here, if anything does; the mark then clears by itself: berth environment get %s", name)
	}
	return found("%s answers", strings.TrimSpace("Kubernetes "+s.capabilities.GetKubernetesVersion()))
}

func (s survey) permissions() finding {
	if s.reviewErr != nil {
		return found("the cluster does not say what Berth may do: %v", s.reviewErr).
			fails("see that it knows the credentials and lets them create selfsubjectaccessreviews, as the ClusterRole system:basic-user does")
	}
	absent := map[cluster.Purpose]bool{
		cluster.ForKnative: s.capabilities.GetKnative() == nil,
		cluster.ForIstio:   !s.capabilities.GetIstio(),
		cluster.ForSpark:   s.capabilities.GetSpark() == nil,
		cluster.ForMetrics: !s.capabilities.GetResourceMetrics(),
	}
	var now, later []cluster.Permission
	for _, permission := range s.lacks {
		switch {
		case permission.Purpose == cluster.ForSparkDrivers:
		case s.capabilities != nil && absent[permission.Purpose]:
			later = append(later, permission)
		default:
			now = append(now, permission)
		}
	}
	switch {
	case len(now) > 0 && !slices.ContainsFunc(now, func(p cluster.Permission) bool {
		return p.Purpose != cluster.ForMetrics && p.Purpose != cluster.ForCapacity && p.Purpose != cluster.ForFit
	}):
		return found("Berth's account cannot show what pods use, what nodes cost or whether pods fit, as it lacks:%s", itemized(now)).warns("bind the ClusterRole berth to it: %s", applyRoles)
	case len(now) > 0:
		return found("Berth's account lacks:%s", itemized(append(now, later...))).fails("bind the ClusterRole berth to it: %s", applyRoles)
	case len(later) > 0:
		return found("Berth's account lacks only what is for software that the cluster does not have:%s", itemized(later))
	}
	return found("Berth's account has all that it needs")
}
