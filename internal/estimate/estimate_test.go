package estimate_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	. "github.com/berth-ml/berth/internal/capacity/objecttest" //nolint:revive // It is the tests' vocabulary.
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/estimate"
)

var now = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

// lineup takes a spec that has its defaults.
func lineup(t *testing.T, number int32, spec string) cluster.Lineup {
	revision := read(t, &berthv1.Revision{}, fmt.Sprintf("number: %d, spec: {image: app, %s}", number, spec))
	d := &berthv1.Deployment{Project: "p", Environment: "e", Name: "app", Uid: "u", Kind: revision.GetSpec().Kind(), Status: &berthv1.DeploymentStatus{Namespace: "default"}}
	return cluster.LineupOf("i", d, revision, new(cluster.Snapshot))
}

func occupancy(objects ...any) *cluster.Occupancy {
	o := new(cluster.Occupancy)
	for _, object := range objects {
		switch object := object.(type) {
		case *corev1.Node:
			o.Nodes = append(o.Nodes, *object)
		case *capacityv1.Catalog:
			o.Catalogs = append(o.Catalogs, *object)
		case *capacityv1.NodeGroup:
			o.Groups = append(o.Groups, *object)
		case *capacityv1.Cell:
			o.Cells = append(o.Cells, *object)
		case func(*cluster.Occupancy):
			object(o)
		default:
			o.Objects = append(o.Objects, object.(runtime.Object))
		}
	}
	return o
}

func catalog(t *testing.T, life time.Duration, spec string) *capacityv1.Catalog {
	prices, err := price.Builtin("aws")
	require.NoError(t, err)
	return With(&capacityv1.Catalog{Expires: metav1.NewTime(now.Add(life)), Spec: capacityv1.CatalogSpec{Prices: prices.Packed()}}, "spec: {"+spec+"}")
}

const (
	twoCores = "resources: {cpu: '2', memory: 1Gi, memory_limit: 1Gi}, "
	one      = twoCores + "stateful: {replicas: 1}"
	creates  = "nodeGroups: {create: {types: [c6i.*], markets: [on-demand], architectures: [amd64], zones: [z], diskGiB: 20, maxPods: 110}}"
	cells    = "cells: {types: [c6i.*], architecture: amd64, priceCeiling: 2, reserved: {cpu: 0, memory: 256Mi}}"
)

// The verdicts of ordinary cases are held against real schedulers in test/scheduler and test/cloud.
func TestFit(t *testing.T) {
	small, large := Node("host", "cpu=2 memory=8Gi"), Node("host", "cpu=4 memory=8Gi")
	front := Node("cells", "cpu=100 memory=1Ti", Labels(`berth.dev/cells: "true"`))
	own := func(revision int) *corev1.Pod {
		return Pod("app-0", "cpu=2", On("host"), Labels(fmt.Sprintf(`berth.dev/installation: i, berth.dev/uid: u, berth.dev/revision: "%d"`, revision)))
	}
	const pool = "nodeGroups: {limits: {cpu: 4}, offers: [{group: a, machineType: a, cpu: 4}, {group: b, machineType: b, market: spot, cpu: 4, allocatable: {cpu: 4, memory: 8Gi, pods: 9}, zones: [{paused: %t}]}]}"
	groupB := With(new(capacityv1.NodeGroup), "metadata: {name: b}, spec: {max: 1}")
	for name, c := range map[string]struct {
		spec    string
		objects []any
		want    string
	}{
		"its pods run":   {one, []any{small, own(2)}, "now: it needs no new pod"},
		"in their place": {one, []any{small, own(1)}, "now: there is room for 1 pod"},
		"no pods":        {twoCores + "stateful: {replicas: 0}", nil, "now: it has no pods"},
		"no room to surge": {
			twoCores + "service: {min_replicas: 1, max_replicas: 1}",
			[]any{large, own(1)},
			"never: even if all other pods ended, beside the pods that it replaces, .*; with rollout.strategy: recreate, the old pods would go first",
		},
		"a queue": {
			one,
			[]any{small, Pod("secret", "cpu=1", On("host")), Pod("next", "cpu=2"), Pod("vain", "cpu=3")},
			`later: no node fits 2 CPU, 1Gi memory: too little free CPU; the nearest that it may go to has 1 CPU and 8Gi memory free; it would wait behind 1 other pod`,
		},
		"a pod that is needed stays": {
			one + ", scheduling: {pod_affinity: [{deployment: db, topology_key: kubernetes.io/hostname}]}",
			[]any{large, Pod("a", "cpu=2", On("host")), Pod("db", "cpu=1", On("host"), Labels("berth.dev/installation: i, berth.dev/project: p, berth.dev/environment: e, berth.dev/deployment: db"))},
			"later: .*",
		},
		"a node that is down": {one, []any{Node("host", "cpu=2 memory=8Gi", "status: {conditions: [{type: Ready, status: Unknown}]}")}, "later: .*; it needs a node that is cordoned or not healthy"},
		"a node that is too small": {
			one,
			[]any{Node("host", "cpu=1 memory=8Gi"), Node("other", "cpu=64 memory=8Gi", "spec: {taints: [{key: a, effect: NoSchedule}]}")},
			"never: even if all other pods ended, no node fits 2 CPU.*: too little free CPU; the nearest that it may go to has 1 CPU and 8Gi memory free",
		},
		"a missing claim": {one + ", volumes: [{name: v, mount_path: /v, claim: data}]", []any{small}, `never: the claim "data" does not exist`},
		"a missing class": {one + ", scheduling: {priority_class: top}", []any{small}, `never: the cluster has no priority class "top"`},
		"a runtime's overhead": {
			one + ", pod_overrides: {spec: {runtimeClassName: vm}}",
			[]any{small, With(new(nodev1.RuntimeClass), "metadata: {name: vm}, overhead: {podFixed: {cpu: 250m}}")},
			"never: .* 2250m CPU.*",
		},
		"a node by name":       {one + ", pod_overrides: {spec: {nodeName: other}}", []any{small}, "never: .*"},
		"another's autoscaler": {one, []any{func(o *cluster.Occupancy) { o.Autoscaler = "Karpenter" }}, "later: .*; whether a node would be added is not known, as the cluster has Karpenter"},
		"a group to create":    {one, []any{catalog(t, time.Minute, creates)}, `after_boot: it would wait for 1 c6i.xlarge \(on-demand, z, \$0.1722 an hour\) to boot`},
		"an expired catalog":   {one, []any{catalog(t, -time.Minute, creates)}, "never: .*the cluster has no nodes"},
		"an unknown price":     {one, []any{catalog(t, time.Minute, fmt.Sprintf(pool, false)), groupB}, `after_boot: it would wait for 1 b \(spot, at an unknown price\) to boot`},
		"sold out":             {one, []any{catalog(t, time.Minute, fmt.Sprintf(pool, true)), groupB}, "later: .*no machine can be bought now"},
		"a limit that another group has used up": {
			one,
			[]any{catalog(t, time.Minute, fmt.Sprintf(pool, false)), groupB, With(new(capacityv1.NodeGroup), "metadata: {name: a}, spec: {max: 1}, status: {machines: [{node: x, phase: Ready}]}")},
			"later: .*would exceed a limit.*",
		},
		"no cells": {one + ", cell: {}", []any{large}, "never: the cluster has no cells.*"},
		"a cell":   {one + ", cell: {}", []any{front, catalog(t, time.Minute, cells)}, `after_boot: it would wait for 1 c6i.large \(on-demand, \$0.085 an hour\) to boot`},
		"a standby cell": {
			one + ", cell: {}", []any{front, catalog(t, time.Minute, cells), With(new(capacityv1.Cell), "spec: {type: c6i.large, market: on-demand}, status: {phase: Standby}")}, "now: .*",
		},
		"no such cell": {one + ", cell: {machine_type: g5.xlarge}", []any{front, catalog(t, time.Minute, cells)}, "never: no cell can run the pod: cells.types leaves out .*"},
	} {
		t.Run(name, func(t *testing.T) {
			answer := estimate.Question{Occupancy: occupancy(c.objects...), Lineup: lineup(t, 2, c.spec), Now: now}.Answer()
			assert.Regexp(t, "^"+c.want+"$", answer.Fit.GetVerdict()+": "+answer.Fit.GetMessage())
			assert.Empty(t, answer.Warnings)
		})
	}
}

func TestFitAtTheMostPods(t *testing.T) {
	for spec, want := range map[string]string{
		"service: {min_replicas: 0, max_replicas: 2}":    "1 now, 2 later",
		"service: {min_replicas: 1, max_replicas: 3}":    "1 now, 3 never",
		"service: {min_replicas: 1, max_replicas: 5000}": "1 now, 5000 ",
		"job: {completions: 9, parallelism: 3}":          "1 now, 3 never",
	} {
		f := estimate.Question{Occupancy: occupancy(Node("host", "cpu=5 memory=8Gi"), Pod("a", "cpu=2", On("host"))), Lineup: lineup(t, 1, twoCores+spec)}.Answer().Fit
		assert.Equal(t, want, fmt.Sprintf("%d %s, %d %s", f.GetPods(), f.GetVerdict(), f.GetMaxPods(), f.GetMaxVerdict()), spec)
	}
}

func TestWhatCannotBeJudgedIsAWarning(t *testing.T) {
	for _, c := range []struct{ spec, unread, verdict, warning string }{
		{one, "pods", "", "whether the pods fit is not known, as Berth may not list the cluster's pods"},
		{one + ", volumes: [{name: v, mount_path: /v, claim: data}]", "persistentvolumeclaims", "now", "the fit may be wrong"},
		{twoCores + "stateful: {replicas: 1001}", "daemonsets", "", "they are 1001 and a plan tries up to 1000"},
	} {
		o := occupancy(Node("host", "cpu=2 memory=8Gi"))
		o.Unread = []string{c.unread}
		answer := estimate.Question{Occupancy: o, Lineup: lineup(t, 1, c.spec)}.Answer()
		assert.Equal(t, c.verdict, answer.Fit.GetVerdict())
		require.Len(t, answer.Warnings, 1)
		assert.Contains(t, answer.Warnings[0], c.warning)
	}
}

func TestCost(t *testing.T) {
	typed := func(name, amounts string) *corev1.Node {
		return Node(name, amounts, Labels("node.kubernetes.io/instance-type: "+name))
	}
	nodes := []any{typed("cheap", "cpu=4 memory=8Gi"), typed("dear", "cpu=8 memory=8Gi"), typed("tiny", "cpu=1 memory=1Gi")}
	for name, c := range map[string]struct {
		today, spec, prices, want string
		objects                   []any
	}{
		"new": {spec: one, want: `"minUsdPerHour": 0.5, "maxUsdPerHour": 1, "minChangeUsdPerHour": 0.5, "maxChangeUsdPerHour": 1`},
		"fewer": {
			today: twoCores + "stateful: {replicas: 3}", spec: one, want: `"minUsdPerHour": 0.5, "maxUsdPerHour": 1, "minChangeUsdPerHour": -1, "maxChangeUsdPerHour": -2`,
		},
		"from zero, with Knative's sidecar": {
			spec: twoCores + "service: {min_replicas: 0, max_replicas: 10}", prices: "cpu: 1, memory_gib: 0",
			want: `"minUsdPerHour": 0, "maxUsdPerHour": 20.25, "minChangeUsdPerHour": 0, "maxChangeUsdPerHour": 20.25`,
		},
		"a driver and its executors": {
			spec: "spark: {main: 'local:///a.py', driver: {cpu: '1', memory: 1Gi, memory_overhead: 1Gi}, executor: {cpu: '2', memory: 1Gi, memory_overhead: 1Gi, replicas: 2}, " +
				"dynamic_allocation: {min_executors: 1, max_executors: 4}}",
			prices: "cpu: 1, memory_gib: 0", want: `"minUsdPerHour": 3, "maxUsdPerHour": 9, "minChangeUsdPerHour": 3, "maxChangeUsdPerHour": 9`,
		},
		"a node without a price": {spec: one, prices: "machine_types: {cheap: 1}", want: `"message": "the environment's prices leave out 1 node that could take a pod"`},
		"a cell": {
			today: one, spec: one + ", cell: {}", objects: []any{catalog(t, time.Minute, cells)},
			want: `"minUsdPerHour": 0.085, "maxUsdPerHour": 0.085, "minChangeUsdPerHour": -0.415, "maxChangeUsdPerHour": -0.915`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			q := estimate.Question{
				Environment: read(t, new(berthv1.Environment), "prices: {"+cmp.Or(c.prices, "machine_types: {cheap: 1, dear: 4}")+"}"),
				Occupancy:   occupancy(append(c.objects, nodes...)...), Lineup: lineup(t, 2, c.spec), Now: now,
			}
			if c.today != "" {
				q.Today = lineup(t, 1, c.today)
			}
			assert.JSONEq(t, "{"+c.want+"}", protojson.Format(q.Answer().Cost))
		})
	}
}
