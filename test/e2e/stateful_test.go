//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

const dataVolume = "{name: data, mount_path: /data, size: 10Mi}"

// diarist adds a word to its volume at each start, and logs all that is there.
func diarist(word string) string {
	return daemon("echo " + word + " >> /data/words; echo $(cat /data/words)")
}

func TestStatefulKeepsItsDataOverUpdates(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	const two = ", stateful: {replicas: 2}"
	d.apply(diarist("one") + ", volumes: [" + dataVolume + "]" + two)

	status := d.apply(diarist("two") + ", volumes: [" + dataVolume + "]" + two)
	assert.EqualValues(t, 2, status.GetServingRevision())
	assert.Equal(t, 2, readyPods(d.pods(t), 2))
	assert.Equal(t, "one two\n", d.berth("logs", d.name, "--pod", "app-0"))

	// Kubernetes cannot add a volume to a StatefulSet.
	d.apply(diarist("three") + ", volumes: [" + dataVolume + ", {name: cache, mount_path: /cache, size: 10Mi}]" + two)
	for _, pod := range d.pods(t) {
		assert.Equal(t, "one two three\n", d.berth("logs", d.name, "--pod", pod.Name))
		assert.Contains(t, must(t, "kubectl", "exec", "-n", d.namespace(), pod.Name, "--", "mount"), " /cache ")
	}
}

func TestStatefulScalesWithoutRestartingItsPods(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.apply(daemon("true") + ", stateful: {}")
	first := d.pods(t)[0].UID

	assert.EqualValues(t, 2, d.apply(daemon("true")+", stateful: {replicas: 2}").GetReadyReplicas())
	assert.Equal(t, first, d.pods(t)[0].UID)
	d.apply(daemon("true") + ", stateful: {replicas: 0}")
	assert.Empty(t, d.pods(t))
}

func TestStatefulRecoversFromABadImageByItself(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	const two = ", stateful: {replicas: 2}"
	d.apply(hello + two)

	status, _ := d.applyBroken(`image: "dev.local/missing:1"` + two)
	assert.Equal(t, berthv1.ReasonImagePull, status.GetReason())
	assert.EqualValues(t, 1, status.GetReadyReplicas(), "the rollout stops at the first pod")

	assert.EqualValues(t, 2, d.apply(hello+two).GetReadyReplicas())
}

func TestInvariant5VolumesOutliveTheirDeploymentUnlessAskedFor(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	const rest = ", volumes: [" + dataVolume + "], stateful: {}"
	d.apply(diarist("one") + rest)

	assert.Contains(t, d.try("", "delete", d.name).stderr, "the volumes of app are kept")
	assert.Empty(t, d.pods(t))
	d.apply(diarist("two") + rest)
	assert.Equal(t, "one two\n", d.berth("logs", d.name))

	d.berth("delete", d.name, "--volumes")
	claims, err := kube.CoreV1().PersistentVolumeClaims(d.namespace()).List(t.Context(), d.selector())
	require.NoError(t, err)
	assert.Empty(t, claims.Items)
	d.apply(diarist("three") + rest)
	assert.Equal(t, "three\n", d.berth("logs", d.name))
}
