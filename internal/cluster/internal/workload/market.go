package workload

import "strings"

// Market spells one as Berth's API spells every choice. Labels and custom resources have Kubernetes' hyphen.
func Market(market string) string { return strings.ReplaceAll(market, "-", "_") }
