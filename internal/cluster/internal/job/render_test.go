package job_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/job"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

var kind job.Kind

func run(spec string) workload.Workload {
	return fixture.Workload(1, spec).ForRun(&berthv1.Run{Id: "apply-1"})
}

func render(w workload.Workload) *batchv1.Job { return kind.Render(w).(*batchv1.Job) }

func TestRender(t *testing.T) {
	for name, spec := range map[string]string{
		"minimal":  "job: {}",
		"parallel": "job: {completions: 8, parallelism: 2, retries: 3, deadline: 1h, ttl: 5m}",
	} {
		t.Run(name, func(t *testing.T) { fixture.AssertGolden(t, name, render(run(spec))) })
	}
}

func TestEachRunHasOneNameOfItsOwn(t *testing.T) {
	w, namesake := run("job: {}"), run("job: {}")
	namesake.Deployment.Uid = "uid-2"
	name := render(w).Name

	assert.Equal(t, name, render(run("{job: {}, image: other}")).Name)
	assert.NotEqual(t, name, render(w.ForRun(&berthv1.Run{Id: "apply-2"})).Name)
	assert.NotEqual(t, name, render(namesake).Name)
}

func TestARunsPodsGetNoProxyThatWouldOutliveThem(t *testing.T) {
	assert.Equal(t, "false", render(run("job: {}")).Spec.Template.Labels["sidecar.istio.io/inject"])
}

func TestARunsArgumentsAndVariablesOutrankTheSpecs(t *testing.T) {
	w := fixture.Workload(1, "{job: {}, args: [all], env: {DAY: monday, MODE: fast}}")
	main := render(w.ForRun(&berthv1.Run{Id: "again", Args: []string{"one"}, Env: map[string]string{"DAY": "friday"}})).Spec.Template.Spec.Containers[0]

	assert.Equal(t, []string{"one"}, main.Args)
	assert.Equal(t, []corev1.EnvVar{{Name: "DAY", Value: "friday"}, {Name: "MODE", Value: "fast"}}, main.Env)
	assert.Equal(t, []string{"all"}, w.Spec().GetArgs(), "for that run alone")
}
