package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// WatchInterrupted is the type of the message that Watch adds when it has lost
// the server. A new snapshot and marker follow once the server is back.
const WatchInterrupted = "interrupted"

// Watch streams deployments until ctx ends or the server refuses; that error is
// the last thing that it yields. It reconnects for as long as it takes, and
// reports what was deleted in the meantime as deleted. A server that was never
// reached is an error at once.
func (c *Client) Watch(ctx context.Context, request *berthv1.WatchDeploymentsRequest) iter.Seq2[*berthv1.WatchDeploymentsResponse, error] {
	return func(yield func(*berthv1.WatchDeploymentsResponse, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		w := watch{yield: yield, known: map[string]*berthv1.Deployment{}}
		for {
			stream, err := c.Deployments.WatchDeployments(ctx, request)
			if err == nil {
				err = w.relay(stream)
			}
			if deadline, ok := ctx.Deadline(); ok && time.Now().After(deadline) {
				<-ctx.Done() // The server keeps the deadline too, and its timer may fire first.
			}
			switch {
			case errors.Is(err, errStopped):
				return
			case ctx.Err() != nil:
				yield(nil, ctx.Err())
				return
			// A server that shuts down in good order ends or cancels its streams.
			case !c.mayReturn(err) && !errors.Is(err, io.EOF) && status.Code(err) != codes.Canceled:
				yield(nil, err)
				return
			case !w.interrupt():
				return
			}
			pause(ctx)
		}
	}
}

var errStopped = errors.New("the consumer left the loop")

// watch is what outlives one stream.
type watch struct {
	yield func(*berthv1.WatchDeploymentsResponse, error) bool
	// known has, by uid, the deployments that the consumer takes to exist.
	known       map[string]*berthv1.Deployment
	interrupted bool
}

// relay passes one stream on, and returns why it ended.
func (w *watch) relay(stream berthv1.DeploymentService_WatchDeploymentsClient) error {
	inSnapshot := map[string]bool{}
	for {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		switch message.GetType() {
		case berthv1.WatchSnapshot:
			inSnapshot[message.GetDeployment().GetUid()] = true
		case berthv1.WatchSynced:
			w.interrupted = false
			for uid, d := range w.known {
				if !inSnapshot[uid] && !w.send(&berthv1.WatchDeploymentsResponse{Type: berthv1.WatchDeleted, Deployment: d}) {
					return errStopped
				}
			}
		}
		if !w.send(message) {
			return errStopped
		}
	}
}

func (w *watch) send(message *berthv1.WatchDeploymentsResponse) bool {
	switch d := message.GetDeployment(); {
	case message.GetType() == berthv1.WatchDeleted:
		delete(w.known, d.GetUid())
	case d != nil:
		w.known[d.GetUid()] = &berthv1.Deployment{Name: d.GetName(), Project: d.GetProject(), Environment: d.GetEnvironment(), Uid: d.GetUid()}
	}
	return w.yield(message, nil)
}

// interrupt tells the consumer of an outage once, however many tries it takes.
func (w *watch) interrupt() bool {
	if w.interrupted {
		return true
	}
	w.interrupted = true
	return w.send(&berthv1.WatchDeploymentsResponse{Type: WatchInterrupted})
}
