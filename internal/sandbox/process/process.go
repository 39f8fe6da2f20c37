// Package process runs the sandbox's child programs. Each writes to its own
// log, dies with its parent, and names that log when it fails.
package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// stopTimeout is how long a process may take to stop before it is killed.
const stopTimeout = 20 * time.Second

// Spec describes a process to start.
type Spec struct {
	// Name appears in errors and names the log file.
	Name   string
	LogDir string
	Cmd    *exec.Cmd
	// StopSignal is sent by Stop, and by the kernel if this program dies first.
	// The default is SIGKILL.
	StopSignal syscall.Signal
	// Prepare runs on the thread that forks the process, and that thread is
	// never reused, so Prepare may move it into a namespace.
	Prepare func() error
	// Terse says that the process logs nothing but the reason why it failed, so
	// an error can quote all of that and not just the last line.
	Terse bool
}

// Process is a running or finished child.
type Process struct {
	spec Spec
	done chan struct{}
}

// Start starts a process with its output appended to its log.
func Start(spec Spec) (*Process, error) {
	spec.StopSignal = cmp.Or(spec.StopSignal, syscall.SIGKILL)
	p := &Process{spec: spec, done: make(chan struct{})}

	started := make(chan error)
	go func() {
		// The parent-death signal fires when the forking thread ends, not the
		// program, so the child keeps a thread to itself for as long as it lives.
		runtime.LockOSThread()
		defer close(p.done)
		err := p.fork()
		started <- err
		if err == nil {
			_ = spec.Cmd.Wait() // Err reads the outcome from ProcessState.
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	return p, nil
}

// Run starts a process and waits for it to succeed.
func Run(ctx context.Context, spec Spec) error {
	p, err := Start(spec)
	if err != nil {
		return err
	}
	defer p.Stop()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.done:
	}
	if !spec.Cmd.ProcessState.Success() {
		return p.Err()
	}
	return nil
}

func (p *Process) fork() error {
	log, err := os.OpenFile(p.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	cmd := p.spec.Cmd
	cmd.Stdout, cmd.Stderr = log, log
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A group of its own keeps Ctrl-C from the child, so that the parent
	// decides the order in which things stop.
	cmd.SysProcAttr.Setpgid = true
	cmd.SysProcAttr.Pdeathsig = p.spec.StopSignal

	if p.spec.Prepare != nil {
		if err := p.spec.Prepare(); err != nil {
			return err
		}
	}
	return cmd.Start()
}

// PID returns the process id.
func (p *Process) PID() int { return p.spec.Cmd.Process.Pid }

// Done is closed when the process has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err waits for the process to exit, and says how it did and where to look.
func (p *Process) Err() error {
	<-p.done
	ended := fmt.Sprintf("%s ended (%s)", p.spec.Name, p.spec.Cmd.ProcessState)
	tail := logTail(p.logPath())
	switch {
	case tail == "":
		return fmt.Errorf("%s\n  log: %s", ended, p.logPath())
	case p.spec.Terse:
		return fmt.Errorf("%s:\n%s", ended, tail)
	default:
		lastLine := tail[strings.LastIndexByte(tail, '\n')+1:]
		return fmt.Errorf("%s\n  last log line: %s\n  log: %s", ended, lastLine, p.logPath())
	}
}

// OnExit calls report with Err once the process has exited, for any reason.
func (p *Process) OnExit(report func(error)) {
	go func() { report(p.Err()) }()
}

// Stop ends the process and waits for it. Calling it again does nothing.
func (p *Process) Stop() {
	// Signalling fails if the process is gone already, or runs as root under
	// sudo and is stopped by other means. Waiting is right in both cases.
	_ = p.spec.Cmd.Process.Signal(p.spec.StopSignal)
	select {
	case <-p.done:
	case <-time.After(stopTimeout):
		_ = p.spec.Cmd.Process.Kill()
		<-p.done
	}
}

func (p *Process) logPath() string {
	return filepath.Join(p.spec.LogDir, p.spec.Name+".log")
}
