// Command berth is Berth's CLI and its server.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/berth-ml/berth/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal is then the end.
	root := cli.New()
	root.AddCommand(serveCommand())
	os.Exit(cli.Execute(ctx, root))
}
