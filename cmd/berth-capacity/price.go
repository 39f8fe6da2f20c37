package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/berth-ml/berth/internal/capacity/price"
)

// tableRows is as many as fit on a screen.
const tableRows = 20

type priceOptions struct {
	cpu, memory, disk, market    string
	catalog, cloud, file, output string
	need                         price.Need
	diskGiB                      int64
	limit                        int
}

// quote is an offering as it is printed.
type quote struct {
	price.Offering
	Cloud string `json:"cloud,omitempty"`
}

type source struct {
	Name string    `json:"name"`
	AsOf time.Time `json:"as_of,omitzero"`
}

type quotes struct {
	Offerings []quote  `json:"offerings"`
	Sources   []source `json:"sources"`
}

func priceCommand() *cobra.Command {
	var o priceOptions
	cmd := &cobra.Command{
		Use:   "price",
		Short: "List the machines of at least a size, cheapest first",
		Long: `List the machines of at least a size, cheapest first. It needs no cluster.

The prices are from --catalog, from the cloud that --config names, or else from a
small built-in table. The size is the machine's own; its pods get a little less.`,
		Example: "  berth-capacity price --cpu 4 --memory 16Gi --gpu 1",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.cpu, "cpu", "0", "`cores`, such as 4 or 500m")
	flags.StringVar(&o.memory, "memory", "0", "an `amount` such as 16Gi")
	flags.Float64Var(&o.need.GPUs, "gpu", 0, "how many GPUs")
	flags.StringVar(&o.need.GPUType, "gpu-type", "", "only this `model`, such as t4")
	flags.StringVar(&o.need.Arch, "arch", "", "only amd64 or arm64")
	flags.StringVar(&o.market, "market", string(price.OnDemand), "on-demand, spot or any")
	flags.StringVar(&o.disk, "disk", "0", "add the price of a boot disk of this `size`, such as 100Gi")
	flags.StringVar(&o.catalog, "catalog", "", "a CSV `file` of prices")
	flags.StringVar(&o.file, "config", "", "the configuration `file` of the command run, for the prices that it would use")
	flags.StringVar(&o.cloud, "cloud", "", "only the built-in table of aws, azure or gce")
	flags.IntVar(&o.limit, "limit", 0, "list so many at most (default 20 in a table, and all in JSON)")
	flags.StringVarP(&o.output, "output", "o", "table", "table or json")
	return cmd
}

func (o *priceOptions) check() error {
	cpu, cpuErr := resource.ParseQuantity(o.cpu)
	memory, isMemory := size(o.memory, 1<<20)
	disk, isDisk := size(o.disk, 1<<30)
	switch {
	case cpuErr != nil || cpu.Sign() < 0 || cpu.CmpInt64(1e6) > 0:
		return fmt.Errorf("--cpu: %q is not a number of cores, such as 4 or 500m", o.cpu)
	case !isMemory:
		return fmt.Errorf("--memory: %q is not an amount with its unit, such as 16Gi or 512Mi", o.memory)
	case !isDisk:
		return fmt.Errorf("--disk: %q is not a size of at least 1Gi, such as 100Gi", o.disk)
	case math.IsNaN(o.need.GPUs) || o.need.GPUs < 0 || o.limit < 0:
		return errors.New("--gpu and --limit must be 0 or more")
	case o.need.Arch != "" && price.Arch(o.need.Arch) == "":
		return fmt.Errorf("--arch: %q is not amd64 or arm64", o.need.Arch)
	case !slices.Contains([]string{string(price.OnDemand), string(price.Spot), "any"}, o.market):
		return fmt.Errorf("--market: %q is not on-demand, spot or any", o.market)
	case o.cloud != "" && !slices.Contains(price.Clouds, o.cloud):
		return fmt.Errorf("--cloud: %q is not one of %s", o.cloud, strings.Join(price.Clouds, ", "))
	case len(slices.DeleteFunc([]string{o.catalog, o.cloud, o.file}, func(s string) bool { return s == "" })) > 1:
		return errors.New("give only one of --catalog, --config and --cloud")
	case o.output != "table" && o.output != "json":
		return fmt.Errorf("--output: %q is not table or json", o.output)
	}
	o.need.CPU, o.need.MemoryMiB, o.diskGiB = float64(cpu.MilliValue())/1000, memory, disk
	if o.need.Arch, o.need.GPUType = price.Arch(o.need.Arch), strings.ToLower(o.need.GPUType); o.market != "any" {
		o.need.Market = price.Market(o.market)
	}
	return nil
}

// size rounds an amount of bytes up to whole units. One below a unit is refused, as its suffix was probably forgotten.
func size(text string, unit int64) (units int64, ok bool) {
	amount, err := resource.ParseQuantity(text)
	if err != nil || !amount.IsZero() && amount.CmpInt64(unit) < 0 || amount.CmpInt64(1<<60) > 0 {
		return 0, false
	}
	return (amount.Value() + unit - 1) / unit, true
}

// catalogs are by the name of their cloud, which a file does not tell.
func (o priceOptions) catalogs(ctx context.Context) (all map[string]*price.Catalog, err error) {
	all = map[string]*price.Catalog{}
	file, err := machineOptions{path: o.file}.read()
	switch {
	case err != nil:
	case o.catalog != "":
		all[""], err = readCatalog("--catalog", o.catalog)
	case file != nil && file.Prices.Catalog != "":
		all[""], err = readCatalog("prices.catalog", file.Prices.Catalog)
	case file != nil:
		driver, err := file.Connect(ctx)
		if name, _ := file.Cloud(); err == nil {
			all[name], err = driver.Prices(ctx)
		}
		return all, err
	default:
		for _, name := range price.Clouds {
			if err == nil && cmp.Or(o.cloud, name) == name {
				all[name], err = price.Builtin(name)
			}
		}
	}
	return all, err
}

func (o priceOptions) run(cmd *cobra.Command) error {
	if err := o.check(); err != nil {
		return err
	}
	catalogs, err := o.catalogs(cmd.Context())
	if err != nil {
		return err
	}
	found := quotes{Offerings: []quote{}}
	for _, name := range slices.Sorted(maps.Keys(catalogs)) {
		c := catalogs[name]
		disk, known := c.Disk(o.diskGiB)
		if o.diskGiB > 0 && !known {
			cmd.PrintErrf("warning: %s has no price for disks, so its machines are left out\n", c.Source)
			continue
		}
		found.Sources = append(found.Sources, source{c.Source, c.AsOf})
		for _, offering := range c.Fitting(o.need) {
			offering.USDPerHour = price.Round(offering.USDPerHour + disk)
			found.Offerings = append(found.Offerings, quote{offering, name})
		}
	}
	slices.SortStableFunc(found.Offerings, func(a, b quote) int { return price.Cheaper(a.Offering, b.Offering) })
	all := len(found.Offerings)
	if all == 0 {
		cmd.PrintErr(lacking(catalogs, o.need))
	}
	if o.output == "json" {
		found.Offerings = found.Offerings[:min(all, cmp.Or(o.limit, all))]
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(found)
	}
	found.Offerings = found.Offerings[:min(all, cmp.Or(o.limit, tableRows))]
	err = found.writeTable(cmd.OutOrStdout())
	cmd.PrintErrf("%d of %d that fit.\n", len(found.Offerings), all)
	for _, s := range found.Sources {
		if cmd.PrintErr("Prices: ", s.Name); !s.AsOf.IsZero() {
			cmd.PrintErr(", as of ", s.AsOf.Format(time.DateOnly))
		}
		cmd.PrintErrln()
	}
	return err
}

// lacking says so if the catalogues have nothing at all in the market or of the model.
func lacking(catalogs map[string]*price.Catalog, need price.Need) string {
	models := map[string]bool{}
	for _, c := range catalogs {
		for _, o := range c.Fitting(price.Need{Market: need.Market}) {
			models[o.GPUType] = true
		}
	}
	if len(models) == 0 {
		return fmt.Sprintf("There are no %s prices.\n", need.Market)
	} else if need.GPUType != "" && !models[need.GPUType] {
		delete(models, "")
		return fmt.Sprintf("No type has the GPU model %q. The known ones are %q.\n", need.GPUType, slices.Sorted(maps.Keys(models)))
	}
	return ""
}

func (q quotes) writeTable(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TYPE\tCLOUD\tMARKET\tZONE\tARCH\tCPU\tMEMORY\tGPU\tGPU TYPE\tUSD/H")
	for _, o := range q.Offerings {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%g\t%gGi\t%g\t%s\t%.4f\n", o.Type, cmp.Or(o.Cloud, "-"), o.Market, cmp.Or(o.Zone, "-"), o.Arch,
			o.CPU, math.Round(float64(o.MemoryMiB)/1024*100)/100, o.GPUs, cmp.Or(o.GPUType, "-"), o.USDPerHour)
	}
	return table.Flush()
}
