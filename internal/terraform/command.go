package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	actionschema "github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/explain"
)

// A command is an action: a call that changes something, and leaves no state.
type command struct {
	*berth
	call
}

func (c *command) Metadata(_ context.Context, _ action.MetadataRequest, response *action.MetadataResponse) {
	response.TypeName = c.typeName()
}

func (c *command) Schema(_ context.Context, _ action.SchemaRequest, response *action.SchemaResponse) {
	all := c.arguments(false)
	delete(all, "plan_only")
	all["wait"] = schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether to wait for the outcome, and fail with it. Default: true."}
	all["timeout"] = schema.StringAttribute{Optional: true, MarkdownDescription: "How long it may take. Default: 20m."}
	response.Schema = actionschema.Schema{MarkdownDescription: describe(c.call), Attributes: as[actionschema.Attribute](all)}
}

func (c *command) Invoke(ctx context.Context, request action.InvokeRequest, response *action.InvokeResponse) {
	var last string
	report(&response.Diagnostics, c.typeName()+" has failed", c.run(ctx, objectOf(request.Config.Raw), &response.Diagnostics, func(line string) {
		if line != last {
			response.SendProgress(action.InvokeProgressEvent{Message: line})
		}
		last = line
	}))
}

func (c *command) run(ctx context.Context, config object, diagnostics *diag.Diagnostics, progress func(string)) error {
	timeout, err := time.ParseDuration(cmp.Or(config.text("timeout"), changeTimeout.String()))
	if err != nil || timeout <= 0 {
		return errors.New("timeout: must be a duration such as 90s or 10m")
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := c.request(c.call, config)
	if err != nil {
		return err
	}
	answer, err := c.invoke(ctx, c.call, request)
	if err != nil {
		return err
	}
	if promoted, ok := answer.(*berthv1.PromoteDeploymentResponse); ok {
		for _, warning := range promoted.GetWarnings() {
			diagnostics.AddWarning("Berth has a warning about the promotion", explain.Printable(warning))
		}
		answer = promoted.GetDeployment()
	}
	if d, ok := answer.(*berthv1.Deployment); ok && d.GetManagedBy() != "" {
		diagnostics.AddWarning("The deployment is managed elsewhere", fmt.Sprintf("%s is managed by %s; make lasting changes there", d.GetName(), d.GetManagedBy()))
	}
	if resumed, ok := answer.(*berthv1.ResumeEnvironmentResponse); ok && !resumed.GetResumed() {
		return fmt.Errorf("a difference is in neither keep nor overwrite\n  next: berth environment resume %s", config.text("name"))
	}
	if plain(config["wait"]) == false {
		return nil
	}
	return c.await(ctx, request, answer, progress)
}

func (c *command) await(ctx context.Context, request, answer proto.Message, progress func(string)) error {
	switch answer := answer.(type) {
	case *berthv1.Deployment:
		switch request.(type) {
		case *berthv1.PauseRolloutRequest, *berthv1.ResumeRolloutRequest, *berthv1.ApproveRolloutRequest, *berthv1.AbortRolloutRequest:
			return nil // The outcome is that of the apply, and may be days away.
		}
		_, err := c.settle(ctx, answer, progress)
		return err
	case *berthv1.Run:
		of := request.(scoped)
		run, err := c.awaitRun(ctx, of, answer, progress)
		if _, cancels := request.(*berthv1.CancelRunRequest); err != nil || cancels {
			return err
		}
		return explain.RunFailure(of.GetName(), run, commandFor(of))
	}
	return nil
}

func (c *command) awaitRun(ctx context.Context, of scoped, run *berthv1.Run, progress func(string)) (*berthv1.Run, error) {
	request := &berthv1.WaitRunRequest{Project: of.GetProject(), Environment: of.GetEnvironment(), Name: of.GetName(), Id: run.GetId(), Timeout: "10s"}
	for !run.GetStatus().GetSettled() {
		progress("run " + run.GetId() + " is " + run.GetStatus().GetPhase())
		latest, err := client.Retry(ctx, c.api, func() (*berthv1.Run, error) { return c.api.Deployments.WaitRun(ctx, request) })
		if err != nil {
			return nil, fmt.Errorf("stopped waiting, and run %s carries on: %w", run.GetId(), err)
		}
		run = latest
	}
	return run, nil
}
