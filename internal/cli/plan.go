package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/explain"
	"github.com/berth-ml/berth/internal/manifest"
)

func planCommand() *cobra.Command {
	var paths []string
	cmd := &cobra.Command{
		Use:   "plan -f FILE|DIR|-",
		Short: "Show what apply would change, and change nothing",
		Long: `Show the fields and cluster objects that apply would change, and whether pods
would restart or a run would start. The cluster tries the objects in a dry run.

It also says whether the pods fit now, after a machine boots, later or never,
and what they cost an hour.`,
		Example: "  berth plan -f scorer.yaml -e production",
		Args:    onlyFiles,
		RunE: connected(func(ctx context.Context, s *session, _ []string) error {
			documents, err := s.readDeployments(ctx, paths)
			if err != nil {
				return err
			}
			scope := commonScope(manifest.Messages(documents))
			var text strings.Builder
			plans, err := putEach(s, documents, func(d *berthv1.Deployment) (*berthv1.Plan, error) {
				plan, err := s.plan(ctx, d)
				if err == nil {
					text.WriteString(s.planText(scope.label(d), plan))
				}
				return plan, err
			})
			if len(plans) == 0 {
				return err
			}
			return errors.Join(s.print(answer(len(documents), "plans", plans), text.String()), err)
		}),
	}
	addFileFlag(cmd, &paths)
	return cmd
}

func (s *session) plan(ctx context.Context, d *berthv1.Deployment) (*berthv1.Plan, error) {
	if _, err := s.beforePut(ctx, d); err != nil {
		return nil, err
	}
	plan, err := client.Retry(ctx, s.api, func() (*berthv1.Plan, error) {
		return s.api.Deployments.PlanDeployment(ctx, &berthv1.PlanDeploymentRequest{
			Project: d.GetProject(), Environment: d.GetEnvironment(), Name: d.GetName(), Deployment: d,
		})
	})
	if status.Code(err) == codes.NotFound {
		err = s.misspeltScope(ctx, d, err)
	}
	return plan, err
}

// planText words a plan, and tells of its warnings.
func (s *session) planText(label string, plan *berthv1.Plan) string {
	for _, warning := range plan.GetWarnings() {
		s.notef("warning: %s: %s", label, warning)
	}
	headline := map[string]string{berthv1.ActionCreate: "would be created", berthv1.ActionUpdate: "would be updated", berthv1.ActionNone: "is up to date"}
	lines := []string{label + " " + headline[plan.GetAction()]}
	for _, change := range plan.GetChanges() {
		lines = append(lines, changeLines(change)...)
	}
	for _, object := range plan.GetObjects() {
		kind := object.GetKind()
		if strings.HasPrefix(object.GetApiVersion(), "serving.knative.dev/") {
			kind = "Knative " + kind
		}
		lines = append(lines, fmt.Sprintf("  %s %s %s", object.GetAction(), kind, object.GetName()))
	}
	switch {
	case plan.GetStartsRun():
		lines = append(lines, "  A run would start.")
	case plan.GetRestartsPods():
		lines = append(lines, "  Its pods would be replaced.")
	case plan.GetAction() == berthv1.ActionUpdate && plan.GetChecked():
		lines = append(lines, "  No pod would be replaced.")
	}
	if fit := plan.GetFit(); plan.GetAction() != berthv1.ActionNone || fit != nil && fit.GetVerdict() != berthv1.FitNow {
		for _, line := range explain.Estimate(plan) {
			lines = append(lines, "  "+line)
		}
	}
	for i, line := range lines {
		lines[i] = explain.Printable(line) + "\n"
	}
	return strings.Join(lines, "")
}

func changeLines(change *berthv1.FieldChange) []string {
	field, before, after := change.GetField(), change.GetBefore(), change.GetAfter()
	switch {
	case strings.Contains(before+after, "\n"):
		return append([]string{"  ~ " + field + ":"}, lineDiff(before, after)...)
	case change.Before == nil:
		return []string{fmt.Sprintf("  + %s: %s", field, shown(after))}
	case change.After == nil:
		return []string{fmt.Sprintf("  - %s: %s", field, shown(before))}
	}
	return []string{fmt.Sprintf("  ~ %s: %s -> %s", field, shown(before), shown(after))}
}

// shown quotes a value whose ends could not be seen.
func shown(value string) string {
	if value == "" || value != strings.TrimSpace(value) {
		return strconv.Quote(value)
	}
	return value
}

// lineDiff returns the lines that differ, as of a file.
func lineDiff(before, after string) (lines []string) {
	old, fresh := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for _, edit := range difflib.NewMatcher(old, fresh).GetOpCodes() {
		if edit.Tag == 'e' {
			continue
		}
		for _, line := range old[edit.I1:edit.I2] {
			lines = append(lines, "      - "+strings.TrimSuffix(line, "\n"))
		}
		for _, line := range fresh[edit.J1:edit.J2] {
			lines = append(lines, "      + "+strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}
