//go:build integration

package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/berth-ml/berth/internal/store"
)

func TestUsageInEachFormat(t *testing.T) {
	s := startServer(t)
	assert.Equal(t, "No usage found.\n", berth(t, "usage").stderr)

	start := time.Date(2025, 3, 1, 23, 0, 0, 0, time.UTC)
	pod := func(name, version string, usd *float64) store.Reading {
		return store.Reading{
			Deployment: name, Labels: map[string]string{"version": version}, Start: start, End: start.Add(2 * time.Hour),
			Rate: store.Rate{Cores: 0.002, MemoryGiB: 4, GPUs: 0.5, USDPerHour: usd},
		}
	}
	s.Meter(t, "demo", "staging", time.Now(), pod("etl", "1.10", nil), pod("mar-1", "=1+1", new(1.25)))
	const march = "usage --start 2025-03-01 --end 2025-04-01"

	table := berth(t, march)
	assert.Equal(t, `PROJECT  ENVIRONMENT  DEPLOYMENT  CPU-HOURS  GIB-HOURS  GPU-HOURS  USD
demo     staging      etl         0.0040     8.00       1.00       unknown
demo     staging      mar-1       0.0040     8.00       1.00       2.50
TOTAL    -            -           0.0080     16.00      2.00       2.50+unknown
`, table.stdout)
	assert.Contains(t, table.stderr, "2.00 pod hours have no known price")
	assert.Equal(t, `start_time,end_time,deployment,label:version,pod_hours,cpu_hours,memory_gib_hours,gpu_hours,usd,unpriced_pod_hours
2025-03-01T00:00:00Z,2025-04-01T00:00:00Z,etl,'1.10,2,0.004,8,1,,2
2025-03-01T00:00:00Z,2025-04-01T00:00:00Z,'mar-1,'=1+1,2,0.004,8,1,2.5,0
`, succeed(t, march+" --group-by deployment,label:version -o csv"))
	assert.Equal(t, []string{"START", "2025-03-01T00:00:00Z", "2025-03-02T00:00:00Z", "TOTAL"}, column(succeed(t, march+" etl --interval day --group-by="), 0))
	assert.Contains(t, succeed(t, march+" -l version!=1.10 -o json"), `"usd": 2.5`)
	assert.Contains(t, succeed(t, "-o yaml "+march+" --group-by label:version"), `version: "1.10"`)
	assert.Equal(t, 3, strings.Count(succeed(t, "usage --start 20000d --end 1h -o csv"), "\n"))

	for line, want := range map[string]string{
		"usage --start yesterday": `--start: "yesterday" is not a time`, "usage --end=": "--end is empty", "usage a b": "at most 1",
		"usage -o xml": "must be table, json, yaml or csv", "usage --group-by team": "label:KEY", "list -o csv": "must be table, json or yaml",
	} {
		r := berth(t, line)
		assert.NotZero(t, r.code, line)
		assert.Contains(t, r.stderr, want)
	}
}
