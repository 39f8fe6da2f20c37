package estimate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/cluster"
)

// Reserved is what a pod takes of its node. GPUs has a fraction for a shared one.
type Reserved struct {
	Cores float64
	Bytes int64
	GPUs  float64
}

// ReservedBy returns what the scheduler counts for a pod, its sidecars and overhead included.
func ReservedBy(pod *corev1.Pod) Reserved { return reservedOf(fit.NewPod(pod).Shape.Size) }

func reservedOf(s fit.Size) Reserved {
	return Reserved{Cores: float64(s.CPU) / 1000, Bytes: s.Memory, GPUs: float64(s.GPU) / fit.WholeGPU}
}

func roomOf(node *corev1.Node) Reserved {
	c := fit.NewCluster()
	c.Set(node)
	return reservedOf(c.Node(node.Name).Capacity())
}

// shareOf is the largest share that it has of any one resource.
func (r Reserved) shareOf(room Reserved) float64 {
	share := func(part, whole float64) float64 {
		if part <= 0 {
			return 0
		}
		return min(part/whole, 1)
	}
	return max(share(r.Cores, room.Cores), share(float64(r.Bytes), float64(room.Bytes)), share(r.GPUs, room.GPUs))
}

// A Tariff prices the nodes and pods of one cluster, in US dollars an hour. It is safe for concurrent use.
type Tariff struct {
	environment *berthv1.Environment
	// listed is nil unless the environment names a cloud.
	listed *price.Catalog
	nodes  map[string]*corev1.Node
	// bought has what berth-capacity pays, by node, and cells by the UID of the pod.
	bought, cells map[string]*float64
}

// NewTariff joins an environment's prices with those that berth-capacity has on record, which come first.
func NewTariff(environment *berthv1.Environment, machines cluster.Machines) *Tariff {
	t := &Tariff{environment: environment, nodes: map[string]*corev1.Node{}, bought: map[string]*float64{}, cells: map[string]*float64{}}
	t.listed, _ = price.Builtin(environment.GetPrices().GetCloud()) // It fails only for no cloud.
	for i := range machines.Nodes {
		t.nodes[machines.Nodes[i].Name] = &machines.Nodes[i]
	}
	for _, g := range machines.Groups {
		for _, m := range g.Status.Machines {
			t.bought[cmp.Or(m.Node, m.Name)] = m.USDPerHour
		}
	}
	for _, c := range machines.Cells {
		if c.Spec.Pod != nil {
			t.cells[string(c.Spec.Pod.UID)] = c.Spec.USDPerHour
		}
	}
	return t
}

// Pod prices a bound pod: its cell, its dominant share of its node, or what it reserves at the flat rates.
func (t *Tariff) Pod(pod *corev1.Pod) (usdPerHour float64, known bool) {
	var usd *float64
	switch node := t.nodes[pod.Spec.NodeName]; {
	case node == nil:
	case node.Labels[capacityv1.LabelCells] != "":
		// The pod's own word comes second, as its user can write annotations. It outlasts the cell.
		var summary capacityv1.CellSummary
		if usd = t.cells[string(pod.UID)]; usd == nil && json.Unmarshal([]byte(pod.Annotations[capacityv1.AnnotationCell]), &summary) == nil {
			usd = summary.USDPerHour
		}
	default:
		usd = t.part(ReservedBy(pod), node, t.bought[node.Name])
	}
	if usd == nil || *usd < 0 {
		return 0, false
	}
	return *usd, true
}

// Node prices a whole node, or returns nil.
func (t *Tariff) Node(node *corev1.Node) *float64 {
	return t.part(roomOf(node), node, t.bought[node.Name])
}

// part prices some of a node, for which berth-capacity may have a price.
func (t *Tariff) part(r Reserved, node *corev1.Node, bought *float64) *float64 {
	if whole := cmp.Or(bought, t.byType(node)); whole != nil {
		return new(price.Round(*whole * r.shareOf(roomOf(node))))
	}
	prices, gpu := t.environment.GetPrices(), new(0.0)
	if prices == nil || prices.Cpu == nil {
		return nil
	}
	if r.GPUs > 0 {
		if gpu = t.gpuRate(node); gpu == nil {
			return nil
		}
	}
	return new(price.Round(r.Cores*prices.GetCpu() + float64(r.Bytes)/(1<<30)*prices.GetMemoryGib() + r.GPUs**gpu))
}

// spotLabels are how berth-capacity, EKS, Karpenter, GKE and AKS mark a spot machine.
var spotLabels = map[string]string{
	capacityv1.LabelMarket: "spot", "eks.amazonaws.com/capacityType": "SPOT", "karpenter.sh/capacity-type": "spot",
	"cloud.google.com/gke-spot": "true", "kubernetes.azure.com/scalesetpriority": "spot",
}

func (t *Tariff) byType(node *corev1.Node) *float64 {
	machineType, market := node.Labels[corev1.LabelInstanceTypeStable], price.OnDemand
	if usd, set := t.environment.GetPrices().GetMachineTypes()[machineType]; set {
		return &usd
	} else if t.listed == nil {
		return nil
	}
	for key, value := range spotLabels {
		if node.Labels[key] == value {
			market = price.Spot
		}
	}
	// On GCE, GPUs may be attached to a type whose price leaves them out.
	if o, found := t.listed.Find(machineType, market, ""); found && (o.GPUs > 0 || roomOf(node).GPUs == 0) {
		return &o.USDPerHour
	}
	return nil
}

func (t *Tariff) gpuRate(node *corev1.Node) *float64 {
	prices := t.environment.GetPrices()
	for _, name := range slices.Sorted(maps.Keys(prices.GetGpuTypes())) {
		selector := t.environment.GetGpuTypes()[name].GetNodeSelector()
		if name == cluster.GPUModel(node) || len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(labels.Set(node.Labels)) {
			return new(prices.GetGpuTypes()[name])
		}
	}
	return prices.Gpu
}
