// Package cli is the berth command, a client of the public API.
//
// Each command or group has a file of its name, with a constructor that New
// lists. Results go to stdout through print; all else goes to stderr.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"

	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/suggest"
)

// New returns the root command. Settings are read only by the commands that
// need them, so one that is added to it, such as serve, needs none.
func New() *cobra.Command {
	root := group("berth", "Run ML workloads on Kubernetes",
		applyCommand(),
		planCommand(),
		getCommand(),
		listCommand(),
		describeCommand(),
		logsCommand(),
		waitCommand(),
		historyCommand(),
		rollbackCommand(),
		rolloutCommand(),
		promoteCommand(),
		stopCommand(),
		startCommand(),
		restartCommand(),
		holdCommand(),
		resumeCommand(),
		runCommand(),
		runsCommand(),
		cancelCommand(),
		deleteCommand(),
		importCommand(),
		exportCommand(),
		adoptCommand(),
		projectCommand(),
		environmentCommand(),
		secretCommand(),
		tokenCommand(),
		memberCommand(),
		auditCommand(),
		usageCommand(),
		loginCommand(),
		logoutCommand(),
		whoamiCommand(),
		contextCommand(),
		versionCommand(),
	)
	root.Long = `Berth runs ML services, stateful workloads and jobs on Kubernetes.

Start with "berth login URL", which keeps the server and a token in a context.
BERTH_URL, BERTH_TOKEN, BERTH_CA_FILE, BERTH_PROJECT and BERTH_ENVIRONMENT
outrank the context, and -p and -e outrank those.`
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(flagError)
	addSettings(root)
	return root
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short}
	cmd.AddCommand(commands...)
	refuseUnknownCommands(cmd)
	return cmd
}

// refuseUnknownCommands is needed because cobra, left to itself, answers a
// misspelt subcommand of a group with help and exit code 0.
func refuseUnknownCommands(group *cobra.Command) {
	group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	group.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(names, sub.Name())
		}
		return fmt.Errorf("unknown command %q%s", args[0], suggest.Hint(args[0], names))
	}
}

// flagError keeps the flags of a misspelt command from hiding the misspelling.
func flagError(cmd *cobra.Command, err error) error {
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && strings.Contains(cmd.Use, "-- ") {
		return fmt.Errorf("%w; if it is the job's, put -- before it", err)
	}
	if cmd.HasSubCommands() {
		return cmp.Or(cmd.ValidateArgs(cmd.Flags().Args()), err)
	}
	return err
}

func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q", args[0])
	}
	return nil
}

func someNames(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("expected at least one NAME")
	}
	return nil
}

// oneName accepts the NAME of a command's usage line.
func oneName(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("expected one NAME, got %d", len(args))
	}
	return nil
}

// listAllCommand returns the list command of a group.
func listAllCommand[M proto.Message](plural string, items func(*session, context.Context) iter.Seq2[M, error], t *table[M]) *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "List " + plural,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: connected(func(ctx context.Context, s *session, _ []string) error {
			all, err := client.Collect(items(s, ctx))
			if err != nil {
				return err
			}
			return printList(s, plural, all, t)
		}),
	}
}
