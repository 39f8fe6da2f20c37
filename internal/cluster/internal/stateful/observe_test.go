package stateful_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func TestObserve(t *testing.T) {
	w := fixture.Workload(2, "{stateful: {replicas: 2}, image: new}")
	w.Deployment.Status.ServingRevision = 1
	old, current := render(fixture.Workload(1, "stateful: {replicas: 2}")), render(w)
	set := func(available int32, observed int64) *appsv1.StatefulSet {
		set := current.DeepCopy()
		set.Generation, set.Status = 2, appsv1.StatefulSetStatus{AvailableReplicas: available, ObservedGeneration: observed}
		return set
	}
	first, second, noImage := member(0, current, fixture.Ready), member(1, current, fixture.Ready), fixture.Waits("ErrImagePull", "")
	overQuota := fixture.Warning(current, "FailedCreate", "exceeded quota")

	type outcome struct {
		done           bool
		serving, ready int32
		reason         string
	}
	for name, test := range map[string]struct {
		live workload.Live
		want outcome
	}{
		"not created yet":           {nil, outcome{}},
		"half way":                  {workload.Live{set(2, 2), member(0, old, fixture.Ready), second}, outcome{serving: 1, ready: 2}},
		"ready for only a moment":   {workload.Live{set(1, 2), first, second}, outcome{serving: 1, ready: 2}},
		"by an outdated status":     {workload.Live{set(2, 1), first, second}, outcome{serving: 1, ready: 2}},
		"with a pod too many":       {workload.Live{set(2, 2), first, second, member(2, old, fixture.Deleted)}, outcome{serving: 1, ready: 2}},
		"done":                      {workload.Live{set(2, 2), first, second, overQuota}, outcome{done: true, serving: 2, ready: 2}},
		"with a bad image":          {workload.Live{set(1, 2), member(0, old, fixture.Ready), member(1, current, noImage)}, outcome{serving: 1, ready: 1, reason: "image_pull"}},
		"after another's bad image": {workload.Live{set(0, 2), member(0, old, noImage)}, outcome{}},
		"over quota":                {workload.Live{set(0, 2), overQuota}, outcome{reason: "quota"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := kind.Observe(w, test.live, fixture.Now)
			assert.Equal(t, test.want, outcome{p.Done, p.ServingRevision, p.ReadyReplicas, cmp.Or(p.Problem, &workload.Problem{}).Reason})
		})
	}
}

func TestARolloutWaitsToSeeWhetherAContainerCrashesAgain(t *testing.T) {
	w := fixture.Workload(1, "stateful: {}")
	set := render(w)
	set.Status.AvailableReplicas = 1
	live := workload.Live{set, member(0, set, fixture.Exits(3, "Error", ""), fixture.Ready)}

	assert.False(t, kind.Observe(w, live, fixture.Now.Add(14*time.Second)).Done)
	assert.True(t, kind.Observe(w, live, fixture.Now.Add(15*time.Second)).Done)
	w.Deployment.Status.Settled = true
	assert.True(t, kind.Observe(w, live, fixture.Now).Done, "what has settled is not polled, so it must not wait for the clock")
}

func TestTheURLIsThatOfTheFirstPort(t *testing.T) {
	for ports, want := range map[string]string{
		"[]": "",
		"[{name: grpc, port: 80, protocol: tcp}, {name: http, port: 81}]": "grpc://scorer.demo-staging.svc:80",
		"[{name: dns, port: 53, protocol: udp}]":                          "udp://scorer.demo-staging.svc:53",
	} {
		assert.Equal(t, want, kind.Observe(fixture.Workload(1, "stateful: {ports: "+ports+"}"), nil, fixture.Now).URL)
	}
}
