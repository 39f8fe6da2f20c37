package cli

import (
	"context"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
)

func historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "history NAME",
		Short:             "List a deployment's revisions, newest first",
		Args:              oneName,
		ValidArgsFunction: completeOneName(deploymentNames),
		RunE: named(func(ctx context.Context, s *session, r ref) error {
			revisions, err := client.Collect(client.Items((*berthv1.ListRevisionsResponse).GetRevisions, func(token string) (*berthv1.ListRevisionsResponse, error) {
				return s.api.Deployments.ListRevisions(ctx, &berthv1.ListRevisionsRequest{Project: r.project, Environment: r.environment, Name: r.name, PageToken: token})
			}))
			if err != nil {
				return err
			}
			return printList(s, "revisions", revisions, revisionTable())
		}),
	}
}
