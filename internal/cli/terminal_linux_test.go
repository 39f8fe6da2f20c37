package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/berth-ml/berth/internal/cli"
)

// startOnTerminal is start with stdout and stderr on one pseudo-terminal. The
// process has the screen as its stdout.
func startOnTerminal(t *testing.T, line string) *process {
	t.Setenv("TERM", "xterm")
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_WRONLY|unix.O_NOCTTY, 0)
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	p := &process{interrupt: cancel}
	root := cli.New()
	root.SetArgs(arguments(line))
	root.SetOut(terminal)
	root.SetErr(terminal)
	var (
		running sync.WaitGroup
		code    int
	)
	running.Go(func() { code = cli.Execute(ctx, root); _ = terminal.Close() })
	running.Go(func() { _, _ = io.Copy(&p.stdout, screen); _ = screen.Close() })
	p.wait = func() result { running.Wait(); return result{code: code, stdout: p.stdout.String()} }
	t.Cleanup(running.Wait)
	return p
}

func TestLogsOnATerminalKeepOnlyTheirStyling(t *testing.T) {
	startStub(t, logLine)
	require.Equal(t, result{stdout: "\x1b[31mred\tx" + `\x1b]0;title\a` + "\x1b[0m\r\n"}, startOnTerminal(t, "logs a").wait())
}
