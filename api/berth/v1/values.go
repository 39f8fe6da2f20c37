package berthv1

// The kinds of deployment.
const (
	KindService  = "service"
	KindStateful = "stateful"
	KindJob      = "job"
)

// What starts a job's runs.
const (
	TriggerApply    = "apply"
	TriggerManual   = "manual"
	TriggerSchedule = "schedule"
)

// The phases of deployments and runs.
const (
	PhasePending   = "pending"
	PhaseDeploying = "deploying"
	PhaseReady     = "ready"
	PhaseDegraded  = "degraded"
	PhaseRunning   = "running"
	PhaseSucceeded = "succeeded"
	PhaseFailed    = "failed"
	PhaseCancelled = "cancelled"
	PhaseStopped   = "stopped"
	PhaseDeleting  = "deleting"
)

// The reasons in a status. docs/status.md says what to do about each.
const (
	ReasonImagePull          = "image_pull"
	ReasonCrash              = "crash"
	ReasonOutOfMemory        = "out_of_memory"
	ReasonCannotStart        = "cannot_start"
	ReasonProbeFailing       = "probe_failing"
	ReasonUnschedulable      = "unschedulable"
	ReasonQuota              = "quota"
	ReasonVolume             = "volume"
	ReasonEvicted            = "evicted"
	ReasonDeadlineExceeded   = "deadline_exceeded"
	ReasonReplicasMissing    = "replicas_missing"
	ReasonRejected           = "rejected"
	ReasonConflict           = "conflict"
	ReasonLost               = "lost"
	ReasonQueued             = "queued"
	ReasonCancelled          = "cancelled"
	ReasonSuperseded         = "superseded"
	ReasonClusterUnreachable = "cluster_unreachable"
	ReasonClusterError       = "cluster_error"
)

// The types of a deployment's conditions.
const (
	ConditionApplied   = "applied"
	ConditionAvailable = "available"
)

// The types of event, besides the phases.
const (
	EventCreated         = "created"
	EventUpdated         = "updated"
	EventDeleteRequested = "delete_requested"
	EventStopRequested   = "stop_requested"
	EventRunRequested    = "run_requested"
	EventCancelRequested = "cancel_requested"
	EventDeleted         = "deleted"
)

// The types of message on a watch.
const (
	WatchSnapshot  = "snapshot"
	WatchSynced    = "synced"
	WatchChanged   = "changed"
	WatchDeleted   = "deleted"
	WatchHeartbeat = "heartbeat"
)

// PullSecretKey is where an image pull secret has its Docker config.json.
const PullSecretKey = ".dockerconfigjson"

// All stands for every project or every environment in a list or watch.
const All = "-"

// Kind returns the kind that the spec sets, or "" if it sets none.
func (x *Spec) Kind() string {
	switch {
	case x.GetService() != nil:
		return KindService
	case x.GetStateful() != nil:
		return KindStateful
	case x.GetJob() != nil:
		return KindJob
	}
	return ""
}
