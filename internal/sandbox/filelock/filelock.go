// Package filelock provides locks between processes. The kernel
// releases a lock when its holder dies, so none is ever stale.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// ErrHeld means that someone else has the lock.
var ErrHeld = errors.New("lock is held")

// Try takes the lock at path, or fails with ErrHeld.
func Try(path string) (unlock func(), err error) {
	f, err := take(path, syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	return func() { _ = f.Close() }, nil
}

// Share takes the lock at path for as long as any process has the file open,
// so a child that is given the file keeps the lock after its parent has died.
func Share(path string) (*os.File, error) { return take(path, syscall.LOCK_SH) }

func take(path string, mode int) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), mode|syscall.LOCK_NB); err != nil {
		_ = f.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ErrHeld
		}
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return f, nil
}

// Wait takes the lock at path as soon as it is free. It polls, because a
// blocking flock cannot be cancelled.
func Wait(ctx context.Context, path string) (unlock func(), err error) {
	for {
		unlock, err := Try(path)
		if !errors.Is(err, ErrHeld) {
			return unlock, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(100 * time.Millisecond):
		}
	}
}
