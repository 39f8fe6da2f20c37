package cli

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

type usageOptions struct {
	selector, start, end, interval string
	groupBy                        []string
}

func usageCommand() *cobra.Command {
	var o usageOptions
	cmd := &cobra.Command{
		Use:   "usage [NAME]",
		Short: "Show the CPU, memory and GPU hours that pods have reserved, and their cost",
		Long: `Show the CPU, memory and GPU hours that pods have reserved, and their cost in US dollars.
It covers all that you are a viewer of, or the deployments named NAME.
-p and -e narrow it only if they are given as flags.

A time is a day in UTC (2026-03-01), a moment (2026-03-01T09:00:00Z), or how long ago (36h, 7d).`,
		Example:           "  berth usage --start 7d\n  berth usage --group-by label:team --interval month --start 2026-01-01 -o csv",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              connected(o.run),
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.selector, "selector", "l", "", "only pods that had these labels, such as team=risk,tier!=batch")
	flags.StringVar(&o.start, "start", "", "the `time` to count from (default 30 days before the end)")
	flags.StringVar(&o.end, "end", "", "the `time` to count until; a day stands for its start (default now)")
	flags.StringSliceVar(&o.groupBy, "group-by", []string{"project", "environment", "deployment"}, "any of project, environment, deployment, gpu_type and label:KEY")
	flags.StringVar(&o.interval, "interval", "", "a row for each hour, day or month")
	flags.VarP(&sheetFormat{formatTable}, outputFlag, "o", "table, json, yaml or csv")
	completeFlag(cmd, "group-by", completeChoices("project", "environment", "deployment", "gpu_type", "label:"))
	completeFlag(cmd, "interval", completeChoices("hour", "day", "month"))
	completeFlag(cmd, outputFlag, completeChoices(append(slices.Clone(formats), string(formatCSV))...))
	RefuseEmpty(cmd, "start", "end")
	return cmd
}

func (o *usageOptions) run(ctx context.Context, s *session, args []string) error {
	for i, group := range o.groupBy {
		o.groupBy[i] = strings.TrimSpace(group)
	}
	now := time.Now()
	start, startErr := parseMoment("start", o.start, now)
	end, endErr := parseMoment("end", o.end, now)
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	report, err := s.api.Usage.GetUsage(ctx, &berthv1.GetUsageRequest{
		Project: projectSetting.narrowed(s.cmd), Environment: environmentSetting.narrowed(s.cmd), Deployment: strings.Join(args, ""),
		LabelSelector: o.selector, StartTime: start, EndTime: end, GroupBy: strings.Join(o.groupBy, ","), Interval: o.interval,
	})
	if err != nil {
		return err
	}
	defer noteGaps(s, report)
	switch {
	case s.format() == formatCSV:
		return writeUsageCSV(s.cmd.OutOrStdout(), report, o.groupBy)
	case s.format() == formatTable && len(report.GetRows()) == 0:
		s.notef("No usage found.")
		return nil
	}
	return s.print(message{report}, o.table(report))
}

// noteGaps says what the figures leave out.
func noteGaps(s *session, report *berthv1.Usage) {
	if hours := report.GetTotal().GetUnpricedPodHours(); hours > 0 {
		s.notef("%s pod hours have no known price, and are missing from the dollars. An admin can set the environment's prices.", rounded(hours))
	}
	stale := report.GetStaleEnvironments()
	for _, name := range slices.Sorted(maps.Keys(stale)) {
		s.notef("The pods of %s count only until %s, when its cluster was last seen.", name, stale[name].AsTime().Format(time.RFC3339))
	}
}

func (o *usageOptions) table(report *berthv1.Usage) string {
	var header []string
	if o.interval != "" {
		header = append(header, "START")
	}
	for _, group := range o.groupBy {
		header = append(header, strings.ToUpper(group))
	}
	var lines [][]string
	for _, row := range report.GetRows() {
		var names []string
		if o.interval != "" {
			names = append(names, row.GetStartTime().AsTime().Format(time.RFC3339))
		}
		lines = append(lines, slices.Concat(names, groupOf(row, o.groupBy), amountCells(row.GetAmounts())))
	}
	if len(lines) > 1 {
		lines = append(lines, slices.Concat([]string{"TOTAL"}, make([]string, len(header)-1), amountCells(report.GetTotal())))
	}
	t := table[[]string]{header: append(header, "CPU-HOURS", "GIB-HOURS", "GPU-HOURS", "USD"), cells: slices.Clone[[]string]}
	return t.render(lines...)
}

func amountCells(a *berthv1.UsageAmounts) []string {
	usd := rounded(a.GetUsd())
	if a.Usd == nil {
		usd = "unknown"
	} else if a.GetUnpricedPodHours() > 0 {
		usd += "+unknown"
	}
	return []string{rounded(a.GetCpuHours()), rounded(a.GetMemoryGibHours()), rounded(a.GetGpuHours()), usd}
}

// rounded has two decimals, or more where those would pass a little for nothing.
func rounded(amount float64) string {
	decimals := 2
	if amount > 0 && amount < 0.1 {
		decimals = 1 - int(math.Floor(math.Log10(amount)))
	}
	return strconv.FormatFloat(amount, 'f', decimals, 64)
}

// groupOf returns a row's value for each entry of group_by.
func groupOf(row *berthv1.UsageRow, groupBy []string) (values []string) {
	named := map[string]string{"project": row.GetProject(), "environment": row.GetEnvironment(), "deployment": row.GetDeployment(), "gpu_type": row.GetGpuType()}
	for _, group := range groupBy {
		if key, isLabel := strings.CutPrefix(group, "label:"); isLabel {
			values = append(values, row.GetLabels()[key])
		} else {
			values = append(values, named[group])
		}
	}
	return values
}

// parseMoment returns nil for no text.
func parseMoment(flag, text string, now time.Time) (moment *timestamppb.Timestamp, _ error) {
	if text == "" {
		return moment, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return timestamppb.New(t), nil
		}
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return timestamppb.New(now.UTC().AddDate(0, 0, -int(days))), nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return timestamppb.New(now.Add(-ago)), nil
	}
	return nil, usagef("--%s: %q is not a time; write 2026-03-01, 2026-03-01T09:00:00Z, or how long ago, such as 36h or 7d", flag, text)
}
