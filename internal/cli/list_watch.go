package cli

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
)

// watchWidths leave room for the usual values of rows that come later.
var watchWidths = map[string]int{"NAME": 16, "KIND": 8, "PHASE": 9, "REASON": 13, "AGE": 5}

// runWatch prints the list and then its changes, until Ctrl-C.
func (o *listOptions) runWatch(ctx context.Context, s *session, scope ref) error {
	// A watch has no filter for phase or kind, so a misspelt one would match
	// nothing for ever. A list has the server check them.
	if _, err := s.api.Deployments.ListDeployments(ctx, o.request(scope, 1)); err != nil {
		return err
	}
	view := listView{options: o, session: s, table: deploymentTable(scope), listed: map[string]*berthv1.Deployment{}}
	for _, column := range view.table.header {
		view.table.widths = append(view.table.widths, watchWidths[column])
	}
	request := &berthv1.WatchDeploymentsRequest{Project: scope.project, Environment: scope.environment, LabelSelector: o.selector}
	for event, err := range s.api.Watch(ctx, request) {
		if err == nil {
			err = view.show(event)
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// A listView is what a watch has shown so far.
type listView struct {
	options *listOptions
	session *session
	table   *table[*berthv1.Deployment]
	// listed has the deployments that pass the filters, by uid.
	listed map[string]*berthv1.Deployment
	// rows wait for the end of a snapshot, which decides the columns' widths.
	rows []*berthv1.Deployment
}

func (v *listView) show(event *berthv1.WatchDeploymentsResponse) error {
	d := event.GetDeployment()
	before := v.listed[d.GetUid()]
	switch {
	case event.GetType() == client.WatchInterrupted:
		v.session.notef(reconnecting)
		return nil
	case event.GetType() == berthv1.WatchSynced:
	case d == nil:
		return nil
	case event.GetType() != berthv1.WatchDeleted && v.options.admits(d):
		if v.listed[d.GetUid()] = d; v.looksSame(before, d) {
			return nil
		}
		v.rows = append(v.rows, d)
	case before == nil:
		return nil
	default:
		// One that leaves the filters ends as the server ends one that leaves the selector.
		if event.GetType() == berthv1.WatchDeleted {
			d = v.departed(before)
		}
		event = &berthv1.WatchDeploymentsResponse{Type: berthv1.WatchDeleted, Deployment: event.GetDeployment()}
		delete(v.listed, d.GetUid())
		v.rows = append(v.rows, d)
	}

	var text string
	if event.GetType() != berthv1.WatchSnapshot {
		text, v.rows = v.table.render(v.rows...), nil
	}
	return v.session.printItem(message{event}, text)
}

// looksSame reports whether printing d would only repeat before.
func (v *listView) looksSame(before, d *berthv1.Deployment) bool {
	if v.session.format() == formatTable {
		return slices.Equal(v.table.cells(before), v.table.cells(d))
	}
	return proto.Equal(before, d)
}

// departed is the last row of a deployment that the server no longer reports.
func (v *listView) departed(before *berthv1.Deployment) *berthv1.Deployment {
	d := proto.CloneOf(before)
	d.Status = &berthv1.DeploymentStatus{Phase: "deleted"}
	if v.options.selector != "" && before.GetStatus().GetPhase() != berthv1.PhaseDeleting {
		// Its labels may be all that changed.
		d.Status.Phase = "unlisted"
	}
	return d
}

func (o *listOptions) admits(d *berthv1.Deployment) bool {
	return (o.phase == "" || o.phase == d.GetStatus().GetPhase()) && (o.kind == "" || o.kind == d.GetKind())
}
