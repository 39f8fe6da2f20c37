//go:build integration

package server_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/server/servertest"
	"github.com/berth-ml/berth/internal/store"
)

const aCore = "resources: {cpu: '1', memory: 1Gi, gpu: 1}"

// cores returns the PUT of a deployment that needs so many cores, and as many Gi and GPUs.
func cores(n int) proto.Message { return spec("stateful: {replicas: %d}, "+aCore, n) }

// usage returns demo's cpu, memory, GPUs, deployments and secrets in staging.
func (f fixture) usage() string {
	u := f.ok(req("GetProject", "name: demo")).(*berthv1.Project).GetQuotaUsed()["staging"]
	return fmt.Sprintf("%s %s %d %d %d", u.GetCpu(), u.GetMemory(), u.GetGpu(), u.GetDeployments(), u.GetSecrets())
}

// assertRoomFor makes n calls at once, through two servers, and checks how many get in.
func (f fixture) assertRoomFor(room, n int, request func(i int) proto.Message) {
	f.t.Helper()
	other := f
	other.Server = servertest.Start(f.t, servertest.Options{DatabaseURL: f.DatabaseURL})
	results := make([]func() (proto.Message, error), n)
	for i := range results {
		results[i] = overGRPC([]fixture{f, other}[i%2], request(i))
	}
	counts := map[codes.Code]int{}
	for _, result := range results {
		_, err := result()
		counts[status.Code(err)]++
	}
	assert.Equal(f.t, map[codes.Code]int{codes.OK: room, codes.FailedPrecondition: n - room}, counts)
}

func TestAQuotaIsExactUnderConcurrentRequests(t *testing.T) {
	for _, quota := range []string{"cpu: '7'", "memory: 8191Mi", "gpu: 7", "deployments: 7"} {
		t.Run(quota, func(t *testing.T) {
			f := newFixture(t)
			f.ok(quotas("staging: {" + quota + "}"))
			f.assertRoomFor(7, 40, func(i int) proto.Message { return with(cores(1), "name: d%d", i) })
			assert.Equal(t, "7 7Gi 7 7 0", f.usage())
		})
	}
	t.Run("secrets", func(t *testing.T) {
		f := newFixture(t)
		f.ok(quotas("staging: {secrets: 7}"))
		f.assertRoomFor(7, 40, func(i int) proto.Message { return with(db("data: {a: b}"), "name: s%d", i) })
		assert.Equal(t, "0 0 0 0 7", f.usage())
	})
	t.Run("starts", func(t *testing.T) {
		f := newFixture(t)
		f.ok(quotas("staging: {cpu: '7'}"))
		for i := range 20 {
			f.ok(with(cores(1), "name: d%d", i))
			f.ok(req("StopDeployment", "name: d%d", i))
		}
		f.assertRoomFor(7, 20, func(i int) proto.Message { return req("StartDeployment", "name: d%d", i) })
		assert.Equal(t, "7 7Gi 7 20 0", f.usage())
	})
	t.Run("growth", func(t *testing.T) {
		f := newFixture(t)
		f.ok(quotas("staging: {gpu: 27}"))
		for i := range 20 {
			f.ok(with(cores(1), "name: d%d", i))
		}
		f.assertRoomFor(7, 20, func(i int) proto.Message {
			return req("PatchDeployment", "name: d%d, patch: {spec: {stateful: {replicas: 2}}}", i)
		})
		assert.Equal(t, "27 27Gi 27 20 0", f.usage())
	})
}

func TestRunsShareAQuotaExactlyAndGiveItBack(t *testing.T) {
	f := newFixture(t)
	f.ok(quotas("staging: {cpu: '8'}"))
	f.refused(spec("job: {nodes: 9}, "+aCore), codes.FailedPrecondition, "a run could never start, even with nothing else running: it needs 9 cpu")
	f.ok(with(cores(1), "name: db"))
	d := f.deployment(spec("job: {trigger: manual}, " + aCore))
	revision := f.revisions()[0]
	reserve := func(id int) (wait string) {
		assert.NoError(t, f.Store.Transact(t.Context(), func(tx *store.Store) (err error) {
			wait, err = platform.ReserveRun(t.Context(), tx, d, revision, fmt.Sprint(id))
			return err
		}))
		return wait
	}

	waits := make([]string, 20)
	for i := range waits {
		f.ok(req("PutRun", "id: '%d'", i))
	}
	var all sync.WaitGroup
	for i := range waits {
		all.Go(func() { waits[i] = reserve(i) })
	}
	all.Wait()
	require.Equal(t, "8 8Gi 8 2 0", f.usage())
	const full = `waiting for room in the quota: it needs 1 cpu, and project "demo" uses 8 of its quota of 8 in environment "staging"`
	assert.Equal(t, append(make([]string, 7), slices.Repeat([]string{full}, 13)...), slices.Sorted(slices.Values(waits)))
	started, waiting := slices.Index(waits, ""), slices.Index(waits, full)
	assert.Empty(t, reserve(started), "a run keeps its room when the worker asks again")

	run := must(f.Store.Run(t.Context(), d.GetUid(), fmt.Sprint(started)))
	run.Status.Settled = true
	require.NoError(t, f.Store.SaveRun(t.Context(), d.GetUid(), run))
	assert.Empty(t, reserve(waiting))
	assert.Equal(t, "8 8Gi 8 2 0", f.usage())
}

func TestAQuotaCountsWhatPodsReserveAtTheirMost(t *testing.T) {
	f := newFixture(t)
	const plain = "service_runtime: kubernetes, ingress: {domain: a.test}"
	for _, c := range []struct{ environment, spec, want string }{
		{"", "service: {max_replicas: 4}", "8200m 8448Mi 8"},
		{"", "service: {max_replicas: 4}, rollout: {strategy: recreate}", "4100m 4224Mi 4"},
		{plain, "service: {max_replicas: 5}", "7 7Gi 7"},
		{plain, "service: {max_replicas: 5}, rollout: {strategy: recreate}", "5 5Gi 5"},
		{"", "stateful: {replicas: 0}", "0 0 0"},
		{"", "stateful: {replicas: 2}, sidecars: [{name: side, resources: {cpu: '2', memory: 2Gi}}]", "6 6Gi 2"},
		{"", "stateful: {}, init_containers: [{name: first, resources: {cpu: '3', memory: 1Gi}}]", "3 1Gi 1"},
		{"", "stateful: {}, pod_overrides: {spec: {containers: [{name: bare, image: a}]}}", "1025m 1056Mi 1"},
		{"", "stateful: {}, pod_overrides: {spec: {containers: [{name: big, image: a, resources: {limits: {cpu: 4, memory: 4Gi, amd.com/gpu: 2}}}]}}", "5 5Gi 3"},
		{"", "job: {nodes: 3}", "0 0 0"},
	} {
		f.putEnvironment("staging", c.environment)
		d := f.deployment(spec("%s, %s", c.spec, aCore))
		assert.Equal(t, c.want+" 1 0", f.usage(), c.spec)
		f.remove(d)
	}

	f.ok(quotas("staging: {memory: 7Gi}"))
	const process = "memory: 1Gi, memory_overhead: 1Gi"
	f.refused(spark("driver: {%[1]s}, executor: {%[1]s}, dynamic_allocation: {max_executors: 3}", process), codes.FailedPrecondition, "needs 8Gi memory")
	f.ok(spark("driver: {%[1]s}, executor: {%[1]s}, dynamic_allocation: {max_executors: 2}", process))
}

func TestEveryWayToGrowIsHeldToTheQuota(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.ok(cores(3))
	f.ok(cores(1))
	f.ok(with(cores(3), "environment: production"))
	f.ok(quotas("'-': {cpu: '2'}, qa: {}"))
	f.storesNothing(func() {
		f.bothWays(func(_ *testing.T, f fixture) {
			for _, request := range []proto.Message{
				cores(3), planOf(cores(3)), overriding(cores(1), "stateful: {replicas: 3}"),
				req("PatchDeployment", "patch: {spec: {resources: {cpu: '3'}}}"),
				req("RollbackDeployment", "revision: 1"),
				req("PromoteDeployment", "environment: production, revision: 1, target: staging"),
				req("AdoptDeployment", "deployment: {spec: {image: model, stateful: {}, resources: {cpu: '3'}}}"),
			} {
				f.refused(request, codes.FailedPrecondition, `needs 3 cpu, and project "demo" uses 0 of its quota of 2 in environment "staging"`)
			}
		})
	})
	f.ok(cores(2))
	f.ok(with(cores(9), "environment: qa"))
	f.ok(with(cores(9), "project: risk"))
}

func TestStoppingAndDeletingMakeRoom(t *testing.T) {
	f := newFixture(t)
	f.ok(quotas("staging: {cpu: '2', deployments: 2}"))
	f.ok(cores(2))
	f.ok(req("StopDeployment", ""))
	other := f.deployment(with(cores(2), "name: other"))
	f.ok(cores(1))
	f.storesNothing(func() {
		f.refused(req("StartDeployment", ""), codes.FailedPrecondition, "uses 2 of its quota of 2")
		f.refused(with(cores(0), "name: third"), codes.FailedPrecondition, "has a quota of 2 deployments")
	})
	f.ok(req("DeleteDeployment", "name: other"))
	f.refused(req("StartDeployment", ""), codes.FailedPrecondition, "uses 2 of its quota of 2")
	f.remove(other)
	f.ok(req("StartDeployment", ""))
	assert.Equal(t, "1 1Gi 1 1 0", f.usage())
}

func TestAProjectAboveItsQuotaCanCarryOnAndShrink(t *testing.T) {
	f := newFixture(t)
	f.ok(db("data: {password: one}"))
	f.ok(spec("stateful: {replicas: 5}, %s, %s", aCore, usesDB))
	f.ok(quotas("staging: {cpu: '1', memory: 1Gi, gpu: 0, deployments: 0, secrets: 0}"))
	f.ok(db("data: {password: two}"))
	f.ok(req("RestartDeployment", ""))
	f.ok(cores(4))
	f.refused(cores(5), codes.FailedPrecondition, "needs 5 cpu")
	f.refused(spec("stateful: {replicas: 1}, resources: {cpu: '1', memory: 5Gi}"), codes.FailedPrecondition, "needs 5Gi memory")
	f.refused(with(db("data: {a: b}"), "name: other"), codes.FailedPrecondition, "has a quota of 0 secrets")
	assert.Equal(t, "4 4Gi 4 1 1", f.usage())
}

func TestAnAmountThatOverflowsPassesNoQuotaAndBreaksNoRead(t *testing.T) {
	f := newFixture(t)
	huge := spec("stateful: {replicas: 10000}, pod_overrides: {spec: {containers: [{name: big, image: a, resources: {limits: {cpu: 8E, memory: 8E, a.test/gpu: 8E}}}]}}")
	for i := range 9 {
		f.ok(with(huge, "name: d%d", i))
	}
	assert.NotContains(t, f.usage(), "-")
	for _, quota := range []string{"cpu: '999999'", "memory: 999999Ti", "gpu: 1000"} {
		f.ok(quotas("staging: {" + quota + "}"))
		f.refused(with(huge, "name: next"), codes.FailedPrecondition, "quota")
		f.refused(cores(1), codes.FailedPrecondition, "quota")
	}
}
