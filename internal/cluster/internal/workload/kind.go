package workload

import (
	"fmt"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A Checker says why a cluster can never accept a workload of its kind. The
// capabilities are nil for a cluster that has not been reached yet.
type Checker interface {
	Check(w Workload, capabilities *berthv1.Capabilities) Violations
}

// A Kind is a long-running kind of deployment. Its methods are pure.
type Kind interface {
	Checker
	// Render returns what the cluster has once the revision has taken over.
	Render(w Workload, live Live) []Object
	// Plan says what the cluster should have next, given what it has.
	Plan(w Workload, live Live) Plan
	// Observe says how far the revision has got.
	Observe(w Workload, live Live, now time.Time) Progress
}

// A Runner is a kind that runs to completion. Its methods are pure, and take
// the workload of one run.
type Runner interface {
	Checker
	// Render returns the run's object, with spec.suspend set. Its name is the
	// same on every try, so the API server itself refuses a second one.
	Render(w Workload) Object
	// Companions returns what else the run needs, and goes when it does.
	Companions(w Workload) []Object
	// Suspended reports whether the object has yet to be released.
	Suspended(object Object) bool
	// Finished reports whether it has ended by itself.
	Finished(object Object) bool
	// Observe returns the run's status, given the last one.
	Observe(w Workload, last *berthv1.RunStatus, object Object, live Live, now time.Time) *berthv1.RunStatus
}

// A Plan is the next step towards a revision.
type Plan struct {
	// Apply is everything that the deployment should have. What Berth applied
	// before and is missing here is deleted.
	Apply []Object
	// Inherit, if set, is given each object that is about to overwrite a live
	// one, to copy what must be sent back as the cluster has it.
	Inherit func(object, live Object)
	// Replace lists live objects that cannot be changed into their counterparts
	// in Apply. They are deleted first, and their dependents stay.
	Replace []Object
	// Evict lists derived objects, such as pods, that hold up the rollout.
	Evict []Object
	// Grow gives claims, by name, a larger size.
	Grow map[string]resource.Quantity
	// Annotate changes objects that a controller has derived from Berth's.
	Annotate []Annotation
	// NewPods is set if the revision replaces pods that the cluster has been asked for.
	NewPods bool
}

// An Annotation is to be set on a live object, now or later.
type Annotation struct {
	Object     Object
	Key, Value string
	NotBefore  time.Time
}

// Progress is how far a revision has got.
type Progress struct {
	// Done is set when the revision has taken over, with the replicas that it needs.
	Done bool
	// Repaired is set if this pass has set right what someone had changed.
	Repaired bool
	// Step says what is awaited if not.
	Step string
	// Problem is what is wrong with the revision's pods, if anything.
	Problem *Problem

	URL                     string
	ServingRevision         int32
	Replicas, ReadyReplicas int32
	Traffic                 []*berthv1.TrafficStatus
	// Digests are those of the revision's images, by container.
	Digests map[string]string
	// Watched are the revision's own pods, during a step of a guarded update.
	Watched []*corev1.Pod
}

// A Problem is a cause, in words for the user.
type Problem struct {
	Reason, Message string
	// Container is the one at fault, unless that is the main one.
	Container string
	// Fatal is set if waiting is not expected to help.
	Fatal bool
	// ExitCode and LogLines are those of the container that failed, if one did.
	ExitCode *int32
	LogLines []string
}

// Violations are the fields that keep a spec from being accepted.
type Violations []*errdetails.BadRequest_FieldViolation

// Add records one.
func (v *Violations) Add(field, format string, args ...any) {
	*v = append(*v, &errdetails.BadRequest_FieldViolation{Field: field, Description: fmt.Sprintf(format, args...)})
}
