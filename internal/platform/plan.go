package platform

import (
	"cmp"
	"context"
	"errors"

	"google.golang.org/protobuf/types/known/structpb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// errOnlyPlanned rolls a transaction back.
var errOnlyPlanned = errors.New("only planned")

// transact runs a transaction, and rolls it back if it is only a plan.
func (p *Platform) transact(ctx context.Context, planOnly bool, change func(*store.Store) error) error {
	err := p.store.Transact(ctx, func(tx *store.Store) error {
		if err := change(tx); err != nil || !planOnly {
			return err
		}
		return errOnlyPlanned
	})
	if errors.Is(err, errOnlyPlanned) {
		return nil
	}
	return err
}

// PlanDeployment says what PutDeployment would do.
func (p *Platform) PlanDeployment(ctx context.Context, request *berthv1.PlanDeploymentRequest) (*berthv1.Plan, error) {
	key, given := store.KeyOf(request), request.GetDeployment()
	var v Violations
	if v.matchKey(given, key); v != nil {
		return nil, v
	}
	plan, err := p.plan(ctx, func(tx *store.Store, a *acceptance) error { return p.put(ctx, tx, a, key, given, false) })
	return plan, scopeGone(err, key)
}

// plan makes the very change that it is asked about and rolls it back, so the
// two cannot disagree. It asks the cluster only then, when it holds no lock.
func (p *Platform) plan(ctx context.Context, change func(*store.Store, *acceptance) error) (*berthv1.Plan, error) {
	var a acceptance
	if err := p.transact(ctx, true, func(tx *store.Store) error { return change(tx, &a) }); err != nil {
		return nil, err
	}
	plan := &berthv1.Plan{Action: berthv1.ActionUpdate, StartsRun: a.run != nil && !a.deployment.GetStopped()}
	revision := a.revision
	switch {
	case a.previous == nil:
		plan.Action, plan.Changes = berthv1.ActionCreate, diff(&berthv1.Deployment{}, &berthv1.Deployment{
			Labels: revision.GetLabels(), Spec: revision.GetWrittenSpec(), Overrides: revision.GetWrittenOverrides(),
		})
	case a.deployment.GetRevision() == a.previous.GetNumber():
		plan.Action, revision = berthv1.ActionNone, a.previous
	default:
		plan.Changes = diff(alterable(a.previous), alterable(revision))
	}
	if a.bypassed != "" && plan.GetAction() != berthv1.ActionNone {
		plan.Warnings = append(plan.Warnings, "the deployment is managed by "+a.bypassed+"; make lasting changes there")
	}
	plan.Warnings = append(plan.Warnings, p.guardWarnings(ctx, plan, a.deployment, revision)...)
	if a.deployment.GetStopped() {
		plan.Warnings = append(plan.Warnings, "the deployment is stopped, so nothing reaches the cluster until it is started")
	}
	if err := p.preview(ctx, plan, &a, revision); err != nil || !plan.GetChecked() {
		return plan, err
	}
	answer, err := p.estimate(ctx, a.deployment, revision, a.previous)
	if err != nil {
		answer.Warnings = []string{"the fit and the cost are not known: " + err.Error()}
	}
	plan.Fit, plan.Cost, plan.Warnings = answer.Fit, answer.Cost, append(plan.Warnings, answer.Warnings...)
	return plan, ctx.Err()
}

// alterable returns the parts of a revision that a change may alter.
func alterable(r *berthv1.Revision) *berthv1.Revision {
	return &berthv1.Revision{Labels: r.GetLabels(), Spec: r.GetSpec(), GpuType: r.GetGpuType(), DriverGpuType: r.GetDriverGpuType(), Ingress: r.GetIngress(), Scheduler: r.GetScheduler()}
}

// preview adds the cluster's part. A cluster that does not answer costs only that part.
func (p *Platform) preview(ctx context.Context, plan *berthv1.Plan, a *acceptance, revision *berthv1.Revision) error {
	patient, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	var seen *berthv1.Plan
	controller, err := p.controller(patient, a.deployment)
	if err == nil {
		seen, err = controller.Preview(patient, a.deployment, revision, a.run)
	}
	switch refusal, refused := errors.AsType[*cluster.Refusal](err); {
	case refused && refusal.Reason == berthv1.ReasonConflict:
		return refuse(ErrConflict, "%s", refusal.Message)
	case refused:
		return Invalid("spec", "%s", refusal.Message)
	case err != nil:
		plan.Warnings = append(plan.Warnings, "the cluster has not checked this plan: "+err.Error())
		return ctx.Err()
	}
	plan.Checked, plan.Objects, plan.RestartsPods = true, seen.GetObjects(), seen.GetRestartsPods()
	return nil
}

// RenderDeployment returns a revision's Kubernetes objects. It does not call the cluster.
func (p *Platform) RenderDeployment(ctx context.Context, request *berthv1.RenderDeploymentRequest) (*berthv1.RenderDeploymentResponse, error) {
	d, err := p.deployment(ctx, request)
	if err != nil {
		return nil, err
	}
	revision, err := numberedRevision(ctx, p.store, d, cmp.Or(request.GetRevision(), d.GetRevision()))
	if err != nil {
		return nil, err
	}
	objects, err := cluster.Render(p.installation, d, revision)
	response := &berthv1.RenderDeploymentResponse{Objects: make([]*structpb.Struct, len(objects))}
	for i, object := range objects {
		if err == nil {
			response.Objects[i], err = structpb.NewStruct(object.Object)
		}
	}
	return response, err
}
