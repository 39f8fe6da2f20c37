package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/berth-ml/berth/internal/sandbox/mountns"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

// nobody is the user and group that Postgres runs as when the sandbox is
// started by root, whom Postgres refuses.
const nobody = 65534

// handOver gives files to the user that Postgres will run as.
func handOver(paths ...string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	for _, path := range paths {
		if err := os.Chown(path, nobody, nobody); err != nil {
			return err
		}
	}
	return nil
}

// dropRoot makes the process run as nobody, with dirs within its reach.
func dropRoot(spec *process.Spec, dirs ...string) {
	if os.Geteuid() != 0 {
		return
	}
	spec.Cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	spec.Prepare = func() error { return reveal(dirs) }
}

// reveal opens a way to dirs through parents that are closed to other users,
// as /root is. In a mount namespace of the calling thread's own, each such
// parent is replaced by an open directory that holds nothing else, so no
// permission changes on the host and nothing else becomes readable.
func reveal(dirs []string) error {
	var closed []string
	for _, dir := range dirs {
		if parent := closedParent(dir); parent != "" {
			closed = append(closed, parent)
		}
	}
	if len(closed) == 0 {
		return nil
	}

	if err := syscall.Unshare(syscall.CLONE_NEWNS); err != nil {
		return fmt.Errorf("%s is closed to other users, and a mount namespace to get round that was refused: %w; "+
			"run as another user than root, or move BERTH_CACHE and the data out of it", closed[0], err)
	}
	syscall.Umask(0o022) // Since the unshare, the mask is this thread's alone.
	if err := mountns.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return err
	}
	return mountns.Preserve(dirs, func() error {
		for _, parent := range closed {
			if err := mountns.Blank(parent); err != nil {
				return err
			}
		}
		return nil
	})
}

// closedParent returns the outermost parent of dir that other users cannot
// enter, or "" if there is none.
func closedParent(dir string) string {
	var closed string
	for dir = filepath.Dir(dir); dir != "/"; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 {
			closed = dir
		}
	}
	return closed
}
