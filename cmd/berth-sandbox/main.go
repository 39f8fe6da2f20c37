// Berth-sandbox runs Berth on one machine, with a real database and cluster.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/berth-ml/berth/internal/sandbox"
	"github.com/berth-ml/berth/internal/sandbox/node"
	"github.com/berth-ml/berth/internal/sandbox/progress"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	err := rootCommand(progress.New(os.Stderr)).ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[sandbox.ExitError](err); ok {
		return int(code)
	}
	if !errors.Is(err, node.ErrReported) {
		fmt.Fprintln(os.Stderr, "error:", err)
	}
	return 1
}
