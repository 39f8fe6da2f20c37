package client

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// retryInterval can be short: while the connection is down a call fails
	// without touching the network, and connectParams paces the dialling.
	retryInterval = 200 * time.Millisecond
	// retryPatience is how long a restart of the server may take.
	retryPatience = time.Minute
)

// Retry makes a call again for up to a minute while a server that answered
// before is unavailable. The call must be safe to repeat.
func Retry[T any](ctx context.Context, c *Client, call func() (T, error)) (T, error) {
	deadline := time.Now().Add(retryPatience)
	for {
		result, err := call()
		if !c.mayReturn(err) || time.Now().After(deadline) || !pause(ctx) {
			return result, err
		}
	}
}

// mayReturn reports whether err is that of a server which may be restarting.
func (c *Client) mayReturn(err error) bool {
	return status.Code(err) == codes.Unavailable && c.reached.Load()
}

// pause waits for the next try, and reports whether there should be one.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryInterval):
		return true
	}
}
