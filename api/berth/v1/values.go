package berthv1

// The kinds of deployment.
const (
	KindService  = "service"
	KindStateful = "stateful"
	KindJob      = "job"
	KindSpark    = "spark"
)

// What runs a service.
const (
	RuntimeKnative    = "knative"
	RuntimeKubernetes = "kubernetes"
)

// How an update replaces pods.
const (
	StrategySurge    = "surge"
	StrategyRolling  = "rolling"
	StrategyRecreate = "recreate"
)

// What a plan does to a deployment or an object.
const (
	ActionNone    = "none"
	ActionCreate  = "create"
	ActionUpdate  = "update"
	ActionReplace = "replace"
	ActionDelete  = "delete"
)

// The roles, each of which may do all that the one before may.
const (
	RoleViewer   = "viewer"
	RoleDeployer = "deployer"
	RoleAdmin    = "admin"
)

// The types of a Difference.
const (
	DifferenceChanged        = "changed"
	DifferenceReplaced       = "replaced"
	DifferenceRemoved        = "removed"
	DifferenceUnknown        = "unknown"
	DifferenceRunFound       = "run_found"
	DifferenceRunUncertain   = "run_uncertain"
	DifferenceScheduleMissed = "schedule_missed"
	DifferenceVolumesSpared  = "volumes_spared"
)

// The decisions on a Difference.
const (
	DecisionKeep      = "keep"
	DecisionOverwrite = "overwrite"
	DecisionUndecided = "undecided"
)

// ReasonSignIn is that of the google.rpc.ErrorInfo in an UNAUTHENTICATED error. Its
// metadata says where people sign in: issuer, client_id, and scopes with spaces between them.
const ReasonSignIn = "SIGN_IN"

// How a machine is paid for.
const (
	MarketOnDemand = "on_demand"
	MarketSpot     = "spot"
)

// The results of an environment's checks.
const (
	CheckOK      = "ok"
	CheckWarning = "warning"
	CheckFailed  = "failed"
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
	ReasonBooting            = "booting"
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
	ReasonEnvironmentPaused  = "environment_paused"
	ReasonKept               = "kept"
	ReasonGateFailed         = "gate_failed"
	ReasonNoData             = "no_data"
	ReasonAborted            = "aborted"
	ReasonExpired            = "expired"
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
	EventHeld            = "held"
	EventResumed         = "resumed"
	EventDriftFound      = "drift_found"
	EventDriftRepaired   = "drift_repaired"
	EventRollout         = "rollout"
	EventExpired         = "expired"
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

// ServicePort is where a service answers within its cluster.
const ServicePort = 80

// MainContainer is the name of the container that runs a spec's image.
const MainContainer = "main"

// All stands for every project or every environment in a list or watch.
const All = "-"
