package berthv1

import (
	"math"
	"testing"

	"buf.build/go/protovalidate"
	"github.com/stretchr/testify/assert"
)

func TestPricesAreWholeAndNotNegative(t *testing.T) {
	assert.NoError(t, protovalidate.Validate(&Prices{Cpu: new(0.03), MemoryGib: new(0.0), GpuTypes: map[string]float64{"a100": 2}}))
	for want, prices := range map[string]*Prices{
		"needs both cpu and memory_gib": {Gpu: new(1.0)},
		`machine_types["m5.large"]`:     {MachineTypes: map[string]float64{"m5.large": -1}},
		"cpu: ":                         {Cpu: new(math.NaN()), MemoryGib: new(0.0)},
	} {
		assert.ErrorContains(t, protovalidate.Validate(prices), want)
	}
}
