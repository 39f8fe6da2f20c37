//go:build integration || full

package cloud

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cell"
	"github.com/berth-ml/berth/internal/capacity/cloud"
)

var (
	faultSeed = flag.Uint64("seed", 1, "decides the faults that cells meet")
	cellCount = flag.Int("cells", 500, "how many the benchmark launches")
)

func TestFaultsLeaveNoCellBehind(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	for _, name := range []string{"aws", "gce", "azure"} {
		t.Run(name, func(t *testing.T) {
			w, random := newColony(t, cluster, emulators[name](t)), rand.New(rand.NewPCG(*faultSeed, uint64(name[1])))
			other, r := w.driver(fresh("other")), w.request(t, w.small, w.zones[0])
			r.Name, r.Tags = fresh("cell"), map[string]string{cloud.TagCell: "true"}
			must(other.Launch(t.Context(), r))(t)
			foreign := must(other.List(t.Context(), nil))(t)

			w.CollectAfter, w.Standby = 2*time.Second, []cell.Pool{{Type: w.small, Count: 1}}
			w.start()
			for step := range 30 {
				// Each step goes on until the cloud has been changed, so that it meets work in hand.
				written := make(chan struct{})
				tell := sync.OnceFunc(func() { close(written) })
				w.inject(faults{lost: random.IntN(4) / 3, throttled: random.IntN(4) / 3, afterWrite: func(string) { tell() }})
				w.add(fmt.Sprint("pod-", step), "")
				select {
				case <-written:
				case <-time.After(time.Minute):
					t.Fatal("nothing was launched")
				}
				victim, cells := fmt.Sprint("pod-", random.IntN(step+1)), append(w.cells(t), &capacityv1.Cell{ObjectMeta: metav1.ObjectMeta{Name: "none"}})
				switch target := cells[random.IntN(len(cells))]; random.IntN(6) {
				case 0, 1:
					w.start()
				case 2: // Any of these may be gone already.
					_ = w.pods().Delete(t.Context(), victim, metav1.DeleteOptions{})
				case 3:
					_ = w.pods().Delete(t.Context(), victim, atOnce)
				case 4:
					_ = w.records().Request("DELETE").Name(target.Name).Do(t.Context())
				case 5:
					if a := w.fleet.agent(target.Name); a != nil && target.Status.Address != "" {
						a.stop()
						_ = w.fleet.Terminate(t.Context(), target.Status.Instance)
					}
				}
			}
			w.inject(faults{})
			w.eventually(func(c *assert.CollectT) {
				for _, pod := range must(w.pods().List(t.Context(), every))(t).Items {
					assert.True(c, pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodPending, "%s: %v", pod.Name, &pod.Status)
				}
				for _, record := range w.cells(c) {
					assert.NotEqual(c, capacityv1.CellBooting, record.Status.Phase, "%s: %+v", record.Name, record.Status)
				}
			})
			w.Standby = nil
			w.start()
			w.empty()
			assert.Equal(t, foreign, must(other.List(t.Context(), nil))(t))

			homes := map[types.UID]string{}
			for _, name := range slices.Sorted(maps.Keys(w.fleet.agents)) {
				guests := 0
				for uid := range w.fleet.agents[name].seen.Range {
					assert.Empty(t, homes[uid.(types.UID)], "a pod has started in two cells")
					homes[uid.(types.UID)], guests = name, guests+1
				}
				assert.LessOrEqual(t, guests, 1, "a cell has served two pods")
			}
			assert.Greater(t, len(homes), 10)
		})
	}
}

// BenchmarkCells launches many cells on the emulator of GCE, where a launch is made to take 2 s.
// The peer makes the same launches, as many at a time, and nothing else.
func BenchmarkCells(b *testing.B) {
	const launchTime, atATime = 2 * time.Second, 64
	defer func(usual int) { perPage = usual }(perPage)
	perPage = 500
	cluster := startCluster(b)
	for b.Loop() {
		bare := newGCE(b)
		driver, request, began := bare.driver(bare.installation), bare.request(b, bare.small, bare.zones[0]), time.Now()
		var launches errgroup.Group
		launches.SetLimit(atATime)
		for range *cellCount {
			launches.Go(func() error {
				r := request
				r.Name = fresh("bare")
				time.Sleep(launchTime)
				return errorOf(driver.Launch(b.Context(), r))
			})
		}
		require.NoError(b, launches.Wait())
		peer := time.Since(began)

		w := newColony(b, cluster, newGCE(b))
		w.Node.Pods, w.PollInterval = int64(*cellCount), 0
		w.fleet.refuse.Set(func(cloud.Request) error { time.Sleep(launchTime); return nil })
		w.start()
		perCell := func(unit string, act func()) {
			calls, _ := w.counted(act)
			b.ReportMetric(float64(calls)/float64(*cellCount), unit)
		}
		perCell("calls/start", func() {
			began = time.Now()
			for i := range *cellCount {
				w.add(fmt.Sprint("pod-", i), "")
			}
			require.Eventually(b, func() bool {
				return len(must(w.pods().List(b.Context(), metav1.ListOptions{FieldSelector: "status.phase!=Running", Limit: 1}))(b).Items) == 0
			}, patience, 250*time.Millisecond)
			b.ReportMetric(time.Since(began).Seconds(), "s-to-run")
			b.ReportMetric(time.Since(began).Seconds()/peer.Seconds(), "x-bare-launches")
		})
		perCell("calls/minute", func() { time.Sleep(time.Minute) })
		perCell("calls/end", func() {
			require.NoError(b, w.pods().DeleteCollection(b.Context(), metav1.DeleteOptions{}, every))
			require.Eventually(b, func() bool { return len(w.cells(b)) == 0 }, patience, time.Second)
		})
		require.Empty(b, w.machines(b))
		w.stop()
	}
	b.ReportMetric(0, "ns/op")
}
