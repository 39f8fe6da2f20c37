package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/explain"
)

var errTimeout = errors.New("timed out")

// waitOptions are the flags of a command that waits.
type waitOptions struct {
	skip    bool
	timeout time.Duration
}

func (o *waitOptions) addTimeout(cmd *cobra.Command) {
	cmd.Flags().Func("timeout", "stop waiting after this `duration`, such as 10m (default no limit)", func(value string) (err error) {
		if o.timeout, err = time.ParseDuration(value); err != nil || o.timeout < 0 {
			return errors.New("must be a duration such as 90s or 10m")
		}
		return nil
	})
}

func (o *waitOptions) addFlags(cmd *cobra.Command) {
	o.addTimeout(cmd)
	cmd.Flags().BoolVar(&o.skip, "no-wait", false, "return once the server has accepted the request")
}

// An outcome is what has become of a deployment that is followed.
type outcome struct {
	latest *berthv1.Deployment
	gone   bool
	// watched is set once the watch has mentioned it.
	watched bool
	// shown is the last line of progress about it.
	shown string
}

// A follower tracks deployments until each is done or gone.
type follower struct {
	scope    ref
	done     func(*berthv1.Deployment) bool
	progress *progress
	// pending is by uid, so that a namesake created later is not mistaken for one.
	pending map[string]*outcome
}

// follow shows the progress of deployments until each is done or gone. The
// outcomes are in their order, and hold the latest news on a timeout too.
func (s *session) follow(ctx context.Context, deployments []*berthv1.Deployment, timeout time.Duration, done func(*berthv1.Deployment) bool) ([]*outcome, error) {
	if timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	f := follower{scope: commonScope(deployments), done: done, progress: startProgress(s.cmd), pending: map[string]*outcome{}}
	defer f.progress.stop()

	outcomes := make([]*outcome, len(deployments))
	for i, d := range deployments {
		outcomes[i] = &outcome{latest: d}
		f.pending[d.GetUid()] = outcomes[i]
		f.update(outcomes[i], d)
	}

	err := f.watch(ctx, s.api)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = f.leave(outcomes, fmt.Errorf("%w after %s", errTimeout, timeout))
	case errors.Is(err, context.Canceled):
		err = f.leave(outcomes, errors.New("stopped waiting"))
	}
	return outcomes, err
}

func (f *follower) watch(ctx context.Context, api *client.Client) error {
	if len(f.pending) == 0 {
		return nil
	}
	request := &berthv1.WatchDeploymentsRequest{Project: f.scope.project, Environment: f.scope.environment, Name: f.scope.name}
	for event, err := range api.Watch(ctx, request) {
		if err != nil {
			return err
		}
		if f.handle(event); len(f.pending) == 0 {
			break
		}
	}
	return nil
}

func (f *follower) handle(event *berthv1.WatchDeploymentsResponse) {
	switch o := f.pending[event.GetDeployment().GetUid()]; {
	case event.GetType() == client.WatchInterrupted:
		f.progress.note(reconnecting)
	case event.GetType() == berthv1.WatchSynced:
		// What the snapshot lacks was deleted before the watch began.
		for _, o := range f.pending {
			if !o.watched {
				f.lose(o)
			}
		}
	case o == nil:
	case event.GetType() == berthv1.WatchDeleted:
		f.lose(o)
	default:
		o.watched = true
		f.update(o, event.GetDeployment())
	}
}

const reconnecting = "lost the connection to the server; reconnecting"

func (f *follower) update(o *outcome, d *berthv1.Deployment) {
	label := f.scope.label(d)
	switch {
	case d.GetGeneration() < o.latest.GetGeneration():
		return
	case d.GetRevision() == o.latest.GetRevision() && d.GetStatus().GetRollout() != nil:
		// Steering a rollout takes a generation, and is part of the same change.
	case d.GetGeneration() > o.latest.GetGeneration() && d.GetStatus().GetPhase() != berthv1.PhaseDeleting:
		f.progress.note(fmt.Sprintf("%s: superseded by a newer change; following that instead (revision %d)", label, d.GetRevision()))
	}
	o.latest = d
	if line := label + ": " + explain.Summary(d); line != o.shown {
		o.shown = line
		f.progress.note(line)
		if status := d.GetStatus(); status.GetPhase() == berthv1.PhaseDeleting && status.GetReason() == berthv1.ReasonClusterUnreachable {
			f.progress.note("  if the cluster is gone for good: " + refOf(d).command("delete") + " --abandon")
		} else if next := explain.NextOfRollout(d, refOf(d).command); next != "" && status.GetRollout().UnderWay() {
			f.progress.note("  next: " + next)
		}
	}
	if f.done(d) {
		delete(f.pending, d.GetUid())
	}
}

func (f *follower) lose(o *outcome) {
	o.gone = true
	delete(f.pending, o.latest.GetUid())
}

// leave explains that to stop waiting undoes nothing.
func (f *follower) leave(outcomes []*outcome, why error) error {
	errs := []error{why}
	for _, o := range outcomes {
		if d := o.latest; f.pending[d.GetUid()] != nil {
			errs = append(errs, fmt.Errorf("%s carries on: %s\n  next: %s", f.scope.label(d), explain.Summary(d), refOf(d).command("describe")))
		}
	}
	return errors.Join(errs...)
}
