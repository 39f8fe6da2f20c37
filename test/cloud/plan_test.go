//go:build integration

package cloud

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/objecttest"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/estimate"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
	"github.com/berth-ml/berth/test/fittest"
)

var (
	firstCase = flag.Uint64("first-case", 4, "the seed of the first plan that is held against the node groups")
	cases     = flag.Uint64("cases", plannedCases, "how many are")
)

// planPrices has sizes to choose among, spot prices by zone, and custom shapes.
const planPrices = `type,vcpu,memory_mib,gpu,gpu_type,zone,usd_per_hour,spot_usd_per_hour
n2-standard-2,2,8192,0,,us-central1-a,0.1,0.05
n2-standard-2,2,8192,0,,us-central1-b,0.1,0.04
n2-standard-4,4,16384,0,,,0.19,
n2-standard-8,8,32768,0,,,0.37,0.15
n1-standard-4.1xt4,4,16384,1,t4,,0.5,
n2-custom/vcpu,,,,,,0.035,
n2-custom/gib,,,,,,0.005,
disk/gib,,,,,,0.0001,
`

func TestAPlanNamesTheMachinesThatAreThenBought(t *testing.T) {
	t.Parallel()
	server := kubetest.Start(t)
	config, rig := grantChart(t, server), fittest.Start(t, server, true)
	prices := must(price.ReadCSV(strings.NewReader(planPrices), "the test's prices", time.Time{}))(t)
	for seed := *firstCase; seed < *firstCase+*cases; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w, d := newWorld(t, config, newGCE(t)), fittest.Dice{Rand: rand.New(rand.NewPCG(seed, 2))}
			w.Prices, w.Machines.Profile = func() *price.Catalog { return prices }, w.profile
			spec := fittest.DrawSpec(d, seed, w.zones[:]...)
			spec.Updates = false // A new cluster has no node for an earlier revision.
			c := rig.Case(t, seed, spec)
			w.drawGroups(d, c)
			supply := func() { w.scan(); w.boot(c) }

			fit, before := c.Plan(), w.bought()
			if c.Apply(); fit.GetVerdict() == berthv1.FitNow {
				c.Bound()
				return
			}
			if c.Waits(); fit.GetVerdict() == berthv1.FitAfterBoot {
				c.BoundWith(supply)
				for _, m := range fit.GetMachines() {
					name := fmt.Sprint(m.GetGroup(), " ", m.GetMachineType(), " ", strings.ReplaceAll(m.GetMarket(), "_", "-"), " ", m.GetZone(), " ", m.GetUsdPerHour())
					if m.GetBooting() {
						assert.Contains(t, before, name)
					} else {
						before = append(before, slices.Repeat([]string{name}, int(m.GetCount()))...)
					}
				}
				assert.ElementsMatch(t, before, w.bought())
				return
			}
			supply()
			c.Waits()
			if c.EndOthers(); fit.GetVerdict() == berthv1.FitLater {
				c.BoundWith(supply)
				return
			}
			supply()
			c.Waits()
		})
	}
	t.Log(rig.Seen())
	assert.GreaterOrEqual(t, rig.Seen()[berthv1.FitAfterBoot], int(*cases/3), "the draws buy too little")
}

// drawGroups ends with a scan, which publishes the catalog.
func (w *world) drawGroups(d fittest.Dice, c *fittest.Case) {
	w.Create.Labels = map[string]string{"case": c.Name}
	w.Create.Types = []string{d.One("*", "*", "*-standard-*", "n2-standard-?")}
	crowded := d.OneIn(2)
	switch d.IntN(5) {
	case 0:
		w.Create.Markets = []price.Market{price.Spot, price.OnDemand}
	case 1:
		w.Limits.CPU, crowded = new(float64(4+4*d.IntN(2))), false
	case 2:
		w.Create = nil
		w.declare("pool", fmt.Sprintf("machineType: n2-standard-%s, max: %d, labels: {%s}", d.One("4", "8"), 1+d.IntN(2), c.Label))
	}
	if !crowded && d.OneIn(2) {
		// No controller makes its pods, so they count only as the machines are chosen.
		must(w.AppsV1().DaemonSets("default").Create(w.t.Context(), objecttest.With(&appsv1.DaemonSet{}, `metadata: {name: agent}, spec: {selector: {matchLabels: {a: b}},
			template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a, resources: {limits: {memory: 200Mi}}}]}}}`), create))(w.t)
	}
	if crowded {
		c.AddOther("a", "cpu="+d.One("500m", "2200m", "3"))
	}
	if w.scan(); crowded && d.OneIn(2) {
		w.boot(c)
		c.AwaitOthers()
		w.scan()
	}
}

func (w *world) bought() (all []string) {
	for _, g := range w.all() {
		for _, m := range g.Status.Machines {
			all = append(all, fmt.Sprint(g.Name, " ", g.Status.MachineType, " ", g.Status.Market, " ", m.Zone, " ", *m.USDPerHour))
		}
	}
	return all
}

var nodeLabels = regexp.MustCompile(`--node-labels=(\S+)`)

// boot makes a node of each machine that has none, with the labels of its user data.
func (w *world) boot(c *fittest.Case) {
	for _, g := range w.all() {
		for _, m := range g.Status.Machines {
			if slices.Contains(w.nodes(), m.Name) {
				continue
			}
			shape, _ := w.Prices().Shape(g.Spec.MachineType)
			node := objecttest.Node(m.Name, "", "status: {conditions: [{type: Ready, status: 'True'}]}")
			node.Status.Capacity, node.Status.Allocatable = cloud.Template{Shape: shape, DiskGiB: w.Machines.DiskGiB, Reserved: w.Machines.Kept()}.Room(w.Machines.MaxPods)
			node.Labels = labels.Merge(node.Labels, must(labels.ConvertSelectorToLabelsMap(nodeLabels.FindStringSubmatch(w.inspect(m.ID).userData)[1]))(w.t))
			node.Spec.ProviderID = m.ID
			c.AddNode(w.t, node)
		}
	}
}

func TestAPlanNamesTheCellThatIsThenLaunched(t *testing.T) {
	t.Parallel()
	config := startCluster(t)
	w := newColony(t, config, newGCE(t))
	w.start()
	controller := must(cluster.New(config, "test", nil))(t)
	lineup := cluster.LineupOf("test", &berthv1.Deployment{Name: "a", Kind: berthv1.KindStateful}, &berthv1.Revision{Spec: &berthv1.Spec{
		Cell: &berthv1.Cell{Spot: true}, Resources: &berthv1.Resources{Cpu: "1", Memory: "64Mi", MemoryLimit: "64Mi"}, Stateful: &berthv1.Stateful{Replicas: new(int32(1))},
	}}, new(cluster.Snapshot))
	// Admission has tainted the node as not ready, and no controller lifts that.
	lineup.Sets[0].Template.Spec.Tolerations[0].Key = ""
	var answer estimate.Answer
	w.eventually(func(c *assert.CollectT) {
		occupancy, err := controller.Occupancy(t.Context(), "default")
		require.NoError(c, err)
		require.NotEmpty(c, occupancy.Catalogs)
		answer = estimate.Question{Occupancy: occupancy, Lineup: lineup, Now: time.Now()}.Answer()
	})
	require.Len(t, answer.Fit.GetMachines(), 1, answer.Fit.GetMessage())

	w.add("a", "cpu=1", "metadata: {annotations: {cell.berth.dev/launch-type: spot}}")
	cell, named := w.running("a").Spec, answer.Fit.GetMachines()[0]
	assert.Equal(t, []any{cell.Type, cell.Market, *cell.USDPerHour}, []any{named.GetMachineType(), strings.ReplaceAll(named.GetMarket(), "_", "-"), answer.Cost.GetMaxUsdPerHour()})
}
