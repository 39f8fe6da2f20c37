package workload

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// ForRun returns the workload with a run's own arguments, variables and secrets.
func (w Workload) ForRun(run *berthv1.Run) Workload {
	w.Run, w.Revision = run.GetId(), proto.CloneOf(w.Revision)
	w.Revision.Secrets = run.GetSecrets()
	w.Spec().Env = labels.Merge(w.Spec().GetEnv(), run.GetEnv())
	if len(run.GetArgs()) > 0 {
		w.Spec().Args = run.GetArgs()
	}
	return w
}

// RunMeta returns the metadata for a run's object, with a name of at most that length.
func (w Workload) RunMeta(length int) metav1.ObjectMeta {
	const hashed = 8
	meta := w.Meta(fmt.Sprintf("%.*s-%.*s", length-hashed-1, w.Deployment.GetName(), hashed, Hash([]string{w.Deployment.GetUid(), w.Run})))
	meta.Labels[LabelRun] = w.Run
	return meta
}

// Finish gives a run's status its outcome.
func Finish(status *berthv1.RunStatus, phase string, at time.Time) {
	status.Phase, status.Settled, status.FinishTime = phase, true, timestamppb.New(at)
	status.ActivePods, status.RunningPods = 0, 0
}

// Explain puts a problem, which may be nil, into a run's status.
func Explain(status *berthv1.RunStatus, problem *Problem) *berthv1.RunStatus {
	if problem != nil {
		status.Reason, status.Message, status.Container = problem.Reason, problem.Message, problem.Container
		status.ExitCode, status.LastLogLines = problem.ExitCode, problem.LogLines
	}
	return status
}

// Overdue is the problem of a run that has passed its deadline, given its last status.
func (w Workload) Overdue(last *berthv1.RunStatus) *Problem {
	message := fmt.Sprintf("the run passed its deadline of %s", w.Spec().RunPolicy().GetDeadline())
	// The pods that could have told why may be gone.
	if last.GetPhase() == berthv1.PhasePending && last.GetReason() != "" {
		message += "; before that: " + last.GetMessage()
	}
	return &Problem{Reason: berthv1.ReasonDeadlineExceeded, Message: message}
}
