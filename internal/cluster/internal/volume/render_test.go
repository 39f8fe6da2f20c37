package volume_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/volume"
)

func TestOnlyANewVolumeThatPodsShareGetsAClaim(t *testing.T) {
	claims := volume.Shared(fixture.WithWholePod(fixture.Workload(1, "job: {}")))

	require.Len(t, claims, 1)
	fixture.AssertGolden(t, "shared", claims[0])
	assert.Empty(t, volume.Shared(fixture.WithWholePod(fixture.Workload(1, "stateful: {}"))))
}

func TestAClaimIsReadOnlyUnlessAContainerWritesToIt(t *testing.T) {
	for fields, want := range map[string]bool{
		"volumes: [{name: a, claim: a, mount_path: /a}]":                                       false,
		"volumes: [{name: a, claim: a, mount_path: /a, read_only: true}]":                      true,
		"volumes: [{name: a, claim: a}], init_containers: [{mounts: [{volume: a}]}]":           false,
		"volumes: [{name: a, claim: a}], sidecars: [{mounts: [{volume: a, read_only: true}]}]": true,
	} {
		assert.Equal(t, want, volume.Sources(fixture.Workload(1, "{job: {}, "+fields+"}"))[0].PersistentVolumeClaim.ReadOnly, fields)
	}
}
