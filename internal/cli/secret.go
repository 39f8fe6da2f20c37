package cli

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
)

func secretCommand() *cobra.Command {
	return group("secret", "Manage secrets, whose values only pods can read",
		secretSetCommand(),
		listAllCommand("secrets", (*session).secrets, secretTable()),
		secretGetCommand(),
		secretDeleteCommand(),
	)
}

func secretGetCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "get NAME",
		Short:             "Show a secret's keys and who uses it, but not its values",
		Args:              oneName,
		ValidArgsFunction: completeOneName(secretNames),
		RunE: named(func(ctx context.Context, s *session, r ref) error {
			secret, err := s.api.Secrets.GetSecret(ctx, &berthv1.GetSecretRequest{Project: r.project, Environment: r.environment, Name: r.name})
			if err != nil {
				return err
			}
			return s.print(message{secret}, secretTable().render(secret))
		}),
	}
}

func secretDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "delete NAME",
		Short:             "Delete a secret that no deployment uses",
		Args:              oneName,
		ValidArgsFunction: completeOneName(secretNames),
		RunE: named(func(ctx context.Context, s *session, r ref) error {
			if _, err := s.api.Secrets.DeleteSecret(ctx, &berthv1.DeleteSecretRequest{Project: r.project, Environment: r.environment, Name: r.name}); err != nil {
				return err
			}
			return s.printGone("secret", r.name, "deleted")
		}),
	}
}

func (s *session) secrets(ctx context.Context) iter.Seq2[*berthv1.Secret, error] {
	return client.Items((*berthv1.ListSecretsResponse).GetSecrets, func(token string) (*berthv1.ListSecretsResponse, error) {
		r, err := s.scope()
		if err != nil {
			return nil, err
		}
		return s.api.Secrets.ListSecrets(ctx, &berthv1.ListSecretsRequest{Project: r.project, Environment: r.environment, PageSize: fullPage, PageToken: token})
	})
}

func secretNames(ctx context.Context, s *session) []string { return namesOf(s.secrets(ctx)) }

func secretTable() *table[*berthv1.Secret] {
	return &table[*berthv1.Secret]{
		header: []string{"NAME", "VERSION", "AUTHOR", "AGE", "KEYS", "USED-BY"},
		cells: func(s *berthv1.Secret) []string {
			return []string{
				s.GetName(), fmt.Sprint(s.GetVersion()), s.GetAuthor(), age(s.GetUpdateTime()),
				strings.Join(s.GetKeys(), ","), strings.Join(s.GetUsedBy(), ","),
			}
		},
	}
}
