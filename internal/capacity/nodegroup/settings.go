package nodegroup

import (
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/price"
)

// mostMachines keeps a group's status far below what the cluster can store.
const mostMachines = 1000

// Settings are the section node_groups of the configuration. docs/node-groups.md explains them.
type Settings struct {
	Nodes    []string `yaml:"nodes"`
	Discover []string `yaml:"discover"`
	Create   *Create  `yaml:"create"`
	Limits   Limits   `yaml:"limits"`

	ScanInterval  time.Duration `yaml:"scan_interval"`
	UnneededAfter time.Duration `yaml:"unneeded_after"`
	BootTimeout   time.Duration `yaml:"boot_timeout"`
	DrainTimeout  time.Duration `yaml:"drain_timeout"`
	Utilization   float64       `yaml:"utilization"`
	ReplaceCostly bool          `yaml:"replace_costly"`
	DryRun        bool          `yaml:"dry_run"`
}

// DefaultSettings are those of the cluster autoscaler, where it has the same.
func DefaultSettings() Settings {
	return Settings{
		ScanInterval: 10 * time.Second, UnneededAfter: 10 * time.Minute, BootTimeout: 15 * time.Minute, DrainTimeout: 10 * time.Minute,
		Utilization: 0.5, ReplaceCostly: true,
	}
}

// Create allows groups to be made for the types of the catalogue.
type Create struct {
	Types         []string          `yaml:"types"`
	Markets       []price.Market    `yaml:"markets"`
	Architectures []string          `yaml:"architectures"`
	Zones         []string          `yaml:"zones"`
	Labels        map[string]string `yaml:"labels"`
	Taints        []string          `yaml:"taints"`
}

func orElse[T any](list []T, otherwise T) []T {
	if len(list) == 0 {
		return []T{otherwise}
	}
	return list
}

func (c *Create) spec(o price.Offering) (spec capacityv1.NodeGroupSpec, _ error) {
	spec = capacityv1.NodeGroupSpec{MachineType: o.Type, Market: string(o.Market), Zones: c.Zones, Max: mostMachines, Labels: c.Labels}
	for i, text := range c.Taints {
		taint, err := cloud.ParseTaint(text)
		if err != nil {
			return spec, fmt.Errorf("taints[%d]: %w", i, err)
		}
		spec.Taints = append(spec.Taints, taint)
	}
	return spec, nil
}

// Limits are on all groups together. One that is left out is none.
type Limits struct {
	CPU        *float64 `yaml:"cpu"`
	Memory     string   `yaml:"memory"`
	GPUs       *float64 `yaml:"gpus"`
	USDPerHour *float64 `yaml:"usd_per_hour"`
}

func (l Limits) budget() (b grow.Budget, _ error) {
	var bytes *float64
	if l.Memory != "" {
		amount, err := resource.ParseQuantity(l.Memory)
		if err != nil || !amount.IsZero() && amount.CmpInt64(1<<20) < 0 {
			return b, fmt.Errorf("limits.memory: %q is not an amount such as 512Gi", l.Memory)
		}
		bytes = new(amount.AsApproximateFloat64())
	}
	for i, limit := range []*float64{l.CPU, bytes, l.GPUs, l.USDPerHour} {
		if b[i] = math.Inf(1); limit != nil {
			b[i] = *limit
		}
		if !(b[i] >= 0) {
			return b, fmt.Errorf("limits.%s: must be 0 or more", []string{"cpu", "memory", "gpus", "usd_per_hour"}[i])
		}
	}
	return b, nil
}

func (l Limits) describe() (set []string) {
	for name, limit := range map[string]*float64{"cpu": l.CPU, "gpus": l.GPUs, "usd_per_hour": l.USDPerHour} {
		if limit != nil {
			set = append(set, fmt.Sprintf("limits.%s is %g", name, *limit))
		}
	}
	if l.Memory != "" {
		set = append(set, "limits.memory is "+l.Memory)
	}
	slices.Sort(set)
	return set
}

// Check names the fields that are wrong.
func (s Settings) Check() (problems []error) {
	refuse := func(field string, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("%s%w", field, err))
		}
	}
	for i, text := range s.Nodes {
		_, err := parseNodes(text)
		refuse(fmt.Sprintf("nodes[%d]: ", i), err)
	}
	for i, text := range s.Discover {
		_, err := parseDiscovery(text)
		refuse(fmt.Sprintf("discover[%d]: ", i), err)
	}
	_, err := s.Limits.budget()
	if refuse("", err); !(s.Utilization >= 0 && s.Utilization <= 1) {
		refuse("utilization: ", errors.New("must be from 0 to 1"))
	}
	if s.Create != nil {
		refuse("create.", s.Create.check())
	}
	return problems
}

func (c *Create) check() error {
	if len(c.Types) == 0 {
		return errors.New(`types: is required, such as ["g5.*", "m6i.*"] or ["*"]`)
	}
	for i, pattern := range c.Types {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("types[%d]: %q is not a pattern such as g5.*", i, pattern)
		}
	}
	for i, market := range c.Markets {
		if market != price.OnDemand && market != price.Spot {
			return fmt.Errorf("markets[%d]: %q is not on-demand or spot", i, market)
		}
	}
	for i, arch := range c.Architectures {
		if arch != "amd64" && arch != "arm64" {
			return fmt.Errorf("architectures[%d]: %q is not amd64 or arm64", i, arch)
		}
	}
	spec, err := c.spec(price.Offering{Shape: price.Shape{Type: "any"}})
	if err != nil {
		return err
	}
	return checkMarks(spec)
}

var (
	nodesForm     = regexp.MustCompile(`^(\d+):(\d+):(.+)$`)
	discoveryForm = regexp.MustCompile(`^(?:mig|asg|vmss):namePrefix=([^,]+),min=(\d+),max=(\d+)$`)
)

func parseNodes(text string) (capacityv1.NodeGroupSpec, error) {
	match := nodesForm.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return capacityv1.NodeGroupSpec{}, fmt.Errorf("%q is not of the form MIN:MAX:GROUP", text)
	}
	return sized(match[3], match[1], match[2])
}

// parseDiscovery returns a spec that has the prefix for its group.
func parseDiscovery(text string) (capacityv1.NodeGroupSpec, error) {
	match := discoveryForm.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if match == nil {
		return capacityv1.NodeGroupSpec{}, fmt.Errorf("%q is not of the form mig:namePrefix=PREFIX,min=0,max=10", text)
	}
	return sized(match[1], match[2], match[3])
}

func sized(group, least, most string) (capacityv1.NodeGroupSpec, error) {
	low, _ := strconv.Atoi(least) // One that is too long is read as the largest.
	high, _ := strconv.Atoi(most)
	if low > high || high > mostMachines {
		return capacityv1.NodeGroupSpec{}, fmt.Errorf("the sizes %s to %s must rise, to %d at most", least, most, mostMachines)
	}
	return capacityv1.NodeGroupSpec{CloudGroup: group, Min: int32(low), Max: int32(high)}, nil
}
