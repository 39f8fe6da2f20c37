package place_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	. "github.com/berth-ml/berth/internal/capacity/objecttest" //nolint:revive // It is the tests' vocabulary.
	"github.com/berth-ml/berth/internal/capacity/place"
)

// Node groups buy such a mix, and then buy no more.
func TestADriverLeavesItsExecutorsTheNodesThatOnlyTheyNeed(t *testing.T) {
	placer := place.New(place.DefaultConfig())
	placer.Set(Node("small", "cpu=1930m memory=1558Mi"))
	for _, name := range []string{"a", "b", "c"} {
		placer.Set(Node(name, "cpu=1930m memory=8700Mi"))
	}
	placer.Set(Pod("driver", "cpu=1 memory=1433Mi", `spec: {affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
		{weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {}}}]}, nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
		{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a]}]}}]}}},
		metadata: {annotations: {berth.dev/reserve: '{"pods": 3, "template": {"spec": {"containers": [{"resources": {"requests": {"cpu": "1", "memory": "8601Mi"}}}]}}}'}}`))
	if bindings := placer.Pass(time.Time{}).Bindings; assert.Len(t, bindings, 1) {
		assert.Equal(t, "small", bindings[0][0].Node)
	}
}
