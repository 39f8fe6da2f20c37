package cli

import (
	"context"
	"iter"
	"time"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
)

func tokenCommand() *cobra.Command {
	return group("token", "Manage API tokens",
		tokenCreateCommand(),
		listAllCommand("tokens", (*session).tokens, tokenTable()),
		tokenRevokeCommand(),
	)
}

func tokenCreateCommand() *cobra.Command {
	var ttl string
	cmd := &cobra.Command{
		Use:               "create NAME",
		Short:             "Create a token, and print its secret",
		Example:           "  BERTH_TOKEN=$(berth token create ci --ttl 720h)",
		Args:              oneName,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: connected(func(ctx context.Context, s *session, args []string) error {
			created, err := s.api.Tokens.CreateToken(ctx, &berthv1.CreateTokenRequest{Name: args[0], Ttl: ttl})
			if err != nil {
				return err
			}
			s.notef("token %s expires at %s; its secret is shown only this once", args[0], expiry(created.GetToken()))
			return s.print(message{created}, printable(created.GetSecret())+"\n")
		}),
	}
	cmd.Flags().StringVar(&ttl, "ttl", "", "how long the token is valid, such as 720h (default 90 days)")
	return cmd
}

func tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke NAME",
		Short:             "Revoke a token",
		Args:              oneName,
		ValidArgsFunction: completeOneName(tokenNames),
		RunE: connected(func(ctx context.Context, s *session, args []string) error {
			if _, err := s.api.Tokens.RevokeToken(ctx, &berthv1.RevokeTokenRequest{Name: args[0]}); err != nil {
				return err
			}
			return s.printGone("token", args[0], "revoked")
		}),
	}
}

func (s *session) tokens(ctx context.Context) iter.Seq2[*berthv1.Token, error] {
	return client.Items((*berthv1.ListTokensResponse).GetTokens, func(token string) (*berthv1.ListTokensResponse, error) {
		return s.api.Tokens.ListTokens(ctx, &berthv1.ListTokensRequest{PageSize: fullPage, PageToken: token})
	})
}

func tokenNames(ctx context.Context, s *session) []string { return namesOf(s.tokens(ctx)) }

func tokenTable() *table[*berthv1.Token] {
	return &table[*berthv1.Token]{
		header: []string{"NAME", "AUTHOR", "AGE", "EXPIRES"},
		cells: func(t *berthv1.Token) []string {
			return []string{t.GetName(), t.GetAuthor(), age(t.GetCreateTime()), expiry(t)}
		},
	}
}

func expiry(t *berthv1.Token) string {
	if t.GetExpireTime() == nil {
		return "never"
	}
	at := t.GetExpireTime().AsTime()
	if at.Before(time.Now()) {
		return at.Format(time.RFC3339) + " (expired)"
	}
	return at.Format(time.RFC3339)
}
