package fittest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Dice are seeded.
type Dice struct{ *rand.Rand }

// One picks a text.
func (d Dice) One(of ...string) string { return of[d.IntN(len(of))] }

// OneIn is true once in so many throws.
func (d Dice) OneIn(n int) bool { return d.IntN(n) == 0 }

// A Spec is drawn, with what the test has to know of it.
type Spec struct {
	// Kind is knative, plain, stateful, job, gang or spark.
	Kind, Scheduler string
	// Pods is how many it needs to start.
	Pods int
	// Updates is set if it replaces a revision that runs.
	Updates bool
	// Volumes is set if each pod needs one.
	Volumes bool

	kind, resources, more string
	scheduling            []string
}

var kinds = []string{"knative", "plain", "stateful", "job", "gang", "spark"}

// DrawSpec takes the kinds and schedulers in turn, so that any 12 seeds have all pairs. It may ask for one of the zones.
func DrawSpec(d Dice, seed uint64, zones ...string) Spec {
	s := Spec{Kind: kinds[seed%6], Scheduler: []string{"kubernetes", "berth"}[seed/6%2], Pods: 1 + d.IntN(3)}
	cpu, memory, gpu := d.One("500m", "1", "1", "2", "2", "3", "4"), d.One("1Gi", "1Gi", "2Gi", "6Gi"), ""
	switch draw := d.IntN(10); {
	case draw == 0:
		gpu = ", gpu: 1, gpu_type: whole"
	case draw <= 2 && s.Scheduler == "berth" && s.Kind != "spark":
		gpu = ", gpu_type: part, gpu_share: " + d.One("0.25", "0.5", "0.75")
	}
	s.resources = fmt.Sprintf("resources: {cpu: '%s', memory: %s%s}", cpu, memory, gpu)
	s.Updates = seed%6 < 3 && d.OneIn(3)
	if s.Updates && s.Kind == "plain" && d.OneIn(2) {
		s.more = ", rollout: {strategy: recreate}"
	}
	switch s.Kind {
	case "knative":
		least := d.IntN(3)
		s.Pods, s.kind = max(least, 1), fmt.Sprintf("service: {min_replicas: %d, max_replicas: 4, queue_proxy_percent: %s}", least, d.One("null", "null", "20"))
	case "plain":
		s.kind = fmt.Sprintf("service: {min_replicas: %d, max_replicas: %[1]d, visibility: cluster_local}", s.Pods)
	case "stateful":
		if s.kind, s.Volumes = fmt.Sprintf("stateful: {replicas: %d}", s.Pods), d.OneIn(2); s.Volumes {
			s.more = ", volumes: [{name: data, mount_path: /data, size: 1Gi}]"
		}
	case "job":
		s.kind = fmt.Sprintf("job: {completions: 5, parallelism: %d}", s.Pods)
	case "gang":
		s.Pods++
		s.kind = fmt.Sprintf("job: {nodes: %d}", s.Pods)
	case "spark":
		s.resources, s.kind = "", fmt.Sprintf("spark: {main: 'local:///a.py', driver: {cpu: '1', memory: 1Gi}, executor: {cpu: '%s', memory: %s, replicas: %d}}", cpu, memory, s.Pods)
		s.Pods++
	}
	for _, rule := range []string{
		"tolerations: [{key: dedicated, operator: exists}]", "priority_class: high", "pod_anti_affinity: [{}]",
		"topology_spread: [{topology_key: topology.kubernetes.io/zone, required: true}]",
		"node_affinity: [{key: topology.kubernetes.io/zone, values: [" + d.One(zones...) + "]}]",
	} {
		if d.OneIn(7) {
			s.scheduling = append(s.scheduling, rule)
		}
	}
	return s
}

// text returns the spec as YAML, or that of the small revision before it.
func (s Spec) text(selector string, earlier bool) string {
	resources, scheduling := s.resources, append([]string{"node_selector: {" + selector + "}"}, s.scheduling...)
	if earlier {
		resources, scheduling = "resources: {cpu: 600m, memory: 1Gi}", scheduling[:1]
	}
	return fmt.Sprintf("{image: 'example.com/app:1', %s%s, scheduling: {%s}, %s}", s.kind, s.more, strings.Join(scheduling, ", "), resources)
}
