package cluster

import (
	"cmp"
	"slices"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/budget"
	"github.com/berth-ml/berth/internal/cluster/internal/job"
	"github.com/berth-ml/berth/internal/cluster/internal/plain"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/policy"
	"github.com/berth-ml/berth/internal/cluster/internal/route"
	"github.com/berth-ml/berth/internal/cluster/internal/service"
	"github.com/berth-ml/berth/internal/cluster/internal/spark"
	"github.com/berth-ml/berth/internal/cluster/internal/stateful"
	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A backend is how one kind of deployment runs in a cluster.
type backend struct {
	// Exactly one of kind and runner is set. Runs are not level-triggered: see run.go.
	kind   workload.Kind
	runner workload.Runner
	// own is what is read for it, besides what all have. Owners come before what they own.
	own []resource
}

var backends = map[string]backend{
	berthv1.KindService:       {kind: service.Kind{}, own: []resource{knativeServices, knativeRevisions, budgets, virtualServices}},
	berthv1.RuntimeKubernetes: {kind: plain.Kind{}, own: []resource{deployments, services, ingresses, autoscalers, budgets, virtualServices}},
	berthv1.KindStateful:      {kind: stateful.Kind{}, own: []resource{statefulSets, services, budgets, virtualServices}},
	berthv1.KindJob:           {runner: job.Kind{}, own: []resource{jobs, services}},
	berthv1.KindSpark:         {runner: spark.Kind{}, own: []resource{sparkApplications, roles, roleBindings}},
}

func backendOf(deployment *berthv1.Deployment) backend {
	if deployment.GetRuntime() == berthv1.RuntimeKubernetes {
		return backends[berthv1.RuntimeKubernetes]
	}
	return backends[deployment.GetKind()]
}

func (b backend) checker() workload.Checker { return cmp.Or[workload.Checker](b.kind, b.runner) }

// observed lists what is read, besides warning events. Pods come last, so that
// they are at least as fresh as the summary that their owner has of them.
func (b backend) observed() []resource {
	return slices.Concat(b.own, []resource{serviceAccounts, claims, configMaps, secrets, pods})
}

// companions renders what a long-running kind has beside its own objects.
func companions(w workload.Workload) []workload.Object {
	return slices.Concat(budget.Render(w), route.Render(w))
}

// Check returns the reasons why an environment's cluster can never accept a
// revision. The previous revision is nil if there is none.
func Check(environment *berthv1.Environment, deployment *berthv1.Deployment, revision, previous *berthv1.Revision) []*errdetails.BadRequest_FieldViolation {
	w, b, capabilities := workload.Workload{Deployment: deployment, Revision: revision}, backendOf(deployment), environment.GetStatus().GetCapabilities()
	return slices.Concat(
		checkPods(w, environment),
		b.checker().Check(w, capabilities),
		volume.Check(w, previous, capabilities),
		budget.Check(w),
		route.Check(w, capabilities),
	)
}

func checkPods(w workload.Workload, environment *berthv1.Environment) workload.Violations {
	template, processes := pod.Template, []workload.Workload{w}
	switch backendOf(w.Deployment).checker().(type) {
	case service.Kind:
		template = service.PodTemplate // Its sidecars are elsewhere in the pod.
	case spark.Kind:
		driver, executor := spark.Processes(w)
		processes = []workload.Workload{driver, executor}
	}
	var merged []corev1.PodSpec
	for _, process := range processes {
		if v := pod.Check(process, template, environment.GetLimits()); v != nil {
			return v // The next one's would mostly be the same.
		}
		merged = append(merged, pod.Override(process, template(process)).Spec)
		if v := policy.CheckSharing(process, environment, merged[len(merged)-1]); v != nil {
			return v
		}
	}
	return policy.Check(w, environment, merged)
}
