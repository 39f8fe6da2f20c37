package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/berth-ml/berth/internal/client"
)

// A session is one run of a command that talks to the server.
type session struct {
	cmd *cobra.Command
	api *client.Client
}

// connected turns a function that needs the server into a command's RunE.
func connected(run func(ctx context.Context, s *session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		url := getenv("BERTH_URL")
		if url == "" {
			return usagef("BERTH_URL is not set; set it to the server's address, such as https://berth.example.com")
		}
		token := getenv("BERTH_TOKEN")
		if !isToken(token) {
			return usagef("BERTH_TOKEN has a space or another character that no token has; set it to the token alone")
		}
		api, err := client.New(url, token)
		if err != nil {
			return usagef("BERTH_URL: %w", err)
		}
		defer func() { _ = api.Close() }()
		return run(cmd.Context(), &session{cmd, api}, args)
	}
}

// notef tells the user something that is not a result.
func (s *session) notef(format string, args ...any) { printLines(s.cmd, fmt.Sprintf(format, args...)) }
