package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/explain"
)

func (d *description) text() string {
	deployment, status := d.deployment, d.deployment.GetStatus()
	var s sheet
	s.field("Name", deployment.GetName())
	s.field("Project", deployment.GetProject())
	s.field("Environment", deployment.GetEnvironment())
	s.field("Namespace", status.GetNamespace())
	s.field("Kind", deployment.GetKind())
	s.field("Image", cmp.Or(deployment.GetOverrides().GetImage(), deployment.GetSpec().GetImage()))
	s.field("Labels", pairs(deployment.GetLabels()))
	s.field("Managed by", deployment.GetManagedBy())
	s.field("Created", ago(deployment.GetCreateTime()))
	s.field("Revision", fmt.Sprint(deployment.GetRevision()))
	if explain.OlderServing(deployment) {
		s.field("Serving", fmt.Sprintf("still revision %d", status.GetServingRevision()))
	}
	s.field("URL", status.GetUrl())
	if shares := status.GetTraffic(); len(shares) > 1 || len(shares) == 1 && shares[0].GetTag() != "" {
		for _, share := range shares {
			s.field("Traffic", strings.TrimSpace(fmt.Sprintf("%d%% to revision %d %s", share.GetPercent(), share.GetRevision(), share.GetUrl())))
		}
	}
	s.field("Status", explain.State(deployment))
	if rollout := status.GetRollout(); rollout != nil {
		s.field("Rollout", rollout.GetPhase()+" at step "+stepOf(rollout))
	}
	if end := deployment.GetExpireTime(); end != nil && !deployment.GetStopped() {
		s.field("Expires", end.AsTime().Format(time.RFC3339))
	}
	if deployment.GetHeld() {
		s.field("Held", "edits in the cluster are left as they are until `"+refOf(deployment).command("resume")+"`")
	}
	for _, drift := range status.GetDrift() {
		s.field("Drift", drift)
	}
	if status.GetReason() == "" {
		s.field("Progress", status.GetMessage())
	} else {
		s.field("Cause", explain.Cause(status.GetReason(), status.GetMessage()))
	}
	if next := status.GetNextRunTime(); next != nil {
		s.field("Next run", next.AsTime().Format(time.RFC3339))
	}
	s.field("Advice", explain.Advice(status.GetReason()))
	s.field("Next", explain.Next(deployment, refOf(deployment).command))
	for _, note := range d.notes() {
		s.field("Note", note)
	}

	if lines := status.GetLastLogLines(); len(lines) > 0 {
		var log strings.Builder
		for _, line := range lines {
			log.WriteString(explain.Printable(line) + "\n")
		}
		s.section("Last log lines", log.String())
	}
	addGates(&s, status.GetRollout())
	if d.podsErr == nil {
		addTable(&s, "Pods", d.pods, podCells, "NAME", "REVISION", "PHASE", "READY", "RESTARTS", "AGE", "NODE", "CAUSE")
	}
	if inCells := slices.DeleteFunc(slices.Clone(d.pods), func(p *berthv1.Pod) bool { return p.GetCell() == nil }); len(inCells) > 0 {
		addTable(&s, "Cells", inCells, machineCells, "POD", "TYPE", "MARKET", "ZONE", "USD/H", "INSTANCE")
	}
	addTable(&s, "Revisions", d.revisions, revisionCells, revisionTable().header...)
	if deployment.HasRuns() {
		addTable(&s, "Runs", d.runs, runCells, runTable().header...)
	}
	addTable(&s, "Events", d.events, eventCells, "AGE", "TYPE", "REVISION", "AUTHOR", "MESSAGE")
	return s.String()
}

func addTable[T any](s *sheet, title string, items []T, cells func(T) []string, header ...string) {
	if len(items) == 0 {
		s.section(title, "none\n")
		return
	}
	s.section(title, (&table[T]{header: header, cells: cells}).render(items...))
}

func podCells(p *berthv1.Pod) []string {
	return []string{
		p.GetName(), fmt.Sprint(p.GetRevision()), p.GetPhase(), yesNo(p.GetReady()), fmt.Sprint(p.GetRestarts()),
		age(p.GetCreateTime()), p.GetNode(), explain.Cause(p.GetReason(), p.GetMessage()),
	}
}

func machineCells(p *berthv1.Pod) []string {
	c, usd := p.GetCell(), ""
	if c.UsdPerHour != nil {
		usd = fmt.Sprintf("%.3f", c.GetUsdPerHour())
	}
	return []string{p.GetName(), c.GetMachineType(), c.GetMarket(), c.GetZone(), usd, c.GetInstance()}
}

func revisionTable() *table[*berthv1.Revision] {
	return &table[*berthv1.Revision]{header: []string{"NUMBER", "OUTCOME", "AUTHOR", "AGE", "IMAGE", "NOTE"}, cells: revisionCells}
}

func revisionCells(r *berthv1.Revision) []string {
	notes := []string{r.GetCause()}
	if rollout := r.GetRollout(); rollout.Failed() {
		notes = append(notes, "rolled back: "+rollout.GetMessage())
	}
	for _, share := range r.GetSpec().GetService().GetTraffic() {
		notes = append(notes, fmt.Sprintf("%d%% to %d", share.GetPercent(), cmp.Or(share.GetRevision(), r.GetNumber())))
	}
	return []string{
		fmt.Sprint(r.GetNumber()), r.GetOutcome(), r.GetAuthor(), age(r.GetCreateTime()), r.GetSpec().GetImage(), strings.TrimPrefix(strings.Join(notes, ", "), ", "),
	}
}

func runTable() *table[*berthv1.Run] {
	return &table[*berthv1.Run]{header: []string{"ID", "PHASE", "SUCCEEDED", "FAILED", "DURATION", "AGE", "CAUSE"}, cells: runCells}
}

func runCells(r *berthv1.Run) []string {
	status := r.GetStatus()
	took := age(status.GetStartTime())
	if start, finish := status.GetStartTime(), status.GetFinishTime(); start != nil && finish != nil {
		took = duration.HumanDuration(finish.AsTime().Sub(start.AsTime()))
	}
	return []string{
		r.GetId(), status.GetPhase(), fmt.Sprint(status.GetSucceededPods()), fmt.Sprint(status.GetFailedPods()),
		took, age(r.GetCreateTime()), explain.Cause(status.GetReason(), status.GetMessage()),
	}
}

func eventCells(e *berthv1.Event) []string {
	return []string{age(e.GetCreateTime()), e.GetType(), fmt.Sprint(e.GetRevision()), e.GetAuthor(), explain.Cause(e.GetReason(), e.GetMessage())}
}
