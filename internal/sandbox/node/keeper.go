package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/berth-ml/berth/internal/sandbox/cgroup"
	"github.com/berth-ml/berth/internal/sandbox/filelock"
	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

// maxProcesses counts threads too. It leaves room for a full node of Go programs.
const maxProcesses = 16384

// Keep runs the node until ctx ends, standard input closes, or the node fails.
func Keep(ctx context.Context, c Config) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()

	unlock, err := filelock.Wait(ctx, keeperLock(c.Dir))
	if err != nil {
		return err
	}
	defer unlock()

	memory, _, err := memoryBudget()
	if err != nil {
		return err
	}
	// Named after the directory, so that a restart finds what a crash left.
	sum := sha256.Sum256([]byte(c.Dir))
	group, err := cgroup.Create(fmt.Sprintf("berth-%x", sum[:6]), cgroup.Limits{MemoryBytes: memory, Processes: maxProcesses})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()

	cmd, err := c.initCommand(ctx)
	if err != nil {
		return err
	}
	// The parent-death signal follows the thread that forks.
	runtime.LockOSThread()
	if err := group.Within(cmd.Start); err != nil {
		return fmt.Errorf("creating the node's namespaces: %w", err)
	}
	err = cmd.Wait()
	if ctx.Err() != nil {
		return nil
	}
	if cmd.ProcessState.Exited() {
		return ErrReported
	}
	return fmt.Errorf("the node's init ended: %w", err)
}

// AwaitStopped waits until no keeper is running in dir, which it creates.
func AwaitStopped(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	unlock, err := filelock.Wait(ctx, keeperLock(dir))
	if err != nil {
		return err
	}
	unlock()
	return nil
}

func keeperLock(dir string) string { return filepath.Join(dir, "keeper.lock") }

// ErrReported means that the init has written the cause to the shared log
// already, and there is nothing to add.
var ErrReported = errors.New("the node failed")

func (c Config) initCommand(ctx context.Context) (*exec.Cmd, error) {
	argv, err := c.commandLine(InitCommand)
	if err != nil {
		return nil, err
	}
	// PID 1 inherits the container shims and must reap them. A waiting shell
	// does; in Go that would race with os/exec for the exit statuses.
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", `"$@"; exit`, "sh"}, argv...)...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=" + toolchain.SystemPath}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID |
			syscall.CLONE_NEWCGROUP | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		Pdeathsig: syscall.SIGKILL,
	}

	// A socket stays in the network namespace where it was made. That is the
	// whole way in: the init accepts on the host and dials inside.
	for _, f := range c.forwards() {
		socket, err := listeningSocket(loopback.Addr(f.hostPort))
		if err != nil {
			return nil, err
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, socket)
	}
	return cmd, nil
}

func listeningSocket(addr string) (*os.File, error) {
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	defer func() { _ = l.Close() }()
	return l.(*net.TCPListener).File()
}

// memoryBudget splits the machine's memory into the most that the node may use
// and the rest, which a runaway pod must not take from the user's desktop.
func memoryBudget() (node, host int64, err error) {
	var info syscall.Sysinfo_t
	if err := syscall.Sysinfo(&info); err != nil {
		return 0, 0, fmt.Errorf("reading the size of memory: %w", err)
	}
	total := int64(info.Totalram) * int64(info.Unit)
	return total - total/4, total / 4, nil
}
