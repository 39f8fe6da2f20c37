//go:build integration

package terraform_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func testDataSources(t *testing.T, m *team) {
	for _, name := range []string{"a", "b", "c"} {
		m.put(&berthv1.Deployment{Name: name, Labels: map[string]string{"name": name}, Spec: &berthv1.Spec{Image: "app:1", Stateful: &berthv1.Stateful{}}})
	}
	m.Write(`
	data "berth_wait_deployment" "a" { name = "a" }
	data "berth_revision" "a" {
	  name   = "a"
	  number = data.berth_wait_deployment.a.revision
	}
	data "berth_render_deployment" "a" { name = "a" }
	data "berth_deployments" "chosen" { label_selector = "name!=b" }
	data "berth_deployments" "first" { limit = 1 }
	data "berth_environment" "staging" { name = "staging" }
	data "berth_caller" "me" {}
	data "berth_usage" "march" {
	  start_time = "2025-03-01T00:00:00Z"
	  end_time   = "2025-04-01T00:00:00Z"
	  group_by   = "label:team"
	}
	output "hours" { value = data.berth_usage.march.total.cpu_hours }
	output "phase" { value = data.berth_wait_deployment.a.status.phase }
	output "replicas" { value = data.berth_revision.a.spec.stateful.replicas }
	output "rendered" { value = contains([for o in data.berth_render_deployment.a.objects : jsondecode(o).kind], "StatefulSet") }
	output "chosen" { value = data.berth_deployments.chosen.deployments[*].name }
	output "first" { value = data.berth_deployments.first.deployments[*].name }
	output "limit" { value = data.berth_environment.staging.limits.cpu }
	output "me" { value = data.berth_caller.me.name }`)
	m.Apply()
	assert.Equal(t, map[string]any{
		"phase": "ready", "replicas": 1.0, "rendered": true, "chosen": []any{"a", "c"}, "first": []any{"a"}, "limit": "8", "me": "bootstrap",
		"hours": 0.0,
	}, m.Outputs())

	m.Write(`data "berth_deployment" "none" { name = "none" }`)
	assert.Contains(t, m.Fail("plan"), `deployment "none"`)
}

func testActions(t *testing.T, m *team) {
	m.put(&berthv1.Deployment{Name: "app", Spec: &berthv1.Spec{Image: "app:1", Stateful: &berthv1.Stateful{}}})
	m.put(&berthv1.Deployment{Name: "job", Spec: &berthv1.Spec{Image: "app:1", Job: &berthv1.Job{Trigger: "manual"}}})
	configure := func(action, arguments string) []string {
		m.Write(fmt.Sprintf("action %q \"it\" {\n config {\n %s\n }\n}", action, arguments))
		return []string{"apply", "-auto-approve", "-invoke", "action." + action + ".it"}
	}

	m.Run(configure("berth_patch_deployment", `name = "app"`+"\n"+`patch = { spec = { image = "app:2" } }`)...)
	assert.Equal(t, "app:2", m.deployment("app").GetSpec().GetImage())
	assert.True(t, m.deployment("app").GetStatus().GetSettled())

	m.Run(configure("berth_promote_deployment", `name = "app"`+"\n"+`target = "production"`)...)
	assert.Equal(t, codes.OK, codeOf(m.server.Deployments.GetDeployment(t.Context(), &berthv1.GetDeploymentRequest{Project: m.project, Environment: "production", Name: "app"})))

	m.Run(configure("berth_put_run", `name = "job"`+"\n"+`id = "monday"`+"\n"+`run = { args = ["x"] }`)...)
	run := must(m.server.Deployments.GetRun(t.Context(), &berthv1.GetRunRequest{Project: m.project, Environment: "staging", Name: "job", Id: "monday"}))(t)
	assert.Equal(t, berthv1.PhaseSucceeded, run.GetStatus().GetPhase())

	assert.Contains(t, m.Fail(configure("berth_rollback_deployment", `name = "app"`+"\n"+`revision = 9`)...), "revision 9")
}
