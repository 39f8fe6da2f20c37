package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/berth-ml/berth/internal/sandbox/progress"
)

// ExitError is an outcome that needs no message, only this exit code.
type ExitError int

func (e ExitError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// Exec runs a command against a throwaway sandbox. If the command fails, the
// error is an [ExitError]. After any failure the logs are kept.
func Exec(ctx context.Context, argv []string, options Options, report *progress.Reporter) error {
	// Not the usual /tmp, which is often in memory, and the images are large.
	dir, err := os.MkdirTemp(cmp.Or(os.Getenv("TMPDIR"), "/var/tmp"), "berth-sandbox-")
	if err != nil {
		return err
	}
	s := &sandbox{Options: options, dir: stateDir(dir), report: report, throwaway: true}
	err = s.run(ctx, func(ctx context.Context, env environment) error { return runCommand(ctx, argv, env) })

	// An interrupt is one of the reasons to be here, and must not stop the cleanup.
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		return s.dir.remove(ctx, report)
	}
	if cleanup := s.dir.clear(ctx, report, s.dir.logs()); cleanup != nil {
		report.Printf("Could not clean up: %v", cleanup)
	}
	report.Printf("The sandbox's logs are in %s", s.dir.logs())
	return err
}

func runCommand(ctx context.Context, argv []string, env environment) error {
	// Through env(1), so that the command is looked up in its own PATH and not ours.
	path := "PATH=" + env.bin + ":" + os.Getenv("PATH")
	cmd := exec.CommandContext(ctx, "env", append([]string{path}, argv...)...)
	cmd.Env = env.variables.environ()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second

	err := cmd.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
		return ExitError(128 + status.Signal()) // As a shell reports it.
	}
	return ExitError(exit.ExitCode())
}
