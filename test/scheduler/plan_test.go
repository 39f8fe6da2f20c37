//go:build integration

package scheduler

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	. "github.com/berth-ml/berth/internal/capacity/objecttest" //nolint:revive // It is the tests' vocabulary.
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/test/fittest"
)

var (
	firstCase = flag.Uint64("first-case", 0, "the seed of the first plan that is held against the schedulers")
	cases     = flag.Uint64("cases", plannedCases, "how many are")
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestAPlansVerdictIsWhatTheSchedulerDoes(t *testing.T) {
	t.Parallel()
	rig := fittest.Start(t, kubetest.Start(t), false)
	t.Cleanup(func() {
		t.Log(rig.Seen())
		for _, verdict := range []string{berthv1.FitNow, berthv1.FitLater, berthv1.FitNever} {
			assert.GreaterOrEqual(t, rig.Seen()[verdict], int(*cases/8), "the draws have too few of %s", verdict)
		}
	})
	for seed := *firstCase; seed < *firstCase+*cases; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			d := fittest.Dice{Rand: rand.New(rand.NewPCG(seed, 1))}
			c := rig.Case(t, seed, fittest.DrawSpec(d, seed, "a", "b"))
			nodes := drawNodes(t, d, c)
			if c.Updates {
				c.RunEarlier()
			}
			cordoned := crowd(t, d, c, nodes)

			verdict := c.Plan().GetVerdict()
			if c.Apply(); verdict == berthv1.FitNow {
				c.Bound()
				return
			}
			c.Waits()
			if cordoned != "" {
				cordon(t, c, cordoned, false)
			}
			if c.EndOthers(); verdict == berthv1.FitLater {
				c.Bound()
				return
			}
			require.Equal(t, berthv1.FitNever, verdict)
			c.Waits()
		})
	}
}

// drawNodes makes the first one plain, so that an earlier revision has room.
func drawNodes(t *testing.T, d fittest.Dice, c *fittest.Case) (nodes []*corev1.Node) {
	for i := range 1 + d.IntN(4) {
		amounts := fmt.Sprintf("cpu=%s memory=%s gpu=%s", d.One("2", "4", "4", "8"), d.One("8Gi", "16Gi"), d.One("0", "1", "2"))
		node := Node(fmt.Sprint(c.Name, "-", i), amounts, Labels(c.Label+", topology.kubernetes.io/zone: "+d.One("a", "b")))
		switch {
		case !node.Status.Allocatable.Name("nvidia.com/gpu", "").IsZero() && c.Scheduler == "berth" && !d.OneIn(3):
			With(node, Sharing)
		case i > 0 && d.OneIn(4):
			With(node, "spec: {taints: [{key: dedicated, effect: NoSchedule}]}")
		}
		t.Log(node.Name, amounts, node.Labels, node.Spec.Taints)
		c.AddNode(t, node)
		nodes = append(nodes, node)
	}
	for i := 0; c.Volumes && i < 3; i++ {
		zone := nodes[0].Labels[corev1.LabelTopologyZone]
		if !c.Updates {
			zone = d.One(zone, zone, "a", "b")
		}
		must(c.CoreV1().PersistentVolumes().Create(t.Context(), With(new(corev1.PersistentVolume), fmt.Sprintf(`metadata: {name: %s-%d},
			spec: {storageClassName: local, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, local: {path: /data}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
			{key: case, operator: In, values: [%[1]s]}, {key: topology.kubernetes.io/zone, operator: In, values: [%[3]s]}]}]}}}`, c.Name, i, zone)), create))(t)
		require.EventuallyWithT(t, func(collect *assert.CollectT) {
			assert.Equal(collect, corev1.VolumeAvailable, must(c.CoreV1().PersistentVolumes().Get(t.Context(), fmt.Sprint(c.Name, "-", i), metav1.GetOptions{}))(t).Status.Phase)
		}, patience, patience/1000)
	}
	return nodes
}

// crowd has another team's pods take room, or wait for it, and may cordon a node.
func crowd(t *testing.T, d fittest.Dice, c *fittest.Case, nodes []*corev1.Node) (cordoned string) {
	if !c.Updates && d.OneIn(4) {
		c.AddOther("daemon", "cpu=300m", On(nodes[0].Name), Labels("stays: here"),
			"metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, uid: d, controller: true}]}, spec: {priorityClassName: high}")
	}
	for i := range d.IntN(3*len(nodes) + 2) {
		amounts, patches := "cpu="+d.One("1", "1500m", "2", "3")+" memory="+d.One("1Gi", "4Gi"), []string{"spec: {tolerations: [{key: dedicated, operator: Exists}]}"}
		if c.Scheduler == "berth" && d.OneIn(3) {
			patches = append(patches, Share(d.One("0.5", "1")))
		} else if d.OneIn(6) {
			amounts += " gpu=1"
		}
		t.Log("other:", amounts, patches[1:], c.AddOther(fmt.Sprint(i), amounts, patches...))
	}
	if d.OneIn(10) {
		cordoned = nodes[d.IntN(len(nodes))].Name
		cordon(t, c, cordoned, true)
	}
	return cordoned
}

func cordon(t *testing.T, c *fittest.Case, node string, on bool) {
	must(c.CoreV1().Nodes().Patch(t.Context(), node, types.MergePatchType, fmt.Appendf(nil, `{"spec": {"unschedulable": %t}}`, on), metav1.PatchOptions{}))(t)
}
