package v1alpha1

import (
	_ "embed"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Catalogs is the resource of [Catalog].
var Catalogs = schema.GroupVersionResource{Group: "capacity.berth.dev", Version: "v1alpha1", Resource: "catalogs"}

// CatalogDefinition is its CustomResourceDefinition, as YAML.
//
//go:embed catalog.yaml
var CatalogDefinition string

// Catalog is what berth-capacity may buy, for those who cannot see its configuration.
type Catalog struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              CatalogSpec `json:"spec"`
	// Expires is put off while berth-capacity runs. After it, nothing is bought.
	Expires metav1.Time `json:"expires"`
}

// CatalogSpec has either NodeGroups or Cells.
type CatalogSpec struct {
	NodeGroups *GroupTerms `json:"nodeGroups,omitempty"`
	Cells      *CellTerms  `json:"cells,omitempty"`
	// Prices is the price list, packed, as that of a large region is more than the cluster can store.
	Prices []byte `json:"prices,omitempty"`
}

// GroupTerms are how node groups grow.
type GroupTerms struct {
	// Offers has one for each group that exists.
	Offers []Offer `json:"offers,omitempty"`
	// Create is missing unless groups may be created.
	Create *Creation `json:"create,omitempty"`
	// Limits are the cores, bytes, GPUs and dollars an hour of all groups together. One that is missing is none.
	Limits map[string]float64 `json:"limits,omitempty"`
	// Doubt says why other machines than these may come.
	Doubt string `json:"doubt,omitempty"`
}

// LimitNames are the keys of [GroupTerms.Limits].
var LimitNames = [...]string{"cpu", "memory", "gpus", "usdPerHour"}

// Offer is a machine of a group, and the node that it would be.
type Offer struct {
	Group       string  `json:"group"`
	MachineType string  `json:"machineType"`
	Market      string  `json:"market"`
	CPU         float64 `json:"cpu"`
	MemoryMiB   int64   `json:"memoryMiB"`
	GPUs        float64 `json:"gpus,omitempty"`

	Labels      map[string]string   `json:"labels,omitempty"`
	Taints      []corev1.Taint      `json:"taints,omitempty"`
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
	// Zones are in the order of preference.
	Zones []OfferZone `json:"zones,omitempty"`
}

// OfferZone is where a machine can be had. It has no name if the cloud picks it.
type OfferZone struct {
	Name       string   `json:"name,omitempty"`
	USDPerHour *float64 `json:"usdPerHour,omitempty"`
	// Paused is set while it is sold out, or the group backs off.
	Paused bool `json:"paused,omitempty"`
}

// Creation is which groups may be created for the types of the price list, and what their nodes would be like.
type Creation struct {
	// Types are patterns.
	Types         []string `json:"types"`
	Markets       []string `json:"markets"`
	Architectures []string `json:"architectures"`
	Region        string   `json:"region,omitempty"`
	Zones         []string `json:"zones,omitempty"`

	Labels   map[string]string   `json:"labels,omitempty"`
	Taints   []corev1.Taint      `json:"taints,omitempty"`
	Reserved corev1.ResourceList `json:"reserved,omitempty"`
	DiskGiB  int64               `json:"diskGiB"`
	MaxPods  int64               `json:"maxPods"`
	// Paused is set for a while after created groups have failed.
	Paused bool `json:"paused,omitempty"`
}

// CellTerms are how a cell's machine is chosen. docs/cells.md explains the settings of these names.
type CellTerms struct {
	Types        []string            `json:"types"`
	Architecture string              `json:"architecture"`
	Reserved     corev1.ResourceList `json:"reserved,omitempty"`
	DiskGiB      int64               `json:"diskGiB"`
	PriceCeiling float64             `json:"priceCeiling"`
	Allow        CellAllowance       `json:"allow"`
	// Dedicated is set if all cells are on a dedicated host, whose price is not known.
	Dedicated bool `json:"dedicated,omitempty"`
	// ContainerInstances is set where there are any.
	ContainerInstances bool `json:"containerInstances,omitempty"`
}

// CellAllowance is what pods may ask for that reaches beyond their own machine.
type CellAllowance struct {
	Profiles       []string `json:"profiles,omitempty"`
	SecurityGroups []string `json:"securityGroups,omitempty"`
	Routes         []string `json:"routes,omitempty"`
	Dedicated      bool     `json:"dedicated,omitempty"`
}
