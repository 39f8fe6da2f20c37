package platform

import (
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
)

// What a spec gets where neither it nor its environment says. The protos'
// comments, and so the API reference, repeat these.
const (
	defaultCPU              = "100m"
	defaultMemory           = "256Mi"
	defaultGPUResource      = "nvidia.com/gpu"
	defaultProgressDeadline = "10m"
	defaultPort             = 8080
	defaultMaxReplicas      = 10
	defaultJobTTL           = "24h"
	defaultConcurrentRuns   = 10
	defaultSparkVersion     = "4.0.0"
	defaultSparkCPU         = "1"
	defaultSparkMemory      = "1Gi"
	defaultProbePeriod      = "5s"
	defaultProbeTimeout     = "1s"
	defaultProbeFailures    = 3
)

var defaultTargets = map[string]float64{"concurrency": 100, "rps": 200, "cpu": 80, "memory": 80}

// resolve returns the content of a revision: the spec with every default filled
// in. A default gives way to the limits and to the rest of the spec, so that
// nobody is refused over a field that they left out.
func resolve(spec *berthv1.Spec, runtime string, environment *berthv1.Environment) *berthv1.Revision {
	spec = proto.CloneOf(spec)
	revision := &berthv1.Revision{Spec: spec}
	if environment.GetScheduler() == capacityv1.SchedulerName {
		revision.Scheduler = capacityv1.SchedulerName
	}
	switch spec.Kind() {
	case berthv1.KindService:
		resolveService(spec.GetService(), runtime, environment)
		resolveRollout(spec, berthv1.StrategySurge, environment)
	case berthv1.KindStateful:
		resolveStateful(spec.GetStateful())
		resolveRollout(spec, berthv1.StrategyRolling, environment)
	case berthv1.KindJob:
		resolveJob(spec.GetJob())
	case berthv1.KindSpark:
		resolveSpark(revision, environment)
	}
	if spec.GetSpark() == nil {
		spec.Resources = resolveResources(spec.GetResources(), environment.GetDefaults().GetResources(), environment.GetLimits())
		revision.GpuType = resolveGPU(spec.GetResources(), environment)
	}
	resolvePod(spec, environment)
	resolveIngress(revision, runtime, environment.GetIngress())
	return revision
}

func resolveRollout(spec *berthv1.Spec, strategy string, environment *berthv1.Environment) {
	fill(&spec.ProgressDeadline, environment.GetDefaults().GetProgressDeadline(), defaultProgressDeadline)
	fill(&spec.Rollout, &berthv1.Rollout{})
	fill(&spec.Rollout.Strategy, strategy)
	resolveGuard(spec.GetRollout().GetGuard(), spec.GetService() != nil, environment.GetPrometheus())
}

// resolveIngress takes only what the revision uses, so that another change to the environment makes no new one.
func resolveIngress(revision *berthv1.Revision, runtime string, ingress *berthv1.Ingress) {
	if runtime == berthv1.RuntimeKubernetes && revision.GetSpec().GetService().GetVisibility() == "public" {
		revision.Ingress = &berthv1.Ingress{Domain: ingress.GetDomain(), ClassName: ingress.GetClassName(), Annotations: ingress.GetAnnotations()}
	}
	route := revision.GetSpec().GetRoute()
	if route == nil {
		return
	}
	fill(&revision.Ingress, &berthv1.Ingress{})
	revision.Ingress.KnativeGateway = cmp.Or(ingress.GetKnativeGateway(), defaultKnativeGateway)
	fill(&route.Gateway, ingress.GetIstioGateway())
	if len(route.GetPrefixes()) == 0 {
		route.Prefixes = []string{"/"}
	}
	if len(route.GetBackends()) == 0 {
		route.Backends = []*berthv1.RouteBackend{{}}
	}
	if len(route.GetBackends()) == 1 {
		fill(&route.Backends[0].Percent, new(int32(100)))
	}
}

func resolveService(s *berthv1.Service, runtime string, environment *berthv1.Environment) {
	fill(&s.Port, new(int32(defaultPort)))
	fill(&s.Protocol, "http")
	fill(&s.Visibility, "public")
	fill(&s.Autoscaling, &berthv1.Autoscaling{})
	if runtime == berthv1.RuntimeKubernetes {
		fill(&s.Autoscaling.Metric, "cpu")
	}
	fill(&s.Autoscaling.Metric, "concurrency")
	fill(&s.Autoscaling.Target, new(defaultTargets[s.Autoscaling.Metric]))

	if runtime == berthv1.RuntimeKubernetes || slices.Contains([]string{"cpu", "memory"}, s.Autoscaling.Metric) {
		fill(&s.MinReplicas, new(int32(1)))
	}
	fill(&s.MinReplicas, new(int32(0)))
	ceiling := min(cmp.Or(environment.GetDefaults().GetMaxReplicas(), defaultMaxReplicas), cmp.Or(environment.GetLimits().GetReplicas(), math.MaxInt32))
	switch capabilities := environment.GetStatus().GetCapabilities(); {
	case runtime != berthv1.RuntimeKubernetes:
		fill(&s.InitialReplicas, new(max(s.GetMinReplicas(), 1)))
		ceiling = min(ceiling, cmp.Or(capabilities.GetKnative().GetMaxScaleLimit(), math.MaxInt32))
	case capabilities != nil && !capabilities.GetResourceMetrics():
		ceiling = 1 // There is nothing to scale by.
	}
	fill(&s.MaxReplicas, new(max(ceiling, s.GetMinReplicas(), s.GetInitialReplicas())))
}

func resolveStateful(s *berthv1.Stateful) {
	fill(&s.Replicas, new(int32(1)))
	for _, port := range s.GetPorts() {
		fill(&port.TargetPort, new(port.GetPort()))
		fill(&port.Protocol, "tcp")
	}
}

// fill sets a field that is not set to the first of the defaults that is.
func fill[T comparable](field *T, defaults ...T) { *field = cmp.Or(*field, cmp.Or(defaults...)) }
