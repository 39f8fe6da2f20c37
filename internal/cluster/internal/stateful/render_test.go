package stateful_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/stateful"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

var kind stateful.Kind

func render(w workload.Workload, live ...workload.Object) *appsv1.StatefulSet {
	return workload.All[*appsv1.StatefulSet](kind.Plan(w, live).Apply)[0]
}

func TestRender(t *testing.T) {
	for name, spec := range map[string]string{
		"minimal": "stateful: {}",
		"full": `{
			stateful: {replicas: 3, ports: [{name: http, port: 80, target_port: 8080, protocol: tcp}, {name: gossip, port: 7946, target_port: 7946, protocol: udp}]},
			volumes: [{name: data, mount_path: /data, size: 1.1Gi}, {name: wal, mount_path: /wal, size: 1G, storage_class: fast}]}`,
	} {
		t.Run(name, func(t *testing.T) { fixture.AssertGolden(t, name, kind.Plan(fixture.Workload(1, spec), nil).Apply...) })
	}
}

func TestOnlyAChangeOfThePodRestartsIt(t *testing.T) {
	set := render(fixture.Workload(1, "stateful: {}"))
	scaled := fixture.Workload(2, "stateful: {replicas: 3}")

	assert.Equal(t, set.Spec.Template, render(scaled, set).Spec.Template)
	assert.Equal(t, set.Spec.Template, render(scaled, fixture.Pod("scorer-0", set.Spec.Template)).Spec.Template, "while the set is being replaced")
	assert.Equal(t, "2", render(fixture.Workload(2, "{stateful: {}, image: new}"), set).Spec.Template.Labels[workload.LabelRevision])
}
