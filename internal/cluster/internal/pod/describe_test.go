package pod_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
)

func TestDescribe(t *testing.T) {
	crash := fixture.Exits(1, "Error", "")
	for name, test := range map[string]struct {
		steps steps
		want  string
	}{
		"ready":                         {steps{fixture.Ready}, `{phase: running, ready: true}`},
		"crashing":                      {steps{crash, crash}, `{phase: running, restarts: 1, reason: crash, message: the container exits with code 1 (1 restart)}`},
		"leaving, and so not ready":     {steps{fixture.Ready, fixture.Deleted}, `{phase: terminating}`},
		"leaving, and so free to crash": {steps{crash, fixture.Deleted}, `{phase: terminating}`},
	} {
		t.Run(name, func(t *testing.T) {
			want := fixture.Parse[berthv1.Pod](`{name: a, revision: 1, containers: [main], create_time: "2026-03-01T11:59:00Z"}`)
			proto.Merge(want, fixture.Parse[berthv1.Pod](test.want))
			fixture.AssertMessage(t, want, pod.Describe(fixture.Pod("a", template, test.steps...), nil, fixture.Now))
		})
	}
}
