package cluster_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
)

func TestCheckJudgesThePodThatTheKindWouldRun(t *testing.T) {
	environment := fixture.Parse[berthv1.Environment](`{limits: {memory: 2Gi}, status: {capabilities: {
		knative: {features: [multi-container]}, spark: {suspend: true, webhook: true}}}}`)
	const sidecar = `service: {}, sidecars: [{name: proxy, resources: {cpu: 10m, memory: 8Mi, memory_limit: 8Mi}}], `
	spark := func(conf string) string { return `spark: {main: "local:///a.py", conf: {` + conf + `}}` }
	for spec, want := range map[string][]string{
		sidecar + `pod_overrides: {spec: {containers: [{name: proxy, workingDir: /x}]}}`:                              nil,
		sidecar + `pod_overrides: {metadata: {annotations: {autoscaling.knative.dev/panic-window-percentage: lots}}}`: {"spec.pod_overrides: Knative refuses"},
		spark(`spark.executor.pyspark.memory: "256"`):                                                                 nil,
		spark(`spark.executor.pyspark.memory: "1024"`):                                                                {"spec.spark.conf: the pod's memory comes to"},
		spark(`spark.memory.offHeap.size: 1G`):                                                                        {"spec.spark.conf: the pod's memory comes to"},
		spark(`spark.memory.offHeap.size: 1Gi`):                                                                       {`spec.spark.conf["spark.memory.offHeap.size"]: "1Gi" is not a size`},
		spark(`spark.executor.resource.gpu.amount: "8"`):                                                              {`spec.spark.conf["spark.executor.resource.gpu.amount"]: must be 0`},
	} {
		t.Run(spec, func(t *testing.T) {
			w := fixture.Workload(1, "{"+spec+"}")
			fixture.AssertViolations(t, want, cluster.Check(environment, w.Deployment, w.Revision, nil))
		})
	}
}

func TestAServiceKeepsAwayOnlyFromItsOwnRevision(t *testing.T) {
	w := fixture.Plain(1, "{service: {}, scheduling: {pod_anti_affinity: [{topology_key: zone}]}}")
	objects, err := cluster.Render("ours", w.Deployment, w.Revision)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(objects[0].Object), "matchLabelKeys:[berth.dev/revision]")
}

func TestAServiceWithoutKnativeKeepsItsOwnStopHook(t *testing.T) {
	w := fixture.Plain(1, "{service: {}, pod_overrides: {spec: {containers: [{name: main, lifecycle: {preStop: {exec: {command: [drain]}}}}]}}}")
	objects, err := cluster.Render("ours", w.Deployment, w.Revision)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(objects[0].Object), "preStop:map[exec:map[command:[drain]]]")
}
