package platform

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

const (
	maxUsageRows = 50_000
	usageTimeout = time.Minute
	// staleAfter is longer than it takes another server to take an environment over.
	staleAfter = time.Minute
)

// GetUsage returns what the pods that the caller may see have reserved and cost.
func (p *Platform) GetUsage(ctx context.Context, request *berthv1.GetUsageRequest) (*berthv1.Usage, error) {
	var v Violations
	now := p.now()
	groups, edges := usageGroups(request.GetGroupBy(), &v), usageEdges(request, now, &v)
	if err := v.Err(); err != nil {
		return nil, err
	}
	scope := scopeOf(request)
	filter, unknown := p.filter(ctx, store.Key{Project: scope.Project, Environment: scope.Environment, Name: request.GetDeployment()}, request.GetLabelSelector())
	if unknown != nil && !errors.Is(unknown, ErrNotFound) {
		return nil, unknown
	}
	query := store.UsageQuery{Filter: filter, Deleted: isBerthAdmin(ctx), Edges: edges, Limit: maxUsageRows + 1}
	for _, group := range groups {
		query.GroupBy = append(query.GroupBy, group.dimension)
	}

	bounded, cancel := context.WithTimeout(ctx, usageTimeout)
	defer cancel()
	sums, err := p.store.SumUsage(bounded, query)
	switch {
	case err != nil && bounded.Err() != nil && ctx.Err() == nil:
		return nil, Invalid("start_time", "the range takes more than %v to sum; shorten it, or ask for days instead of hours", usageTimeout)
	case err != nil:
		return nil, fmt.Errorf("sum the usage: %w", err)
	case len(sums) > maxUsageRows:
		return nil, Invalid("group_by", "the answer has more than %d rows; ask for fewer groups, fewer pods or longer intervals", maxUsageRows)
	case len(sums) == 0 && unknown != nil:
		return nil, unknown // With usage it was deleted. Without, it is more likely misspelt.
	}
	report := usageReport(sums, groups, edges)

	end := report.GetEndTime().AsTime()
	stale, err := p.store.StaleEnvironments(ctx, query, now.Add(min(end.Sub(now), 0)-staleAfter))
	for name, seen := range stale {
		report.StaleEnvironments[name] = timestamppb.New(seen)
	}
	return report, err
}

func usageReport(sums []store.UsageSum, groups []usageGroup, edges []time.Time) *berthv1.Usage {
	report := &berthv1.Usage{
		StartTime: timestamppb.New(edges[0]), EndTime: timestamppb.New(edges[len(edges)-1]),
		Total: &berthv1.UsageAmounts{}, StaleEnvironments: map[string]*timestamppb.Timestamp{},
	}
	if len(sums) == 0 {
		report.Total.Usd = new(0.0) // Without a pod, no price is missing.
	}
	for _, sum := range sums {
		row := &berthv1.UsageRow{
			StartTime: timestamppb.New(edges[sum.Interval]), EndTime: timestamppb.New(edges[sum.Interval+1]),
			Labels: map[string]string{}, Amounts: &berthv1.UsageAmounts{},
		}
		for i, value := range sum.Group {
			if value != nil {
				groups[i].set(row, *value)
			}
		}
		addUsage(row.GetAmounts(), sum)
		addUsage(report.GetTotal(), sum)
		report.Rows = append(report.Rows, row)
	}
	return report
}

func addUsage(to *berthv1.UsageAmounts, sum store.UsageSum) {
	to.PodHours += sum.PodHours
	to.CpuHours += sum.CPUHours
	to.MemoryGibHours += sum.MemoryGiBHours
	to.GpuHours += sum.GPUHours
	to.UnpricedPodHours += sum.UnpricedHours
	if sum.PricedHours > 0 {
		to.Usd = new(to.GetUsd() + sum.USD)
	}
}
