//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/sandbox/tftest"
)

// These need containers. The other acceptance tests are in internal/terraform.

func (p project) settings() []string {
	return []string{"BERTH_URL=" + os.Getenv("BERTH_URL"), "BERTH_TOKEN=" + os.Getenv("BERTH_TOKEN"), "BERTH_PROJECT=" + p.name, "BERTH_ENVIRONMENT=" + p.environment}
}

func (p project) example(tool tftest.Tool, name string) *tftest.Workspace {
	return tool.Copy(p.t, filepath.Join(examples, "terraform", name), p.settings()...)
}

func TestTerraformReportsAFailureAndKeepsVolumes(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, tool tftest.Tool) {
		d := newDeployment(t)
		w := tool.Open(t, d.settings()...)
		config := func(word, then string) {
			w.Write(fmt.Sprintf(`resource "berth_deployment" "it" {
			  name           = "app"
			  delete_volumes = true
			  spec = {
			    image    = "dev.local/busybox:1"
			    command  = ["sh", "-c", "trap exit TERM; echo %s >> /data/words; echo $(uniq /data/words); %s"]
			    volumes  = [{ name = "data", mount_path = "/data", size = "10Mi" }]
			    probes   = { readiness = { command = ["test", "-e", "/tmp/up"], period = "1s" } }
			    stateful = {}
			  }
			}`, word, then))
		}
		config("first", "exit 3")
		assert.Regexp(t, `(?s)Fit and cost of .*It fits now.*It costs \$0[.]\d+\s+an\s+hour`, w.Run("plan"))
		told := w.Fail("apply", "-auto-approve")
		assert.Contains(t, told, "exits with code 3")
		assert.Contains(t, told, "last log line: first")

		config("second", "touch /tmp/up; sleep 1000 & wait")
		assert.Contains(t, w.Apply(), "is tainted")
		assert.Equal(t, "first second\n", d.berth("logs", d.name))
		assert.Contains(t, d.try("", "stop", d.name).stderr, "warning: app in staging is managed by terraform")

		w.Destroy()
		eventually(t, func(c *assert.CollectT) {
			claims, err := kube.CoreV1().PersistentVolumeClaims(d.namespace()).List(t.Context(), d.selector())
			require.NoError(c, err)
			assert.Empty(c, claims.Items)
		})
	})
}

func TestTerraformExamples(t *testing.T) {
	t.Parallel()
	checks := map[string]func(t *testing.T, p project){
		"service": func(t *testing.T, p project) {
			w := p.example(tftest.OpenTofu, "service")
			w.Set("password", "hunter2")
			w.Apply()
			answers(t, fmt.Sprint(w.Outputs()["url"], "/env?name=DB_PASSWORD"), "hunter2")
			w.Destroy()
		},
		"platform": func(t *testing.T, p project) {
			w, team := p.example(tftest.OpenTofu, "platform"), uniqueName("team")
			w.Set("team", team)
			w.Set("kubeconfig", must(t, "kubectl", "config", "view", "--raw", "--flatten"))
			assert.NotContains(t, w.Apply(), "Warning")
			assert.Contains(t, must(t, "berth", "member", "list", "-p", team), team+"-scientists")
			w.Destroy()
		},
		"pipeline": func(t *testing.T, p project) {
			w := p.example(tftest.Terraform, "pipeline")
			image, digest := push(t, p.name+":1", "tested")
			w.Set("image", image)
			w.Apply()
			answers(t, fmt.Sprint(w.Outputs()["url"]), "tested")

			// A broken image stops in staging, however often the job is tried.
			w.Set("image", image+"-none")
			w.Fail("apply", "-auto-approve")
			assert.Contains(t, w.Fail("apply", "-auto-approve"), "has not been ready")
			promoted, err := p.in("production").deployment("scorer").get()
			require.NoError(t, err)
			assert.Equal(t, image+"@"+digest, promoted.GetSpec().GetImage())
		},
		"task": func(t *testing.T, p project) {
			w, job := p.example(tftest.Terraform, "task"), p.deployment("score")
			job.apply(shell("echo scored $DAY") + ", job: {trigger: manual}")
			for range 2 {
				w.Run("apply", "-auto-approve", "-invoke", "action.berth_put_run.score", "-var", "day=2026-01-01")
			}
			require.Len(t, job.runs(), 1)
			assert.Equal(t, berthv1.PhaseSucceeded, job.runs()[0].GetStatus().GetPhase())
			assert.Equal(t, "scored 2026-01-01\n", p.berth("logs", job.name))
		},
	}
	dirs, err := os.ReadDir(filepath.Join(examples, "terraform"))
	require.NoError(t, err)
	for _, dir := range dirs {
		t.Run(dir.Name(), func(t *testing.T) {
			t.Parallel()
			require.Contains(t, checks, dir.Name())
			checks[dir.Name()](t, newProject(t))
		})
	}
}
