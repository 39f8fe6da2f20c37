//go:build integration

package server_test

import "google.golang.org/protobuf/proto"

func prices(fields string, args ...any) proto.Message {
	return environment("prices: {"+fields+"}", args...)
}

const flatRates = "cpu: 1, memory_gib: 1, "

var badPrices = []refusal{
	{prices("cpu: 1"), "prices", "needs both cpu and memory_gib"},
	{prices("cloud: gcp"), "prices.cloud", `did you mean "gce"?`},
	{prices("cpu: -1, memory_gib: 1"), "prices.cpu", negative},
	{prices("cpu: 1, memory_gib: -1"), "prices.memory_gib", negative},
	{prices(flatRates + "gpu: -1"), "prices.gpu", negative},
	{prices("machine_types: {%s}", repeat(1001, "m#: 1")), "prices.machine_types", "at most 1000"},
	{prices("machine_types: {'': 1}"), `prices.machine_types[""]`, "at least 1"},
	{prices("machine_types: {a b: 1}"), `prices.machine_types["a b"]`, notALabel},
	{prices("machine_types: {a: -1}"), `prices.machine_types["a"]`, negative},
	{prices(flatRates+"gpu_types: {%s}", repeat(101, "g#: 1")), "prices.gpu_types", "at most 100"},
	{prices(flatRates + "gpu_types: {'': 1}"), `prices.gpu_types[""]`, "at least 1"},
	{prices(flatRates + "gpu_types: {a b: 1}"), `prices.gpu_types["a b"]`, notALabel},
	{prices(flatRates + "gpu_types: {a: -1}"), `prices.gpu_types["a"]`, negative},
}
