package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/explain"
)

func rolloutCommand() *cobra.Command {
	get := rolloutReportCommand("get", "Show a rollout's step, and the figures of its gates", func(ctx context.Context, s *session, r ref) (*berthv1.Deployment, error) {
		return s.api.Deployments.GetDeployment(ctx, &berthv1.GetDeploymentRequest{Project: r.project, Environment: r.environment, Name: r.name})
	})
	get.Aliases = []string{"status"} // As kubectl has it.
	return group("rollout", "Follow and steer a guarded update", get,
		rolloutReportCommand("pause", "Keep a rollout at its step; a gate that fails still rolls it back", func(ctx context.Context, s *session, r ref) (*berthv1.Deployment, error) {
			return s.api.Rollouts.PauseRollout(ctx, &berthv1.PauseRolloutRequest{Project: r.project, Environment: r.environment, Name: r.name})
		}),
		rolloutReportCommand("resume", "Let a paused rollout go on", func(ctx context.Context, s *session, r ref) (*berthv1.Deployment, error) {
			return s.api.Rollouts.ResumeRollout(ctx, &berthv1.ResumeRolloutRequest{Project: r.project, Environment: r.environment, Name: r.name})
		}),
		rolloutReportCommand("approve", "Let a rollout leave the step that it waits at", func(ctx context.Context, s *session, r ref) (*berthv1.Deployment, error) {
			return s.api.Rollouts.ApproveRollout(ctx, &berthv1.ApproveRolloutRequest{Project: r.project, Environment: r.environment, Name: r.name})
		}),
		rolloutReportCommand("abort", "Roll a rollout back", func(ctx context.Context, s *session, r ref) (*berthv1.Deployment, error) {
			return s.api.Rollouts.AbortRollout(ctx, &berthv1.AbortRolloutRequest{Project: r.project, Environment: r.environment, Name: r.name})
		}),
		changeCommand("retry", "Start a rollout that was rolled back again", func(ctx context.Context, s *session, r ref) (*berthv1.Deployment, error) {
			return s.api.Rollouts.RetryRollout(ctx, &berthv1.RetryRolloutRequest{Project: r.project, Environment: r.environment, Name: r.name})
		}),
	)
}

// rolloutReportCommand does not wait: whoever has applied the update is doing that.
func rolloutReportCommand(verb, short string, call func(context.Context, *session, ref) (*berthv1.Deployment, error)) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Args:              oneName,
		ValidArgsFunction: completeOneName(deploymentNames),
		RunE: named(func(ctx context.Context, s *session, r ref) error {
			d, err := call(ctx, s, r)
			if err != nil {
				return err
			}
			rollout := d.GetStatus().GetRollout()
			if rollout == nil {
				return fmt.Errorf("revision %d of %s has no guarded rollout; an update gets one from spec.rollout.guard, and `%s` has those of earlier revisions", d.GetRevision(), r.name, r.command("history"))
			}
			var page sheet
			page.field("Revision", fmt.Sprintf("%d, replacing %d", d.GetRevision(), rollout.GetBaselineRevision()))
			page.field("Phase", rollout.GetPhase())
			page.field("Step", stepOf(rollout))
			page.field("In effect", ago(rollout.GetStepTime()))
			page.field("Restarts", fmt.Sprint(rollout.GetRestarts()))
			page.field("Cause", explain.Cause(rollout.GetReason(), rollout.GetMessage()))
			page.field("Checked", ago(rollout.GetCheckTime()))
			if rollout.UnderWay() {
				page.field("Next", explain.NextOfRollout(d, r.command))
			}
			addGates(&page, rollout)
			return s.print(message{rollout}, page.String())
		}),
	}
}

func stepOf(rollout *berthv1.RolloutStatus) string {
	step := fmt.Sprintf("%d of %d", rollout.GetStep(), rollout.GetStepCount())
	if rollout.GetPercent() > 0 {
		step += fmt.Sprintf(", with %d%% of the requests", rollout.GetPercent())
	}
	return step
}

func addGates(s *sheet, rollout *berthv1.RolloutStatus) {
	if gates := rollout.GetGates(); len(gates) > 0 {
		addTable(s, "Gates", gates, func(g *berthv1.GateStatus) []string {
			return []string{g.GetName(), g.GetResult(), fmt.Sprint(g.GetFailures()), g.GetMessage()}
		}, "NAME", "RESULT", "FAILURES", "FOUND")
	}
}
