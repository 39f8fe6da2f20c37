package process

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/berth-ml/berth/internal/sandbox/progress"
)

// AsRoot returns a command that runs argv as root. If that takes sudo, it
// first tells the user why, completing the sentence "using sudo to ...".
func AsRoot(ctx context.Context, report *progress.Reporter, why string, argv ...string) (*exec.Cmd, error) {
	if os.Geteuid() == 0 {
		return exec.Command(argv[0], argv[1:]...), nil
	}
	if _, err := exec.LookPath("sudo"); err != nil {
		return nil, fmt.Errorf("root is needed to %s: install sudo, or run this as root", why)
	}
	report.Printf("Using sudo to %s.", why)
	// The command itself may run outside the terminal's foreground group, where
	// it could not ask for a password, so any prompt has to happen now.
	prompt := exec.CommandContext(ctx, "sudo", "true")
	// Killed at its prompt, sudo would leave the terminal's echo off.
	prompt.Cancel = func() error { return prompt.Process.Signal(os.Interrupt) }
	if _, err := Output(prompt); err != nil {
		return nil, fmt.Errorf("root is needed to %s: %w", why, err)
	}
	return exec.Command("sudo", append([]string{"--non-interactive", "--"}, argv...)...), nil
}
