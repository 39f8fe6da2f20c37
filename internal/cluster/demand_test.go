package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func demand(millicores, mebibytes, gpus int64) cluster.Demand {
	return cluster.Demand{Millicores: millicores, Memory: mebibytes << 20, Milligpus: 1000 * gpus}
}

func demandOf(w workload.Workload) cluster.Demand { return cluster.DemandOf(w.Deployment, w.Revision) }

// The fixture's container has 100m and 256Mi, and Spark's processes 1 and 1Gi with 409Mi.
func TestDemandIsTheMostThatPodsReserveAtOnce(t *testing.T) {
	const (
		sidecar = `sidecars: [{name: proxy, resources: {cpu: 10m, memory: 8Mi, memory_limit: 8Mi}}], `
		fetch   = `init_containers: [{name: fetch, resources: {cpu: "2", memory: 8Mi, memory_limit: 8Mi}}], `
		extra   = `stateful: {}, pod_overrides: {spec: {containers: [{name: extra, image: x`
	)
	for spec, want := range map[string]cluster.Demand{
		`stateful: {replicas: 3}, resources: {gpu: 2}`: demand(300, 3*256, 6),
		`stateful: {replicas: 0}`:                      {},
		sidecar + `stateful: {replicas: 2}`:            demand(220, 2*264, 0),
		fetch + `stateful: {}`:                         demand(2000, 256, 0),

		extra + `}]}}`: demand(125, 256+32, 0),
		extra + `, resources: {limits: {cpu: 1, memory: 1Gi, nvidia.com/gpu: 1}}}]}}`:                        demand(1100, 256+1024, 1),
		`stateful: {}, pod_overrides: {spec: {containers: [{name: main, resources: {requests: {cpu: 3}}}]}}`: demand(3000, 256, 0),

		`service: {max_replicas: 3}`:                                demand(6*125, 6*(256+32), 0),
		sidecar + `service: {max_replicas: 1}`:                      demand(2*135, 2*(264+32), 0),
		`service: {max_replicas: 3}, rollout: {strategy: recreate}`: demand(3*125, 3*(256+32), 0),

		`job: {}`:                                demand(100, 256, 0),
		`job: {completions: 10, parallelism: 4}`: demand(400, 4*256, 0),
		`job: {completions: 2, parallelism: 4}`:  demand(200, 2*256, 0),
		`job: {nodes: 3}, resources: {gpu: 8}`:   demand(300, 3*256, 24),

		`spark: {executor: {replicas: 2}}`:                    demand(3000, 3*1433, 0),
		`spark: {dynamic_allocation: {max_executors: 5}}`:     demand(6000, 6*1433, 0),
		`spark: {conf: {spark.executor.pyspark.memory: 1g}}`:  demand(2000, 2*1433+1024, 0),
		sidecar + `spark: {driver: {memory_overhead: 100Mi}}`: demand(2020, 1124+1433+16, 0),
	} {
		assert.Equal(t, want, demandOf(fixture.Workload(1, "{"+spec+"}")), spec)
	}
}

func TestDemandWithoutKnativeHasAQuarterMoreRoundedUp(t *testing.T) {
	for spec, pods := range map[string]int64{
		`service: {max_replicas: 1}`: 2,
		`service: {max_replicas: 8}`: 10,
		`service: {max_replicas: 9}`: 12,

		`service: {max_replicas: 9}, rollout: {strategy: recreate}`: 9,
	} {
		assert.Equal(t, demand(pods*100, pods*256, 0), demandOf(fixture.Plain(1, "{"+spec+"}")), spec)
	}
}

func TestDemandHasEachRevisionThatSharesTheTrafficAtItsOwnSize(t *testing.T) {
	w := fixture.Workload(2, `{service: {max_replicas: 1}}`)
	w.Revision.TrafficRevisions = []*berthv1.Revision{fixture.Workload(1, `{service: {max_replicas: 4}, resources: {cpu: "1", gpu: 1}}`).Revision}
	assert.Equal(t, demand(2*125+4*1025, 6*(256+32), 4), demandOf(w))
}

func TestDemandDoesNotOverflow(t *testing.T) {
	w := fixture.Workload(1, `{stateful: {replicas: 1000}, resources: {memory: 900Pi, memory_limit: 900Pi}}`)
	assert.Greater(t, demandOf(w).Memory, int64(900<<50))
}
