package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/explain"
)

type runOptions struct {
	id        string
	env       []string
	placement berthv1.Placement
	wait      waitOptions
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run NAME [-- ARG...]",
		Short: "Run a job now, and wait for the outcome",
		Long: `Run a job now, and wait for the outcome. Arguments after -- replace the spec's
args. With --id, the same command again waits for that run instead of starting another.
With -e -, Berth picks one of the environments that hold the job, and says why.`,
		Example: `  berth run train
  berth run train --id day-2026-01-31 --env DAY=2026-01-31 -- --epochs 3
  berth run train -e - --selector region=eu --prefer cheapest`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return oneName(cmd, args)
		},
		ValidArgsFunction: completeOneName(deploymentNames),
		RunE:              named(o.run),
	}
	cmd.Flags().StringVar(&o.id, "id", "", "the run's id (default a new one)")
	cmd.Flags().StringArrayVar(&o.env, "env", nil, "a `NAME=VALUE` for this run alone; repeatable")
	addPlacementFlags(cmd, &o.placement)
	o.wait.addFlags(cmd)
	return cmd
}

func (o *runOptions) run(ctx context.Context, s *session, r ref) error {
	asked := &berthv1.Run{Args: s.cmd.Flags().Args()[1:], Env: map[string]string{}}
	for _, pair := range o.env {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return usagef("--env takes NAME=VALUE, not %q; -e chooses the environment", pair)
		}
		asked.Env[name] = value
	}
	if s.cmd.Flags().Changed("id") && o.id == "" {
		return usagef("--id is empty") // As from a variable that is not set; a retry would then run twice.
	}
	if r.environment == berthv1.All {
		asked.Placement = &o.placement
	} else if i := slices.IndexFunc(placementFlags, s.cmd.Flags().Changed); i >= 0 {
		return usagef("--%s needs -e -, which lets Berth choose the environment", placementFlags[i])
	}
	id := cmp.Or(o.id, "manual-"+strings.ToLower(rand.Text()[:10]))
	run, err := client.Retry(ctx, s.api, func() (*berthv1.Run, error) {
		return s.api.Deployments.PutRun(ctx, &berthv1.PutRunRequest{Project: r.project, Environment: r.environment, Name: r.name, Id: id, Run: asked})
	})
	if err != nil {
		return err
	}
	s.notePlacement(r, run)
	return s.awaitOutcome(ctx, r, run, o.wait)
}

// awaitOutcome is settleRun for a command that fails if the run does.
func (s *session) awaitOutcome(ctx context.Context, r ref, run *berthv1.Run, o waitOptions) error {
	run, err := s.settleRun(ctx, r, run, o)
	if err != nil || o.skip {
		return err
	}
	r.environment = cmp.Or(run.GetEnvironment(), r.environment)
	return explain.RunFailure(r.name, run, r.command)
}

func cancelCommand() *cobra.Command {
	var o waitOptions
	cmd := &cobra.Command{
		Use:   "cancel NAME RUN",
		Short: "Stop a run of a job",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("expected a NAME and the id of a RUN, which `berth runs NAME` lists")
			}
			return nil
		},
		ValidArgsFunction: completeOneName(deploymentNames),
		RunE: named(func(ctx context.Context, s *session, r ref) error {
			run, err := s.api.Deployments.CancelRun(ctx, &berthv1.CancelRunRequest{
				Project: r.project, Environment: r.environment, Name: r.name, Id: s.cmd.Flags().Arg(1),
			})
			if run.GetStatus().GetSettled() {
				s.notef("run %s was over already, so nothing is cancelled", run.GetId())
			}
			if err == nil {
				_, err = s.settleRun(ctx, r, run, o)
			}
			return err
		}),
	}
	o.addFlags(cmd)
	return cmd
}

func runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "runs NAME",
		Short:             "List the runs of a job, newest first",
		Args:              oneName,
		ValidArgsFunction: completeOneName(deploymentNames),
		RunE: named(func(ctx context.Context, s *session, r ref) error {
			runs, err := client.Collect(client.Items((*berthv1.ListRunsResponse).GetRuns, func(token string) (*berthv1.ListRunsResponse, error) {
				return s.api.Deployments.ListRuns(ctx, &berthv1.ListRunsRequest{
					Project: r.project, Environment: r.environment, Name: r.name, PageSize: fullPage, PageToken: token,
				})
			}))
			if err != nil {
				return err
			}
			return printList(s, "runs", runs, runTableIn(r))
		}),
	}
}

// settleRun shows a run's progress until it is over, and prints it.
func (s *session) settleRun(ctx context.Context, r ref, run *berthv1.Run, o waitOptions) (*berthv1.Run, error) {
	var late error
	began, shown := time.Now(), ""
	// Other environments may have runs of their own with its id, unless it was placed.
	environment := cmp.Or(run.GetEnvironment(), r.environment)
	if run.GetPlacement() != nil {
		r.environment, environment = berthv1.All, berthv1.All
	}
	for !o.skip && !run.GetStatus().GetSettled() && late == nil {
		line := fmt.Sprintf("run %s of %s: %s", run.GetId(), r.name, strings.TrimSuffix(run.GetStatus().GetPhase()+", "+run.GetStatus().GetMessage(), ", "))
		if line = strings.TrimSuffix(line+"; "+run.GetStatus().GetMoveMessage(), "; "); line != shown {
			s.notef("%s", explain.Printable(line))
			shown = line
		}
		next, err := client.Retry(ctx, s.api, func() (*berthv1.Run, error) {
			return s.api.Deployments.WaitRun(ctx, &berthv1.WaitRunRequest{Project: r.project, Environment: environment, Name: r.name, Id: run.GetId(), Timeout: "1s"})
		})
		if err != nil {
			return nil, err
		}
		if next.GetEnvironment() != run.GetEnvironment() {
			s.notePlacement(r, next)
		}
		if run = next; o.timeout != 0 && time.Since(began) >= o.timeout && !run.GetStatus().GetSettled() {
			late = fmt.Errorf("%w after %s; run %s carries on", errTimeout, o.timeout, run.GetId())
		}
	}
	return run, errors.Join(s.print(message{run}, runTableIn(r).render(run)), late)
}
