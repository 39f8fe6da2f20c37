package platform

import (
	"context"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// heartbeat is well within the minute after which proxies drop a quiet connection.
const heartbeat = 15 * time.Second

// WatchDeployments sends a snapshot, a marker, and then changes and heartbeats until ctx ends.
func (p *Platform) WatchDeployments(ctx context.Context, request *berthv1.WatchDeploymentsRequest, send func(*berthv1.WatchDeploymentsResponse) error) error {
	filter, err := p.filter(ctx, store.KeyOf(request), request.GetLabelSelector())
	if err != nil {
		return err
	}
	changes := p.feed.Subscribe(func(change store.Change) bool { return change.Name != "" && !change.Run && filter.Covers(change.Key) })
	defer changes.Close()
	ticker := p.clock.NewTicker(heartbeat)
	defer ticker.Stop()

	w := watch{store: p.store, send: send, sent: map[store.Key]string{}}
	if _, err := w.read(ctx, filter, berthv1.WatchSnapshot); err != nil {
		return err
	}
	err = send(&berthv1.WatchDeploymentsResponse{Type: berthv1.WatchSynced})
	for err == nil {
		select {
		case <-changes.Ready():
			err = w.catchUp(ctx, filter, changes)
		case <-ticker.C():
			err = send(&berthv1.WatchDeploymentsResponse{Type: berthv1.WatchHeartbeat})
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
}

// A watch sends rows as they are when it reads them, not as they were when
// they changed. So a slow client skips states, and never ends on an old one.
type watch struct {
	store *store.Store
	send  func(*berthv1.WatchDeploymentsResponse) error
	// sent has the uid of each deployment that the client takes to exist.
	sent map[store.Key]string
}

func (w *watch) catchUp(ctx context.Context, filter store.Filter, changes *store.Subscription) error {
	keys, missed := changes.Take()
	if missed {
		return w.resync(ctx, filter)
	}
	for _, filter.Key = range keys {
		found, err := w.read(ctx, filter, berthv1.WatchChanged)
		if err == nil && len(found) == 0 {
			err = w.forget(filter.Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *watch) resync(ctx context.Context, filter store.Filter) error {
	found, err := w.read(ctx, filter, berthv1.WatchChanged)
	for key := range w.sent {
		if err == nil && !found[key] {
			err = w.forget(key)
		}
	}
	return err
}

// read sends the deployments that match, and returns their keys.
func (w *watch) read(ctx context.Context, filter store.Filter, messageType string) (map[store.Key]bool, error) {
	found := map[store.Key]bool{}
	for page := (&berthv1.ListDeploymentsRequest{}); ; {
		deployments, next, err := w.store.Deployments(ctx, filter, page)
		if err != nil {
			return nil, err
		}
		for _, d := range deployments {
			found[store.KeyOf(d)] = true
			if err := w.tell(messageType, d); err != nil {
				return nil, err
			}
		}
		if page.PageToken = next; next == "" {
			return found, nil
		}
	}
}

func (w *watch) tell(messageType string, d *berthv1.Deployment) error {
	key := store.KeyOf(d)
	if w.sent[key] != d.GetUid() {
		// If the client knows one of this name, it was deleted between two reads.
		if err := w.forget(key); err != nil {
			return err
		}
	}
	w.sent[key] = d.GetUid()
	return w.send(&berthv1.WatchDeploymentsResponse{Type: messageType, Deployment: d})
}

func (w *watch) forget(key store.Key) error {
	uid, known := w.sent[key]
	if !known {
		return nil
	}
	delete(w.sent, key)
	return w.send(&berthv1.WatchDeploymentsResponse{
		Type:       berthv1.WatchDeleted,
		Deployment: &berthv1.Deployment{Project: key.Project, Environment: key.Environment, Name: key.Name, Uid: uid},
	})
}
