package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/berth-ml/berth/internal/sandbox/node"
	"github.com/berth-ml/berth/internal/sandbox/process"
	"github.com/berth-ml/berth/internal/sandbox/progress"
)

// Reset deletes the stopped sandbox in dir, with all its data.
func Reset(ctx context.Context, dir string, report *progress.Reporter) error {
	state, err := newStateDir(dir)
	if err != nil {
		return err
	}
	if err := state.checkOwned(); errors.Is(err, fs.ErrNotExist) {
		report.Printf("There is no sandbox in %s.", state)
		return nil
	} else if err != nil {
		return err
	}
	unlock, err := state.lock(ctx, report)
	if err != nil {
		return err
	}
	defer unlock()
	return report.Step("Deleting "+string(state), func() error { return state.remove(ctx, report) })
}

func (d stateDir) remove(ctx context.Context, report *progress.Reporter) error {
	if err := d.clear(ctx, report); err != nil {
		return err
	}
	return os.RemoveAll(string(d))
}

// clear deletes all but the paths to keep. The lock file stays as well, so that
// after a failure the directory is still known as a sandbox's.
func (d stateDir) clear(ctx context.Context, report *progress.Reporter, keep ...string) error {
	data := node.DataDir(d.node())
	if _, err := os.Stat(data); err == nil {
		cmd, err := process.AsRoot(ctx, report, "delete the node's data, which belongs to root", "rm", "-rf", "--one-file-system", "--", data)
		if err != nil {
			return err
		}
		if _, err := process.Output(cmd); err != nil {
			return err
		}
	}

	entries, err := os.ReadDir(string(d))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := d.join(entry.Name())
		if path == d.lockFile() || slices.Contains(keep, path) {
			continue
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}
