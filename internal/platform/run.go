package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// maxOpenRuns bounds the work of one pass, which looks at each.
const maxOpenRuns = 1000

// PutRun starts a run of a job's newest revision. The caller chooses the id, so
// that it can repeat a call whose answer it did not get.
func (p *Platform) PutRun(ctx context.Context, request *berthv1.PutRunRequest) (*berthv1.Run, error) {
	key, given := store.KeyOf(request), request.GetRun()
	var v Violations
	if v.matchPath("id", given.GetId(), request.GetId()); v != nil {
		return nil, v
	}
	run := &berthv1.Run{Id: request.GetId(), Trigger: berthv1.TriggerManual, Author: Caller(ctx), Args: given.GetArgs(), Env: given.GetEnv()}
	put := p.putHere
	if key.Environment == berthv1.All {
		put = p.place
	}
	run, err := put(ctx, key, run, given.GetPlacement())
	if err != nil {
		return nil, p.missingIn(ctx, err, "deployment", key)
	}
	return shown(ctx, key.Project, run), nil
}

func (p *Platform) putHere(ctx context.Context, key store.Key, run *berthv1.Run, placement *berthv1.Placement) (stored *berthv1.Run, err error) {
	err = p.store.Transact(ctx, func(tx *store.Store) error {
		d, err := lockJob(ctx, tx, key)
		if err != nil {
			return err
		}
		if stored, err = repeated(ctx, tx, key, run); err != nil || stored != nil {
			return err
		}
		if placement != nil {
			return Invalid("placement", "needs the environment %q, not %q", berthv1.All, key.Environment)
		}
		stored = run
		return p.startByHand(ctx, tx, d, run)
	})
	return stored, err
}

// repeated returns the run that an earlier call with this id has started, or nil.
func repeated(ctx context.Context, s *store.Store, key store.Key, asked *berthv1.Run) (*berthv1.Run, error) {
	all, err := s.RunsByID(ctx, key, asked.GetId())
	// Runs that were asked of named environments have nothing to do with each other.
	if key.Environment != berthv1.All {
		own := slices.IndexFunc(all, func(run *store.Run) bool { return run.GetEnvironment() == key.Environment && !run.Moved })
		if own >= 0 {
			all = all[own : own+1]
		} else {
			all = slices.DeleteFunc(all, func(run *store.Run) bool { return run.GetPlacement() == nil })
		}
	}
	if err != nil || len(all) == 0 {
		return nil, err
	}
	switch stored, err := current(permitted(ctx, key.Project, berthv1.RoleViewer, all)); {
	case err != nil:
		return nil, err
	case stored == nil:
		return nil, refuse(ErrExists, "run %q already exists, in an environment in which %s has no role; choose another id", asked.GetId(), Caller(ctx))
	case !stored.GetRecovered() && (!slices.Equal(stored.GetArgs(), asked.GetArgs()) || !maps.Equal(stored.GetEnv(), asked.GetEnv())):
		return nil, refuse(ErrExists, "run %q already exists, with other args or env; choose another id", asked.GetId())
	default:
		return stored.Run, nil
	}
}

func lockJob(ctx context.Context, tx *store.Store, key store.Key) (*berthv1.Deployment, error) {
	d, _, err := lockDeployment(ctx, tx, key, "")
	switch {
	case err != nil:
		return nil, err
	case !d.HasRuns():
		return nil, errNoRuns(d.Deployment)
	}
	return d.Deployment, nil
}

func errNoRuns(d *berthv1.Deployment) error {
	return refuse(ErrConflict, "only a job or Spark deployment has runs, and %q is of kind %s", d.GetName(), d.GetKind())
}

func (p *Platform) startByHand(ctx context.Context, tx *store.Store, d *berthv1.Deployment, run *berthv1.Run) error {
	revision, err := admit(ctx, tx, d, run)
	if err != nil {
		return err
	}
	if err := p.start(ctx, tx, d, revision, run); err != nil {
		return err
	}
	// The generation stays, as the deployment has not changed.
	status := d.GetStatus()
	if status.Run = run.GetId(); revision.GetSpec().RunPolicy().GetTrigger() == berthv1.TriggerApply {
		pending(status, p.now()).Settled = false
	}
	return tx.SetStatus(ctx, d, status)
}

// admit returns the revision that a new run would be of, unless the job refuses the run.
func admit(ctx context.Context, tx *store.Store, d *berthv1.Deployment, run *berthv1.Run) (*berthv1.Revision, error) {
	if d.GetStopped() {
		return nil, refuse(ErrConflict, "job %q is stopped in environment %q; start it", d.GetName(), d.GetEnvironment())
	}
	revision, err := tx.Revision(ctx, d.GetUid(), d.GetRevision())
	if err != nil {
		return nil, err
	}
	if v := checkRun(run, revision.GetSpec()); v != nil {
		return nil, v
	}
	if open, err := tx.CountOpenRuns(ctx, d.GetUid()); err != nil || open >= maxOpenRuns {
		return nil, cmp.Or(err, refuse(ErrConflict, "job %q has %d runs that are not over, which is the limit; wait for some, or cancel them", d.GetName(), open))
	}
	return revision, nil
}

func checkRun(run *berthv1.Run, spec *berthv1.Spec) (v Violations) {
	if prefix := triggerOf(run.GetId()); prefix != berthv1.TriggerManual {
		v.Add("id", "must not start with %s-, which names the runs that Berth starts", prefix)
	}
	for _, name := range slices.Sorted(maps.Keys(run.GetEnv())) {
		if spec.GetSecretEnv()[name] != nil {
			v.Add(fmt.Sprintf("env[%q]", name), "is in the spec's secret_env")
		}
	}
	if size := proto.Size(&berthv1.Run{Args: run.GetArgs(), Env: run.GetEnv()}); size > maxSpecBytes {
		v.Add("env", "takes %d KiB with args, and the limit is %d KiB", (size+1023)>>10, maxSpecBytes>>10)
	}
	return v
}

// start stores a run of a revision, with today's secrets.
func (p *Platform) start(ctx context.Context, tx *store.Store, d *berthv1.Deployment, revision *berthv1.Revision, run *berthv1.Run) error {
	versions, unmet, err := p.pin(ctx, tx, d, revision)
	if err := cmp.Or(err, unmet.Err()); err != nil {
		return err
	}
	now := timestamppb.New(p.now())
	run.Environment, run.Revision, run.Secrets = d.GetEnvironment(), revision.GetNumber(), versions
	run.CreateTime, run.Status = cmp.Or(run.GetCreateTime(), now), &berthv1.RunStatus{Phase: berthv1.PhasePending}
	if err := tx.AddRun(ctx, d.GetUid(), run); err != nil {
		return err
	}
	if moves := run.GetPlacement().GetMoves(); len(moves) > 0 {
		return record(ctx, tx, d, moveEvent(run, moves[len(moves)-1]))
	}
	return record(ctx, tx, d, runEvent(berthv1.EventRunRequested, run, run.GetAuthor(), now))
}

// CancelRun marks a run for the worker to stop. One that is over stays as it is.
func (p *Platform) CancelRun(ctx context.Context, request *berthv1.CancelRunRequest) (*berthv1.Run, error) {
	for {
		d, run, err := p.findRun(ctx, store.KeyOf(request), request.GetId(), berthv1.RoleDeployer)
		switch {
		case err != nil:
			return nil, err
		case run.Moved:
			return nil, refuse(ErrConflict, "run %q cannot be cancelled from here: %s", run.GetId(), run.GetStatus().GetMessage())
		case run.RemoveTime != nil || run.CancelledBy != "":
			return shown(ctx, d.GetProject(), run.Run), nil
		}
		ctx := auditedIn(ctx, d)
		err = p.store.Transact(ctx, func(tx *store.Store) error {
			if err := tx.CancelRun(ctx, d.GetUid(), run.GetId(), Caller(ctx)); err != nil {
				return err
			}
			return record(ctx, tx, d, runEvent(berthv1.EventCancelRequested, run.Run, Caller(ctx), timestamppb.New(p.now())))
		})
		// Else it has changed since it was read. It may have moved, and is then to be stopped there.
		if !errors.Is(err, store.ErrNotFound) {
			return shown(ctx, d.GetProject(), run.Run), err
		}
	}
}

func runEvent(eventType string, run *berthv1.Run, author string, at *timestamppb.Timestamp) *berthv1.Event {
	return &berthv1.Event{Type: eventType, Message: "run " + run.GetId(), Revision: run.GetRevision(), Author: author, CreateTime: at}
}
