package terraform

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/explain"
)

const defaultManager = "terraform"

var kinds = []string{berthv1.KindService, berthv1.KindStateful, berthv1.KindJob, berthv1.KindSpark}

type deployment struct{ ordinary }

func (deployment) extend(all attributes) {
	all["managed_by"] = schema.StringAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "What other clients name when they warn before a change, such as a repository. Default: `terraform`, from the first create or update.",
	}
	all["url"] = schema.StringAttribute{Computed: true, MarkdownDescription: "As in `status`, but known in the plan of an update that cannot change it."}
	all["delete_volumes"] = schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether a destroy deletes its volumes and their data. A replacement always keeps them."}
}

func (deployment) refresh(_ context.Context, op *operation, stored proto.Message) {
	d := stored.(*berthv1.Deployment)
	d.ManagedBy = new(d.GetManagedBy()) // So that "" in a configuration reads back.
	op.state.set("url", d.GetStatus().GetUrl())
	op.gone = isDeleting(d)
	if err := explain.Failure(d.GetName(), d, commandFor(d)); err != nil {
		op.diagnostics.AddWarning("A deployment is not well", err.Error())
	}
}

func (deployment) plan(_ context.Context, op *operation) (bool, error) {
	if !op.creates() && op.next["uid"].IsKnown() {
		return false, nil // Nothing changes, and an import should not.
	}
	if op.config["managed_by"].IsNull() {
		op.next.set("managed_by", defaultManager)
	}
	spec := objectOf(op.config["spec"])
	if i := slices.IndexFunc(kinds, func(kind string) bool { return objectOf(spec[kind]) != nil }); i >= 0 {
		op.next.set("kind", kinds[i])
	}
	if op.state.text("url") != "" && keepsURL(op, "spec") && keepsURL(op, "overrides") {
		op.next["url"] = op.state["url"]
	}
	return false, nil
}

func keepsURL(op *operation, name string) bool {
	before, after := objectOf(op.state[name]), objectOf(op.next[name])
	if before == nil || after == nil {
		return op.next.same(op.state, name)
	}
	return after.same(before, "service", "stateful", "route")
}

func (deployment) check(ctx context.Context, op *operation, wanted proto.Message) error {
	if op.creates() {
		// In a replacement, the server would judge it against what is to be deleted first.
		stored, err := op.ask(ctx, "Get")
		if d, _ := stored.(*berthv1.Deployment); err == nil && (isDeleting(d) || d.GetKind() != op.next.text("kind")) {
			return nil
		}
	}
	plan, err := client.Retry(ctx, op.api, func() (*berthv1.Plan, error) {
		return op.api.Deployments.PlanDeployment(ctx, &berthv1.PlanDeploymentRequest{
			Project: op.next.text("project"), Environment: op.next.text("environment"), Name: op.next.text("name"), Deployment: withManager(op, wanted),
		})
	})
	for _, warning := range plan.GetWarnings() {
		op.diagnostics.AddWarning("Berth has a warning about "+op.id(), explain.Printable(warning))
	}
	// A warning is all that a provider can add to a plan. An attribute would have to hold until the apply.
	if lines := explain.Estimate(plan); len(lines) > 0 {
		op.diagnostics.AddWarning("Fit and cost of "+op.id(), explain.Printable(strings.Join(lines, " ")))
	}
	return err
}

func withManager(op *operation, wanted proto.Message) *berthv1.Deployment {
	d := wanted.(*berthv1.Deployment)
	d.ManagedBy = new(op.next.text("managed_by"))
	return d
}

func (k deployment) write(ctx context.Context, op *operation, wanted proto.Message) (proto.Message, error) {
	if op.creates() {
		if err := awaitVacancy(ctx, op); err != nil {
			return nil, err
		}
	}
	stored, err := k.ordinary.write(ctx, op, withManager(op, wanted))
	if err != nil {
		return nil, err
	}
	d, err := op.settle(ctx, stored.(*berthv1.Deployment), nil)
	if !op.next["url"].IsKnown() {
		op.next.set("url", d.GetStatus().GetUrl())
	}
	return d, err
}

// awaitVacancy waits for a namesake that is being deleted.
func awaitVacancy(ctx context.Context, op *operation) error {
	stored, err := op.ask(ctx, "Get")
	if d, _ := stored.(*berthv1.Deployment); err == nil && isDeleting(d) {
		return op.awaitDeletion(ctx, d)
	}
	if status.Code(err) == codes.NotFound {
		return nil
	}
	return err
}

func (deployment) remove(ctx context.Context, op *operation) error {
	d, err := client.Retry(ctx, op.api, func() (*berthv1.Deployment, error) {
		return op.api.Deployments.DeleteDeployment(ctx, &berthv1.DeleteDeploymentRequest{
			Project: op.state.text("project"), Environment: op.state.text("environment"), Name: op.state.text("name"),
			Volumes: plain(op.state["delete_volumes"]) == true && op.recall(ctx, keyDestroy) != "",
		})
	})
	if err != nil {
		return err
	}
	return op.awaitDeletion(ctx, d)
}
