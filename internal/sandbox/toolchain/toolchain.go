// Package toolchain installs the programs that the sandbox runs. They go into a
// cache that all checkouts and sandboxes of one user share.
package toolchain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/berth-ml/berth/internal/sandbox/filelock"
	"github.com/berth-ml/berth/internal/sandbox/progress"
)

// completeMarker is written last into a cache entry. Renaming a finished
// directory into place would be simpler, but a conda prefix cannot be moved.
const completeMarker = ".complete"

// Toolchain installs programs on first use.
type Toolchain struct {
	cache  string
	report *progress.Reporter
}

// Open returns the toolchain in $BERTH_CACHE, or else in the user's cache directory.
func Open(report *progress.Reporter) (*Toolchain, error) {
	cache := os.Getenv("BERTH_CACHE")
	if cache == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("%w: set BERTH_CACHE to a directory for the sandbox's programs", err)
		}
		cache = filepath.Join(base, "berth")
	}
	cache, err := filepath.Abs(cache)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, fmt.Errorf("creating the cache: %w", err)
	}
	return &Toolchain{cache: cache, report: report}, nil
}

// entry is one directory of the cache.
type entry struct {
	name string
	// inputs is everything that decides the contents. Changing it makes a new
	// entry, and leaves the old one to the checkouts that still use it.
	inputs []byte
	title  string
	// fill creates dir and its contents.
	fill func(dir string) error
}

// ensure returns the entry's directory, which it fills first if nobody has.
func (t *Toolchain) ensure(ctx context.Context, e entry) (string, error) {
	sum := sha256.Sum256(e.inputs)
	dir := filepath.Join(t.cache, fmt.Sprintf("%s-%x", e.name, sum[:6]))
	if complete(dir) {
		return dir, nil
	}

	unlock, err := filelock.Try(dir + ".lock")
	if errors.Is(err, filelock.ErrHeld) {
		t.report.Printf("Waiting for another process to install %s ...", e.name)
		unlock, err = filelock.Wait(ctx, dir+".lock")
	}
	if err != nil {
		return "", err
	}
	defer unlock()
	if complete(dir) {
		return dir, nil
	}

	return dir, t.report.Step(e.title, func() error {
		// Whatever is there was left by an interrupted attempt.
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := e.fill(dir); err != nil {
			return fmt.Errorf("installing %s: %w", e.name, err)
		}
		return os.WriteFile(filepath.Join(dir, completeMarker), nil, 0o644)
	})
}

func complete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, completeMarker))
	return err == nil
}
