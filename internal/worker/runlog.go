package worker

import (
	"context"
	"time"

	"go.uber.org/zap"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// What is kept of a run's log. docs/runs.md repeats these.
const (
	keptPods, keptLines = 5, 200
	keptBytes           = 256 << 10

	logPatience = 10 * time.Second
)

// logTail reads the end of a run's log, as far as it can: a node that does not
// answer must not keep the outcome from being stored.
func (p *pass) logTail(ctx context.Context, run *store.Run) (lines []*berthv1.LogLine) {
	if run.ObjectUID == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	size := 0
	options := cluster.LogOptions{Run: run.GetId(), Tail: new(int32(keptLines)), LastPods: keptPods}
	keep := func(line *berthv1.LogLine) error {
		// A long line comes in pieces, which the cluster's tail counts as one.
		lines, size = append(lines, line), size+len(line.GetText())
		for size > keptBytes || len(lines) > keptPods*keptLines {
			lines, size = lines[1:], size-len(lines[0].GetText())
		}
		return nil
	}
	err := p.controller.Logs(ctx, p.deployment.Deployment, options, keep)
	if options.Container = run.GetStatus().GetContainer(); options.Container != "" && err == nil {
		err = p.controller.Logs(ctx, p.deployment.Deployment, options, keep)
	}
	if err != nil {
		p.Log.Warn("could not keep all of a run's log", zap.String("deployment", p.deployment.GetName()), zap.String("run", run.GetId()), zap.Error(err))
	}
	return lines
}
