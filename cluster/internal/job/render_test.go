package job_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/cluster/internal/fixture"
	"github.com/berth-ml/berth/cluster/internal/job"
)

func newRun() *berthv1.Run { return &berthv1.Run{Id: "apply-1", Revision: 1} }

func TestRender(t *testing.T) {
	for name, spec := range map[string]string{
		"minimal":  "job: {}",
		"parallel": "job: {completions: 8, parallelism: 2, retries: 3, deadline: 1h, ttl: 5m}",
	} {
		t.Run(name, func(t *testing.T) { fixture.AssertGolden(t, name, job.Render(fixture.Workload(1, spec), newRun())) })
	}
}

func TestEachRunHasOneNameOfItsOwn(t *testing.T) {
	w, namesake := fixture.Workload(1, "job: {}"), fixture.Workload(1, "job: {}")
	namesake.Deployment.Uid = "uid-2"
	name := job.Name(w, newRun())

	assert.Equal(t, name, job.Name(fixture.Workload(2, "{job: {}, image: other}"), newRun()))
	assert.NotEqual(t, name, job.Name(w, &berthv1.Run{Id: "apply-2"}))
	assert.NotEqual(t, name, job.Name(namesake, newRun()))
}
