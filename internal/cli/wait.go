package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/explain"
)

func waitCommand() *cobra.Command {
	var o waitOptions
	var run string
	cmd := &cobra.Command{
		Use:   "wait NAME...",
		Short: "Wait until deployments are ready, have succeeded or have failed",
		Long: `Wait until deployments are ready, have succeeded or have failed. With --run, wait
for that run of a job; with -e - alone, for its newest run in any environment.`,
		Args:              someNames,
		ValidArgsFunction: completeNames(deploymentNames),
		RunE: connected(func(ctx context.Context, s *session, names []string) error {
			refs, err := s.refs(names...)
			if err != nil {
				return err
			}
			if run != "" || refs[0].environment == berthv1.All {
				return s.waitForRun(ctx, refs, run, o)
			}
			deployments := make([]*berthv1.Deployment, len(refs))
			for i, r := range refs {
				if deployments[i], err = s.getDeployment(ctx, r); err != nil {
					return err
				}
			}
			return s.settle(ctx, deployments, len(deployments), o)
		}),
	}
	cmd.Flags().StringVar(&run, "run", "", "wait for the run of a job with this `id`")
	completeFlag(cmd, "run", cobra.NoFileCompletions)
	RefuseEmpty(cmd, "run")
	o.addTimeout(cmd)
	return cmd
}

// waitForRun takes "" for the newest.
func (s *session) waitForRun(ctx context.Context, refs []ref, id string, o waitOptions) error {
	if len(refs) > 1 {
		return usagef("--run and -e - take one NAME")
	}
	r := refs[0]
	if id != "" {
		run, err := s.api.Deployments.GetRun(ctx, &berthv1.GetRunRequest{Project: r.project, Environment: r.environment, Name: r.name, Id: id})
		if err != nil {
			return err
		}
		return s.awaitOutcome(ctx, r, run, o)
	}
	page, err := s.api.Deployments.ListRuns(ctx, &berthv1.ListRunsRequest{Project: r.project, Environment: r.environment, Name: r.name, PageSize: 1})
	if err != nil {
		return err
	}
	if len(page.GetRuns()) == 0 {
		return fmt.Errorf("%s has had no run; name an environment with -e to wait for the deployment", r.name)
	}
	return s.awaitOutcome(ctx, r, page.GetRuns()[0], o)
}

// settle is how a command ends that has changed deployments: it waits for their
// outcomes, prints them as the answer to a question about so many, and returns
// their failures.
func (s *session) settle(ctx context.Context, deployments []*berthv1.Deployment, asked int, o waitOptions) error {
	scope := commonScope(deployments)
	var failures []error
	if !o.skip {
		outcomes, err := s.follow(ctx, deployments, o.timeout, func(d *berthv1.Deployment) bool {
			return d.GetStatus().GetSettled() || d.GetStatus().GetPhase() == berthv1.PhaseDeleting
		})
		if err != nil && !errors.Is(err, errTimeout) {
			return err
		}
		deployments = nil
		for _, outcome := range outcomes {
			d := outcome.latest
			if outcome.gone || d.GetStatus().GetPhase() == berthv1.PhaseDeleting {
				failures = append(failures, fmt.Errorf("%s was deleted before it had an outcome", scope.label(d)))
				continue
			}
			deployments, failures = append(deployments, d), append(failures, explain.Failure(scope.label(d), d, refOf(d).command))
		}
		failures = append(failures, err)
	}
	if len(deployments) > 0 {
		failures = append(failures, s.print(answer(asked, "deployments", deployments), deploymentTable(scope).render(deployments...)))
	}
	return errors.Join(failures...)
}
