package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth-ml/berth/internal/sandbox"
	"github.com/berth-ml/berth/internal/sandbox/node"
	"github.com/berth-ml/berth/internal/sandbox/progress"
)

func rootCommand(report *progress.Reporter) *cobra.Command {
	root := &cobra.Command{
		Use:           "berth-sandbox",
		Short:         "Run Berth on this machine, with Postgres, Kubernetes and Knative",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		upCommand(report),
		execCommand(report),
		loadCommand(report),
		resetCommand(report),
		installCommand(report),
		nodeCommand(node.KeepCommand, node.Keep),
		nodeCommand(node.InitCommand, node.Init),
	)
	return root
}

func upCommand(report *progress.Reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start the sandbox in the foreground",
		Args:  cobra.NoArgs,
	}
	dir, options := dirFlag(cmd, defaultDir), optionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return sandbox.Up(cmd.Context(), *dir, *options, report)
	}
	return cmd
}

func execCommand(report *progress.Reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "exec -- COMMAND [ARG...]",
		Short:   "Run a command against a throwaway sandbox",
		Example: "  berth-sandbox exec -- berth apply -f examples/hello.yaml",
		Args:    cobra.MinimumNArgs(1),
	}
	options := optionFlags(cmd)
	cmd.Flags().SetInterspersed(false)
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		return sandbox.Exec(cmd.Context(), argv, *options, report)
	}
	return cmd
}

func loadCommand(report *progress.Reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load ARCHIVE|IMAGE|-",
		Short: "Load an image into the running sandbox, from an archive or a registry",
		Example: `  docker save scorer | berth-sandbox load - --as dev.local/scorer:1
  berth-sandbox load registry.example.com/risk/scorer:7 --as dev.local/scorer:7`,
		Args: cobra.ExactArgs(1),
	}
	dir := dirFlag(cmd, cmp.Or(os.Getenv(sandbox.DirVariable), defaultDir))
	alias := cmd.Flags().String("as", "", "the `name` to give the image; a service needs one under dev.local/")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		names, err := sandbox.Load(cmd.Context(), *dir, args[0], *alias, report)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(names, "\n"))
		return err
	}
	return cmd
}

func resetCommand(report *progress.Reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reset",
		Short: "Delete a stopped sandbox and all its data",
		Args:  cobra.NoArgs,
	}
	dir := dirFlag(cmd, defaultDir)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return sandbox.Reset(cmd.Context(), *dir, report)
	}
	return cmd
}

func installCommand(report *progress.Reporter) *cobra.Command {
	return &cobra.Command{
		Use:   "install",
		Short: "Install the sandbox's programs without starting it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return sandbox.Install(cmd.Context(), report)
		},
	}
}

// nodeCommand is how the sandbox runs a part of itself as root.
func nodeCommand(name string, run func(context.Context, node.Config) error) *cobra.Command {
	return &cobra.Command{
		Use:    name + " CONFIG",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := node.ParseConfig(args[0])
			if err != nil {
				return err
			}
			return run(cmd.Context(), config)
		},
	}
}

const defaultDir = ".berth"

func dirFlag(cmd *cobra.Command, value string) *string {
	return cmd.Flags().String("dir", value, "the sandbox's state `directory`")
}

func optionFlags(cmd *cobra.Command) *sandbox.Options {
	var options sandbox.Options
	flags := cmd.Flags()
	flags.BoolVar(&options.NoServer, "no-server", false, "start the cluster and Postgres, but not Berth")
	flags.StringVar(&options.Kubeconfig, "kubeconfig", "", "use the current context of this `file` in place of a cluster of its own")
	flags.IntVar(&options.IngressPort, "ingress-port", 0, "the `port` in the URLs of the --kubeconfig cluster's services")
	return &options
}
