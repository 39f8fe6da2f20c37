//go:build integration

package server_test

import "google.golang.org/protobuf/proto"

func guard(fields string, args ...any) proto.Message {
	return spec("stateful: {}, rollout: {guard: {"+fields+"}}", args...)
}

func gate(fields string, args ...any) proto.Message { return guard("gates: [{"+fields+"}]", args...) }

func prometheus(fields string, args ...any) proto.Message {
	return environment("prometheus: {url: 'http://127.0.0.1:1', "+fields+"}", args...)
}

const inGuard, inGate = "spec.rollout.guard.", "spec.rollout.guard.gates[0]"

// badRollouts break the rules of guards and expiry, and of what an environment says for them.
var badRollouts = []refusal{
	{guard("steps: [%s]", repeat(21, "1")), inGuard + "steps", "no more than 20"},
	{guard("steps: [101]"), inGuard + "steps[0]", "100"},
	{guard("step_duration: 0s"), inGuard + "step_duration", "below the minimum"},
	{guard("step_duration: 169h"), inGuard + "step_duration", "above the maximum"},
	{guard("gate_deadline: 0s"), inGuard + "gate_deadline", "below the minimum"},
	{guard("gate_deadline: 169h"), inGuard + "gate_deadline", "above the maximum"},
	{guard("period: 0s"), inGuard + "period", "below the minimum"},
	{guard("period: 2h"), inGuard + "period", "above the maximum"},
	{guard("max_restarts: -1"), inGuard + "max_restarts", negative},
	{guard("approval: always"), inGuard + "approval", "is not one of none"},
	{guard("gates: [%s]", repeat(11, "{name: g#, max: 1}")), inGuard + "gates", "no more than 10"},
	{gate("name: a"), inGate, "needs min or max"},
	{gate("max: 1"), inGate + ".name", "is required"},
	{gate("name: a b, max: 1"), inGate + ".name", notALabel},
	{gate("name: a, max: 1, query: %s", long(4097)), inGate + ".query", "at most 4096"},
	{gate("name: a, max: 1, failure_threshold: 0"), inGate + ".failure_threshold", "greater than or equal to 1"},
	{service("name: new, deployment: {expire_after: 0s}"), "expire_after", "below the minimum"},
	{service("name: new, deployment: {expire_after: 87601h}"), "expire_after", "above the maximum"},

	{environment("labels: {%s}", repeat(65, "k#: v")), "labels", "at most 64"},
	{environment("labels: {'': v}"), `labels[""]`, "at least 1"},
	{environment("labels: {a b: v}"), `labels["a b"]`, notALabelKey},
	{environment("labels: {a: v w}"), `labels["a"]`, notALabel},
	{environment("prometheus: {}"), "prometheus.url", "is required"},
	{environment("prometheus: {url: %s}", long(2049)), "prometheus.url", "at most 2048"},
	{prometheus("token: %s", long(16385)), "prometheus.token", "at most 16384"},
	{prometheus("queries: {%s}", repeat(101, "q#: up")), "prometheus.queries", "at most 100"},
	{prometheus("queries: {'': up}"), `prometheus.queries[""]`, "at least 1"},
	{prometheus("queries: {a b: up}"), `prometheus.queries["a b"]`, notALabel},
	{prometheus("queries: {a: ''}"), `prometheus.queries["a"]`, "at least 1"},
	{prometheus("queries: {a: %s}", long(4097)), `prometheus.queries["a"]`, "at most 4096"},
}

// infiniteBounds cannot be written as JSON numbers.
var infiniteBounds = []refusal{
	{gate("name: a, min: NaN"), inGate + ".min", "finite"},
	{gate("name: a, max: Infinity"), inGate + ".max", "finite"},
}
