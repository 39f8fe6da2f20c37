package berthv1

import "slices"

// Kind returns the kind that the spec sets, or "" if it sets none.
func (x *Spec) Kind() string {
	switch {
	case x.GetService() != nil:
		return KindService
	case x.GetStateful() != nil:
		return KindStateful
	case x.GetJob() != nil:
		return KindJob
	case x.GetSpark() != nil:
		return KindSpark
	}
	return ""
}

// HasRuns reports whether the deployment runs to completion, as a job or a Spark application does.
func (x *Deployment) HasRuns() bool { return x.GetKind() == KindJob || x.GetKind() == KindSpark }

// A RunPolicy is what a Job and a Spark have in common: when and how they run.
type RunPolicy interface {
	GetTrigger() string
	GetSchedule() string
	GetTimeZone() string
	GetMaxConcurrentRuns() int32
	GetRetries() int32
	GetDeadline() string
	GetTtl() string
	// isRunPolicy keeps others from implementing it, so that it can grow.
	isRunPolicy()
}

func (*Job) isRunPolicy()   {}
func (*Spark) isRunPolicy() {}

// RunPolicy is never nil. That of a kind without runs has no trigger.
func (x *Spec) RunPolicy() RunPolicy {
	if spark := x.GetSpark(); spark != nil {
		return spark
	}
	return x.GetJob()
}

// ExtraContainers returns the init containers and then the sidecars.
func (x *Spec) ExtraContainers() []*Container {
	return slices.Concat(x.GetInitContainers(), x.GetSidecars())
}

// IsNew reports whether the volume is a persistent one that Berth creates.
func (x *Volume) IsNew() bool { return x.GetClaim() == "" && !x.GetScratch() && !x.GetSharedMemory() }
