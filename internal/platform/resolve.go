package platform

import (
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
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
	defaultProbePeriod      = "5s"
	defaultProbeTimeout     = "1s"
	defaultProbeFailures    = 3
)

var defaultTargets = map[string]float64{"concurrency": 100, "rps": 200, "cpu": 80, "memory": 80}

// resolve returns the content of a revision: the spec with every default filled
// in. A default gives way to the limits and to the rest of the spec, so that
// nobody is refused over a field that they left out.
func resolve(spec *berthv1.Spec, environment *berthv1.Environment) *berthv1.Revision {
	spec = proto.CloneOf(spec)
	defaults := environment.GetDefaults()

	spec.Resources = resolveResources(spec.GetResources(), defaults.GetResources(), environment.GetLimits())
	for _, volume := range spec.GetVolumes() {
		fill(&volume.StorageClass, defaults.GetStorageClass())
	}
	if spec.GetJob() == nil {
		fill(&spec.ProgressDeadline, defaults.GetProgressDeadline(), defaultProgressDeadline)
	}
	switch spec.Kind() {
	case berthv1.KindService:
		resolveService(spec.GetService(), environment)
	case berthv1.KindStateful:
		resolveStateful(spec.GetStateful())
	case berthv1.KindJob:
		resolveJob(spec.GetJob())
	}
	resolveProbes(spec)
	return &berthv1.Revision{Spec: spec, GpuType: resolveGPU(spec.GetResources(), environment)}
}

func resolveResources(asked, defaults *berthv1.Resources, limits *berthv1.Limits) *berthv1.Resources {
	r := &berthv1.Resources{
		Cpu:    cmp.Or(asked.GetCpu(), least(cmp.Or(defaults.GetCpu(), defaultCPU), asked.GetCpuLimit(), defaults.GetCpuLimit(), limits.GetCpu())),
		Memory: cmp.Or(asked.GetMemory(), least(cmp.Or(defaults.GetMemory(), defaultMemory), asked.GetMemoryLimit(), defaults.GetMemoryLimit(), limits.GetMemory())),
	}
	r.MemoryLimit = cmp.Or(asked.GetMemoryLimit(), most(r.Memory, defaults.GetMemoryLimit()))
	if r.CpuLimit = asked.GetCpuLimit(); defaults.GetCpuLimit() != "" {
		fill(&r.CpuLimit, most(r.Cpu, defaults.GetCpuLimit()))
	}
	if asked.GetGpu() > 0 {
		r.Gpu, r.GpuType = asked.Gpu, cmp.Or(asked.GetGpuType(), defaults.GetGpuType())
	}
	return r
}

func resolveGPU(r *berthv1.Resources, environment *berthv1.Environment) *berthv1.GpuType {
	if r.GetGpu() == 0 {
		return nil
	}
	gpu := proto.CloneOf(cmp.Or(environment.GetGpuTypes()[r.GetGpuType()], &berthv1.GpuType{}))
	fill(&gpu.Resource, defaultGPUResource)
	for _, toleration := range gpu.GetTolerations() {
		fill(&toleration.Operator, "equal")
	}
	return gpu
}

func resolveService(s *berthv1.Service, environment *berthv1.Environment) {
	fill(&s.Port, new(int32(defaultPort)))
	fill(&s.Protocol, "http")
	fill(&s.Visibility, "public")
	fill(&s.Autoscaling, &berthv1.Autoscaling{})
	fill(&s.Autoscaling.Metric, "concurrency")
	fill(&s.Autoscaling.Target, new(defaultTargets[s.Autoscaling.Metric]))

	if slices.Contains([]string{"cpu", "memory"}, s.Autoscaling.Metric) {
		fill(&s.MinReplicas, new(int32(1)))
	}
	fill(&s.MinReplicas, new(int32(0)))
	fill(&s.InitialReplicas, new(max(s.GetMinReplicas(), 1)))
	ceiling := min(
		cmp.Or(environment.GetDefaults().GetMaxReplicas(), defaultMaxReplicas),
		cmp.Or(environment.GetLimits().GetReplicas(), math.MaxInt32),
		cmp.Or(environment.GetStatus().GetCapabilities().GetKnative().GetMaxScaleLimit(), math.MaxInt32),
	)
	fill(&s.MaxReplicas, new(max(ceiling, s.GetMinReplicas(), s.GetInitialReplicas())))
}

func resolveStateful(s *berthv1.Stateful) {
	fill(&s.Replicas, new(int32(1)))
	for _, port := range s.GetPorts() {
		fill(&port.TargetPort, new(port.GetPort()))
		fill(&port.Protocol, "tcp")
	}
}

func resolveJob(j *berthv1.Job) {
	fill(&j.Completions, new(int32(1)))
	fill(&j.Parallelism, new(int32(1)))
	fill(&j.Retries, new(int32(0)))
	fill(&j.Ttl, defaultJobTTL)
	if j.GetSchedule() != "" {
		fill(&j.Trigger, berthv1.TriggerSchedule)
		fill(&j.TimeZone, "UTC")
		fill(&j.MaxConcurrentRuns, new(int32(1)))
	}
	fill(&j.Trigger, berthv1.TriggerApply)
	fill(&j.MaxConcurrentRuns, new(int32(defaultConcurrentRuns)))
}

func resolveProbes(spec *berthv1.Spec) {
	if proto.Size(spec.GetProbes()) == 0 {
		spec.Probes = nil
	}
	port := spec.GetService().GetPort()
	if ports := spec.GetStateful().GetPorts(); len(ports) > 0 {
		port = ports[0].GetTargetPort()
	}
	for name, probe := range probes(spec) {
		fill(&probe.Period, defaultProbePeriod)
		fill(&probe.Timeout, defaultProbeTimeout)
		if name == "startup" {
			deadline := duration(cmp.Or(spec.GetProgressDeadline(), defaultProgressDeadline))
			fill(&probe.FailureThreshold, new(max(int32(deadline/duration(probe.GetPeriod())), 1)))
		}
		fill(&probe.FailureThreshold, new(int32(defaultProbeFailures)))
		if len(probe.GetCommand()) == 0 {
			fill(&probe.Port, port)
		}
	}
}

// fill sets a field that is not set to the first of the defaults that is.
func fill[T comparable](field *T, defaults ...T) { *field = cmp.Or(*field, cmp.Or(defaults...)) }
