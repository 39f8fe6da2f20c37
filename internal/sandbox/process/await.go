package process

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	pollInterval = 200 * time.Millisecond
	// readyTimeout is generous because it only matters on a machine that is
	// overloaded: a process that dies ends the wait at once.
	readyTimeout = 3 * time.Minute
)

// Check returns nil when something is ready, and otherwise the reason why not.
type Check func(context.Context) error

// Await polls ready until it passes. If that takes too long, the error holds
// the last reason that ready gave.
func Await(ctx context.Context, what string, ready Check) error {
	attempts, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		err := ready(attempts)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-attempts.Done():
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("gave up on %s after %s: %w", what, readyTimeout, err)
		}
	}
}

// StartReady starts a process and waits until ready passes. If it never does,
// the process is stopped.
func StartReady(ctx context.Context, spec Spec, ready Check) (*Process, error) {
	p, err := Start(spec)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	p.OnExit(cancel)
	if err := Await(ctx, fmt.Sprintf("%s (log: %s)", spec.Name, p.logPath()), ready); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

// HTTPCheck passes when a GET of url answers 200.
func HTTPCheck(client *http.Client, url string) Check {
	return func(ctx context.Context) error {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		defer func() { _ = resp.Body.Close() }()
		if resp.StatusCode != http.StatusOK {
			body, _ := io.ReadAll(io.LimitReader(resp.Body, 2048))
			return fmt.Errorf("GET %s: %s: %s", url, resp.Status, body)
		}
		return nil
	}
}
