package platform

import (
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"k8s.io/apimachinery/pkg/util/validation"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
	"github.com/berth-ml/berth/internal/suggest"
)

const (
	maxUsageGroups    = 8
	maxUsageIntervals = 1000
	defaultUsageRange = 30 * 24 * time.Hour
)

// A usageGroup is one entry of group_by.
type usageGroup struct {
	dimension store.Dimension
	set       func(row *berthv1.UsageRow, value string)
}

var namedUsageGroups = map[string]usageGroup{
	"project":     {store.ByProject, func(row *berthv1.UsageRow, value string) { row.Project = value }},
	"environment": {store.ByEnvironment, func(row *berthv1.UsageRow, value string) { row.Environment = value }},
	"deployment":  {store.ByDeployment, func(row *berthv1.UsageRow, value string) { row.Deployment = value }},
	"gpu_type":    {store.ByGPUType, func(row *berthv1.UsageRow, value string) { row.GpuType = value }},
}

func usageGroups(groupBy string, v *Violations) (groups []usageGroup) {
	if groupBy == "" {
		return nil
	}
	names := strings.Split(strings.ReplaceAll(groupBy, ", ", ","), ",")
	if len(names) > maxUsageGroups {
		v.Add("group_by", "has %d entries, and may have %d", len(names), maxUsageGroups)
		return nil
	}
	for i, name := range names {
		group, named := namedUsageGroups[name]
		switch key, isLabel := strings.CutPrefix(name, "label:"); {
		case slices.Contains(names[:i], name):
			v.Add("group_by", "has %.80q twice", name)
		case named:
			groups = append(groups, group)
		case !isLabel:
			v.Add("group_by", "%.80q is not project, environment, deployment, gpu_type or label:KEY%s", name, suggest.Hint(name, slices.Collect(maps.Keys(namedUsageGroups))))
		case len(validation.IsQualifiedName(key)) > 0:
			v.Add("group_by", "%.80q is not the key of a label", key)
		default:
			groups = append(groups, usageGroup{store.ByLabel(key), func(row *berthv1.UsageRow, value string) { row.Labels[key] = value }})
		}
	}
	return groups
}

// nextEdge returns, for each interval, the start of the one after that which holds a time in UTC.
var nextEdge = map[string]func(time.Time) time.Time{
	"hour":  func(t time.Time) time.Time { return t.Truncate(time.Hour).Add(time.Hour) },
	"day":   func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day()+1, 0, 0, 0, 0, time.UTC) },
	"month": func(t time.Time) time.Time { return time.Date(t.Year(), t.Month()+1, 1, 0, 0, 0, 0, time.UTC) },
}

// usageEdges returns the start of each interval, and the end of the last.
func usageEdges(request *berthv1.GetUsageRequest, now time.Time, v *Violations) []time.Time {
	read := func(field string, given *timestamppb.Timestamp, otherwise time.Time) time.Time {
		if given != nil && (!given.IsValid() || given.GetSeconds() < 0) {
			v.Add(field, "must be a time from 1970 to 9999")
		} else if given != nil {
			return given.AsTime().Truncate(time.Microsecond)
		}
		return otherwise.UTC()
	}
	end := read("end_time", request.GetEndTime(), now)
	start := read("start_time", request.GetStartTime(), end.Add(-defaultUsageRange))
	if !start.Before(end) {
		v.Add("start_time", "%s is not before the end, %s", start.Format(time.RFC3339), end.Format(time.RFC3339))
	}
	edges := []time.Time{start}
	if next, cut := nextEdge[request.GetInterval()]; cut {
		for edge := next(start); edge.Before(end); edge = next(edge) {
			if edges = append(edges, edge); len(edges) > maxUsageIntervals {
				v.Add("interval", "the range has more than %d %ss; shorten it, or ask for longer intervals", maxUsageIntervals, request.GetInterval())
				break
			}
		}
	}
	return append(edges, end)
}
