package platform

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// expiry stands for the caller in a run that an expiry has cancelled.
const expiry = "its deployment's expire_after"

// renew starts a deployment's expire_after anew. A stopped one's begins when it is started.
func renew(d *berthv1.Deployment, now time.Time) {
	switch {
	case d.GetExpireAfter() == "":
		d.ExpireTime = nil
	case !d.GetStopped():
		d.ExpireTime = timestamppb.New(now.Add(duration(d.GetExpireAfter())))
	}
}

// expiryChange says how a PUT changes expire_after, or "".
func expiryChange(d, given *berthv1.Deployment) string {
	switch given.GetExpireAfter() {
	case d.GetExpireAfter():
		return ""
	case "":
		return "it no longer expires"
	}
	return "it now expires after " + given.GetExpireAfter()
}

// Expire stops a deployment whose time is up, if it still is, in the worker's
// transaction. Unlike a stop it cancels the runs, which are what holds a job's GPUs.
func (p *Platform) Expire(ctx context.Context, tx *store.Store, key store.Key) error {
	d, _, err := lockDeployment(ctx, tx, key, "")
	if err != nil || d.GetStopped() || d.GetExpireTime() == nil || d.GetExpireTime().AsTime().After(p.now()) {
		return err
	}
	runs, err := tx.OpenRuns(ctx, d.GetUid(), p.now())
	if err != nil {
		return err
	}
	for _, run := range runs {
		if err := ignore(tx.CancelRun(ctx, d.GetUid(), run.GetId(), expiry), store.ErrNotFound); err != nil {
			return err
		}
	}
	return p.stop(ctx, tx, d, &berthv1.Event{Type: berthv1.EventExpired, Message: "its expire_after of " + d.GetExpireAfter() + " has ended"})
}
