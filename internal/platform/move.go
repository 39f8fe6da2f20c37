package platform

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

const (
	// MovePatience is how long a run waits in an environment before it may leave.
	MovePatience = 10 * time.Second
	maxMoves     = 3
)

// Arrival returns when a run came to its environment.
func Arrival(run *berthv1.Run) time.Time {
	if moves := run.GetPlacement().GetMoves(); len(moves) > 0 {
		return moves[len(moves)-1].GetTime().AsTime()
	}
	return run.GetCreateTime().AsTime()
}

// A Review is one look, by the worker of a job's environment, at where else the job's
// placed runs could go. It asks each cluster once. That a run may leave is the worker's to know.
type Review struct {
	*canvass
	job *berthv1.Deployment
	// judged holds until a run has moved.
	judged map[string]*prospect
}

// Review starts one.
func (p *Platform) Review(job *berthv1.Deployment) *Review {
	return &Review{canvass: p.newCanvass(store.KeyOf(job)), job: job, judged: map[string]*prospect{}}
}

// destinations returns the candidates that a run has not been in. It never goes
// back, since the row that it has left there is what keeps a stray from starting.
func (r *Review) destinations(run *store.Run) []string {
	return slices.DeleteFunc(run.GetPlacement().CandidateNames(), func(name string) bool {
		return name == r.job.GetEnvironment() || hasLeft(run.Run, name)
	})
}

func hasLeft(run *berthv1.Run, environment string) bool {
	return slices.ContainsFunc(run.GetPlacement().GetMoves(), func(m *berthv1.PlacementMove) bool { return m.GetSource() == environment })
}

// Visit asks the clusters that a run could go to. It has to come before Move, and outside of a transaction.
func (r *Review) Visit(ctx context.Context, run *store.Run) error {
	return r.visit(ctx, r.destinations(run))
}

// Target returns the environment that a waiting run is better off in, or else why there is none.
func (r *Review) Target(ctx context.Context, run *store.Run) (target, obstacle string, err error) {
	names := r.destinations(run)
	switch {
	case len(run.GetPlacement().GetMoves()) >= maxMoves:
		return "", fmt.Sprintf("it has moved %d times, which is the limit", maxMoves), nil
	case len(names) == 0:
		return "", "it has no candidate that it has not been in", nil
	}
	if err := r.Visit(ctx, run); err != nil {
		return "", "", err
	}
	ranked := make([]*prospect, len(names))
	for i, name := range names {
		if r.judged[name] == nil {
			if r.judged[name], err = r.judge(ctx, r.store, name, &berthv1.Run{}); err != nil {
				return "", "", err
			}
		}
		ranked[i] = r.judged[name]
	}
	rank(ranked, run.GetPlacement().GetPrefer())

	needed := berthv1.CandidateUnknown
	if run.ObjectUID != "" {
		needed = berthv1.CandidateNow // It gives up its place before the cluster's scheduler.
	}
	stranded := r.job.GetStopped() || run.GetStatus().GetReason() == berthv1.ReasonClusterUnreachable
	var outlooks []string
	for _, c := range ranked {
		switch {
		case !c.atLeast(needed):
			outlooks = append(outlooks, c.outlook())
		case c.ahead > 0 && !stranded: // Or a whole queue would move for the one place that is free.
			outlooks = append(outlooks, c.GetEnvironment()+" has runs waiting")
		default:
			return c.GetEnvironment(), "", nil
		}
	}
	return "", strings.Join(outlooks, ", and "), nil
}

// Move hands a run over, in the worker's transaction, or says why the target will not do after all.
// What stays is over and due for removal, so no Job of it can be put on record, and none be released.
func (r *Review) Move(ctx context.Context, tx *store.Store, run *store.Run, target string) (obstacle string, err error) {
	clear(r.judged)
	if _, err := tx.LockProject(ctx, r.job.GetProject()); err != nil {
		return "", err
	}
	// The job may be being deleted, or the run cancelled, since the pass has read them.
	job, err := tx.Deployment(ctx, r.key)
	if err != nil {
		return "", err
	}
	left, err := tx.LockRun(ctx, r.job.GetUid(), run.GetId())
	if err != nil {
		return "", err
	}
	if job.GetGeneration() != r.job.GetGeneration() || left.CancelledBy != "" || left.RemoveTime != nil || left.ObjectUID != run.ObjectUID || left.MovingTo != run.MovingTo {
		return "", store.ErrNotFound
	}

	moved := &berthv1.Run{
		Id: run.GetId(), Trigger: run.GetTrigger(), Author: run.GetAuthor(), CreateTime: run.GetCreateTime(),
		Args: run.GetArgs(), Env: run.GetEnv(), Placement: proto.CloneOf(run.GetPlacement()),
	}
	ranked, err := r.rankFor(ctx, tx, run, target)
	if err != nil {
		return "", err
	}
	if !ranked[0].atLeast(berthv1.CandidateLater) {
		return ranked[0].outlook(), nil
	}
	d, err := lockJob(ctx, tx, in(r.key, target))
	if err != nil {
		return "", err
	}
	move := &berthv1.PlacementMove{Source: r.job.GetEnvironment(), Target: target, Reason: run.GetStatus().GetReason(), Time: timestamppb.New(r.now())}
	moved.Placement.Moves = append(moved.Placement.Moves, move)
	recordChoice(moved.GetPlacement(), ranked)
	if err := r.startByHand(ctx, tx, d, moved); err != nil {
		return "", err
	}
	if err := leave(ctx, tx, r.job, left, move); err != nil {
		return "", err
	}
	*run = *left
	return "", nil
}

// rankFor judges all of a run's candidates anew, and puts the target first.
func (r *Review) rankFor(ctx context.Context, tx *store.Store, run *store.Run, target string) (ranked []*prospect, err error) {
	for _, name := range run.GetPlacement().CandidateNames() {
		c := &prospect{PlacementCandidate: &berthv1.PlacementCandidate{Environment: name, Verdict: berthv1.CandidateLater, Message: run.GetStatus().GetMessage()}}
		switch {
		case hasLeft(run.Run, name):
			c.Verdict, c.Message = berthv1.CandidateUnavailable, "the run has left it, and does not go back"
		case name != r.job.GetEnvironment():
			if c, err = r.judge(ctx, tx, name, run.Run); err != nil {
				return nil, err
			}
		case run.GetStatus().GetReason() == berthv1.ReasonClusterUnreachable:
			c.Verdict = berthv1.CandidateUnreachable
		case r.job.GetStopped():
			c.Verdict = berthv1.CandidateUnavailable
		}
		ranked = append(ranked, c)
	}
	rank(ranked, run.GetPlacement().GetPrefer())
	i := slices.IndexFunc(ranked, func(c *prospect) bool { return c.GetEnvironment() == target })
	return slices.Concat(ranked[i:i+1], ranked[:i], ranked[i+1:]), nil
}

// leave ends a run in the environment that it has moved from, which frees its quota and its secrets.
func leave(ctx context.Context, tx *store.Store, d *berthv1.Deployment, run *store.Run, move *berthv1.PlacementMove) error {
	run.Placement.Moves = append(run.Placement.Moves, move)
	run.Moved, run.MovingTo, run.RemoveTime = true, "", new(move.GetTime().AsTime())
	run.Status = &berthv1.RunStatus{
		Phase: berthv1.PhaseCancelled, Settled: true, FinishTime: move.GetTime(),
		Reason: berthv1.ReasonMoved, Message: fmt.Sprintf("it has moved to environment %q", move.GetTarget()),
	}
	if err := tx.SaveRun(ctx, d.GetUid(), run); err != nil {
		return err
	}
	return tx.AddEvent(ctx, d, moveEvent(run.Run, move))
}

func moveEvent(run *berthv1.Run, move *berthv1.PlacementMove) *berthv1.Event {
	event := runEvent(berthv1.EventRunMoved, run, "", move.GetTime())
	event.Reason, event.Message = move.GetReason(), fmt.Sprintf("run %s, from %s to %s", run.GetId(), move.GetSource(), move.GetTarget())
	return event
}
