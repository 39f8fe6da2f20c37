//go:build integration

package server_test

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// The tables are for a server whose environment staging has limits and the GPU
// type a100, and where demo has the stateful deployment app.

const (
	notAName     = "must be lower-case letters, digits"
	notAnObject  = "must be up to 253 lower-case letters"
	notALabelKey = "after an optional prefix"
	notALabel    = "start and end with a letter or digit"
	notASize     = "is not a size"
	notCores     = "is not an amount of CPU"
	negative     = "greater than or equal to 0"
	aJob         = "deployment: {spec: {image: model, job: {}}}"
	// nowhere is never dialled.
	nowhere = `server: "https://127.0.0.1:1"`
)

func fresh(fields string, args ...any) proto.Message { return with(spec(fields, args...), "name: new") }
func job(fields string, args ...any) proto.Message   { return fresh("job: {}, "+fields, args...) }
func probe(fields string, args ...any) proto.Message {
	return job("probes: {readiness: {"+fields+"}}", args...)
}
func ports(items string) proto.Message   { return spec("stateful: {ports: [%s]}", items) }
func volumes(items string) proto.Message { return spec("stateful: {}, volumes: [%s]", items) }
func volume(fields string) proto.Message {
	return volumes("{name: data, mount_path: /data, " + fields + "}")
}

func sidecar(fields string, args ...any) proto.Message {
	return job("sidecars: [{name: side, "+fields+"}]", args...)
}

func scheduling(fields string, args ...any) proto.Message {
	return job("scheduling: {"+fields+"}", args...)
}

func route(fields string, args ...any) proto.Message {
	return spec("stateful: {}, route: {host: a.test, "+fields+"}", args...)
}

func spark(fields string, args ...any) proto.Message {
	return fresh("spark: {main: 'local:///etl.py', "+fields+"}", args...)
}
func labelled(items string) proto.Message { return service("deployment: {labels: {%s}}", items) }
func environment(fields string, args ...any) proto.Message {
	return req("PutEnvironment", "name: staging, environment: {"+fields+"}", args...)
}
func gpuType(fields string) proto.Message    { return environment("gpu_types: {t4: {%s}}", fields) }
func toleration(fields string) proto.Message { return gpuType("tolerations: [{" + fields + "}]") }
func connection(fields string, args ...any) proto.Message {
	return environment("cluster: {"+fields+"}", args...)
}

func member(fields string, args ...any) proto.Message {
	return req("PutMember", "member: {"+fields+"}", args...)
}

func quotas(items string) proto.Message {
	return req("PutProject", "name: demo, project: {quotas: {%s}}", items)
}

// badPaths gives every call bad names and bad paging.
func badPaths() (table []refusal) {
	bodies := map[string]string{
		"PutDeployment": aJob, "PlanDeployment": aJob, "PatchDeployment": "patch: {}", "PromoteDeployment": "target: production", "PutEnvironment": "environment: {}",
		"PutMember": "member: {user: a, role: viewer}",
	}
	for _, m := range methods {
		call := string(m.Name())
		for _, field := range []string{"project", "environment", "name"} {
			if m.inPath(field) {
				table = append(table, refusal{req(call, "%s: Not_A_Name, %s", field, bodies[call]), field, "must be "})
			}
		}
		if m.Input().Fields().ByName("page_size") != nil {
			table = append(table, refusal{req(call, "page_size: -1"), "page_size", "greater than or equal to 0"})
		}
		if m.Input().Fields().ByName("page_token") != nil && call != "ListPods" { // Any text is a place among names.
			table = append(table, refusal{req(call, "page_token: nonsense"), "page_token", "is not a next_page_token"})
		}
	}
	return table
}

// badSpecs break the rules of a spec's fields.
var badSpecs = []refusal{
	{spec(""), "spec", "needs exactly one of service, stateful, job and spark"},
	{spec("service: {}, job: {}"), "spec", "needs exactly one of"},
	{req("PutDeployment", "deployment: {spec: {job: {}}}"), "spec.image", "is required"},
	{service("deployment: {spec: {image: %s}}", "model:"+long(128)+"x"), "spec.image", "is not an image reference"},
	{service("deployment: {spec: {image: 'https://example.com/model'}}"), "spec.image", "is not an image reference"},
	{service("deployment: {spec: {image: example.com/Model}}"), "spec.image", `"example.com/Model" is not an image reference`},
	{service("deployment: {spec: {image: example..com/model}}"), "spec.image", "is not an image reference"},
	{service("deployment: {spec: {image: %s}}", long(513)), "spec.image", "at most 512"},
	{job("command: [%s]", repeat(1001, "a")), "spec.command", "1000"},
	{job("args: [%s]", repeat(1001, "a")), "spec.args", "1000"},
	{job(`args: [a, "b\0"]`), "spec.args[1]", "NUL"},
	{job("env: {%s}", repeat(1001, "A#: a")), "spec.env", "1000"},
	{job("env: {1A: a}"), `spec.env["1A"]`, "not start with a digit"},
	{job("env: {A=B: a}"), `spec.env["A=B"]`, "the name must be"},
	{job("env: {A: %s}", long(65537)), `spec.env["A"]`, "65536 bytes"},
	{job(`env: {A: "\0"}`), `spec.env["A"]`, "NUL"},
	{job("secret_env: {%s}", repeat(201, "A#: {secret: db, key: k}")), "spec.secret_env", "200"},
	{job("secret_env: {1A: {secret: db, key: k}}"), `spec.secret_env["1A"]`, "not start with a digit"},
	{job("secret_env: {A: {key: k}}"), `spec.secret_env["A"].secret`, "is required"},
	{job("secret_env: {A: {secret: db}}"), `spec.secret_env["A"].key`, "a key must be 1 to 253"},
	{job("files: {%s}", repeat(101, "/f#: a")), "spec.files", "100"},
	{job("files: {config.yaml: a}"), `spec.files["config.yaml"]`, "the absolute path of a file"},
	{job("files: {/etc/: a}"), `spec.files["/etc/"]`, "the absolute path of a file"},
	{job("files: {/a: a, /a/b: b}"), `spec.files["/a"]`, `is in the way of spec.files["/a/b"]`},
	{spec("stateful: {}, files: {/data: a}, volumes: [{name: v, mount_path: /data/, size: 1Gi}]"), `spec.files["/data"]`, "is in the way of spec.volumes[0]"},
	{fresh("service: {}, files: {/dev/log: a}"), `spec.files["/dev/log"]`, "is reserved by Knative"},
	{volumes("{name: berth-files, mount_path: /data, size: 1Gi}"), "spec.volumes[0].name", "must not start with berth-"},
	{job("secret_files: {%s}", repeat(101, "/f#: {secret: db, key: k}")), "spec.secret_files", "100"},
	{job("secret_files: {/a/../b: {secret: db, key: k}}"), `spec.secret_files["/a/../b"]`, `".."`},
	{job("image_pull_secrets: [%s]", repeat(11, "s#")), "spec.image_pull_secrets", "10"},
	{job("image_pull_secrets: [a, a]"), "spec.image_pull_secrets", "unique"},
	{job("image_pull_secrets: [Registry]"), "spec.image_pull_secrets[0]", notAName},
	{spec("stateful: {}, progress_deadline: 9s"), "spec.progress_deadline", "9s is below the minimum of 10s"},
	{spec("stateful: {}, progress_deadline: 24h1s"), "spec.progress_deadline", "24h1s is above the maximum of 24h"},
	{spec("stateful: {}, progress_deadline: 1d"), "spec.progress_deadline", `"1d" is not a duration`},

	{job("image_pull_policy: IfNotPresent"), "spec.image_pull_policy", `did you mean "if_not_present"?`},
	{job("working_dir: /%s", long(1024)), "spec.working_dir", "at most 1024"},
	{job("termination_grace: '30'"), "spec.termination_grace", "is not a duration"},
	{job("termination_grace: 25h"), "spec.termination_grace", "above the maximum"},
	{job("pod_annotations: {%s}", repeat(65, "k#: v")), "spec.pod_annotations", "64"},
	{job(`pod_annotations: {"": v}`), `spec.pod_annotations[""]`, "at least 1"},
	{job("pod_annotations: {a b: v}"), `spec.pod_annotations["a b"]`, notALabelKey},

	{job("resources: {ephemeral_storage: '1'}"), "spec.resources.ephemeral_storage", notASize},
	{job("resources: {cpu: lots}"), "spec.resources.cpu", `"lots" is not an amount of CPU`},
	{job("resources: {cpu: '0'}"), "spec.resources.cpu", "above zero"},
	{job("resources: {cpu: '-1'}"), "spec.resources.cpu", "above zero"},
	{job("resources: {cpu: '0.0001'}"), "spec.resources.cpu", "is not an amount of CPU"},
	{job(`resources: {cpu: "1\n"}`), "spec.resources.cpu", "is not an amount of CPU"},
	{job("resources: {cpu_limit: 1Gi}"), "spec.resources.cpu_limit", "is not an amount of CPU"},
	{job("resources: {memory: '512'}"), "spec.resources.memory", `"512" is not a size`},
	{job("resources: {memory: 512m}"), "spec.resources.memory", "is not a size"},
	{job("resources: {memory: 0Gi}"), "spec.resources.memory", "above zero"},
	{job("resources: {memory_limit: 1GB}"), "spec.resources.memory_limit", "is not a size"},
	{job("resources: {gpu_share: 1}"), "spec.resources.gpu_share", "for whole GPUs, set gpu"},
	{job("resources: {gpu: -1}"), "spec.resources.gpu", "1024"},
	{job("resources: {gpu_type: %s}", long(64)), "spec.resources.gpu_type", "at most 63"},

	{volumes(repeat(21, "{name: v#, mount_path: /v#, size: 1Gi}")), "spec.volumes", "20"},
	{volumes("{mount_path: /data, size: 1Gi}"), "spec.volumes[0].name", "is required"},
	{volumes("{name: " + long(64) + ", mount_path: /data, size: 1Gi}"), "spec.volumes[0].name", "at most 63"},
	{volumes("{name: data, size: 1Gi}"), "spec.volumes[0].mount_path", "is required"},
	{volumes("{name: data, mount_path: data, size: 1Gi}"), "spec.volumes[0].mount_path", "must be an absolute path"},
	{volumes("{name: data, mount_path: /, size: 1Gi}"), "spec.volumes[0].mount_path", "other than /"},
	{volumes("{name: data, mount_path: /a/../b, size: 1Gi}"), "spec.volumes[0].mount_path", `".."`},
	{volume(""), "spec.volumes[0].size", "is required"},
	{volume("size: big"), "spec.volumes[0].size", "is not a size"},
	{volume("size: 1Gi, storage_class: Fast"), "spec.volumes[0].storage_class", notAnObject},
	{volume("size: 1Gi, access_mode: ReadWriteMany"), "spec.volumes[0].access_mode", `did you mean "read_write_many"?`},
	{volume("claim: Data"), "spec.volumes[0].claim", notAnObject},
	{volume("claim: data, scratch: true"), "spec.volumes[0]", "takes only one of"},
	{volume("scratch: true, sub_path: /a"), "spec.volumes[0].sub_path", "must be a relative path"},

	{job("init_containers: [%s]", repeat(11, "{name: c#}")), "spec.init_containers", "10"},
	{job("sidecars: [%s]", repeat(11, "{name: c#}")), "spec.sidecars", "10"},
	{job("sidecars: [{}]"), "spec.sidecars[0].name", "is required"},
	{job("sidecars: [{name: %s}]", long(64)), "spec.sidecars[0].name", "at most 63"},
	{sidecar("image: Proxy"), "spec.sidecars[0].image", "is not an image reference"},
	{sidecar("command: [%s]", repeat(1001, "a")), "spec.sidecars[0].command", "1000"},
	{sidecar("args: [%s]", repeat(1001, "a")), "spec.sidecars[0].args", "1000"},
	{sidecar("env: {%s}", repeat(1001, "A#: a")), "spec.sidecars[0].env", "1000"},
	{sidecar("env: {1A: a}"), `spec.sidecars[0].env["1A"]`, "not start with a digit"},
	{sidecar("env: {A: %s}", long(65537)), `spec.sidecars[0].env["A"]`, "65536 bytes"},
	{sidecar("secret_env: {%s}", repeat(201, "A#: {secret: db, key: k}")), "spec.sidecars[0].secret_env", "200"},
	{sidecar("secret_env: {1A: {secret: db, key: k}}"), `spec.sidecars[0].secret_env["1A"]`, "not start with a digit"},
	{sidecar("resources: {gpu: 1}"), "spec.sidecars[0].resources", "cannot have GPUs"},
	{sidecar("working_dir: /%s", long(1024)), "spec.sidecars[0].working_dir", "at most 1024"},
	{sidecar("mounts: [%s]", repeat(21, "{volume: v#}")), "spec.sidecars[0].mounts", "20"},
	{sidecar("mounts: [{}]"), "spec.sidecars[0].mounts[0].volume", "is required"},
	{sidecar("mounts: [{volume: v, mount_path: v}]"), "spec.sidecars[0].mounts[0].mount_path", "must be an absolute path"},
	{sidecar("mounts: [{volume: v, sub_path: a/..}]"), "spec.sidecars[0].mounts[0].sub_path", `".."`},

	{job("security: {run_as_user: -1}"), "spec.security.run_as_user", negative},
	{job("security: {run_as_group: -1}"), "spec.security.run_as_group", negative},
	{job("security: {fs_group: -1}"), "spec.security.fs_group", negative},
	{job("security: {add_capabilities: [%s]}", repeat(51, "KILL")), "spec.security.add_capabilities", "50"},
	{job("security: {add_capabilities: [CAP_KILL]}"), "spec.security.add_capabilities[0]", "without CAP_"},
	{job("security: {drop_capabilities: [%s]}", repeat(51, "KILL")), "spec.security.drop_capabilities", "50"},
	{job("security: {drop_capabilities: [all]}"), "spec.security.drop_capabilities[0]", "in capitals"},
	{job("security: {seccomp: RuntimeDefault}"), "spec.security.seccomp", `did you mean "runtime_default"?`},
	{job("identity: {service_account: Mine}"), "spec.identity.service_account", notAnObject},
	{job("identity: {aws_role_arn: scorer}"), "spec.identity.aws_role_arn", "must be a role's ARN"},
	{job("identity: {gcp_service_account: scorer}"), "spec.identity.gcp_service_account", "email address"},
	{job("identity: {azure_client_id: scorer}"), "spec.identity.azure_client_id", "UUID"},
	{job("identity: {service_account: a, gcp_service_account: a@example.com}"), "spec.identity", "takes either"},

	{scheduling("node_selector: {%s}", repeat(21, "k#: v")), "spec.scheduling.node_selector", "20"},
	{scheduling(`node_selector: {"": v}`), `spec.scheduling.node_selector[""]`, "at least 1"},
	{scheduling("node_selector: {a b: v}"), `spec.scheduling.node_selector["a b"]`, notALabelKey},
	{scheduling("node_selector: {k: a b}"), `spec.scheduling.node_selector["k"]`, notALabel},
	{scheduling("node_affinity: [%s]", repeat(21, "{key: k, values: [v]}")), "spec.scheduling.node_affinity", "20"},
	{scheduling("node_affinity: [{values: [v]}]"), "spec.scheduling.node_affinity[0].key", "is required"},
	{scheduling("node_affinity: [{key: a b, values: [v]}]"), "spec.scheduling.node_affinity[0].key", notALabelKey},
	{scheduling("node_affinity: [{key: k}]"), "spec.scheduling.node_affinity[0]", "needs values"},
	{scheduling("node_affinity: [{key: k, operator: exists, values: [v]}]"), "spec.scheduling.node_affinity[0]", "takes no values"},
	{scheduling("node_affinity: [{key: k, operator: gt, values: [v]}]"), "spec.scheduling.node_affinity[0]", "needs one whole number"},
	{scheduling("node_affinity: [{key: k, operator: NotIn, values: [v]}]"), "spec.scheduling.node_affinity[0].operator", `did you mean "not_in"?`},
	{scheduling("node_affinity: [{key: k, operator: Exists}]"), "spec.scheduling.node_affinity[0].operator", `did you mean "exists"?`},
	{scheduling("node_affinity: [{key: k, values: [%s]}]", repeat(101, "v")), "spec.scheduling.node_affinity[0].values", "100"},
	{scheduling("node_affinity: [{key: k, values: [a b]}]"), "spec.scheduling.node_affinity[0].values[0]", notALabel},
	{scheduling("node_affinity: [{key: k, values: [v], weight: 101}]"), "spec.scheduling.node_affinity[0].weight", "100"},
	{scheduling("pod_affinity: [%s]", repeat(21, "{}")), "spec.scheduling.pod_affinity", "20"},
	{scheduling("pod_anti_affinity: [%s]", repeat(21, "{}")), "spec.scheduling.pod_anti_affinity", "20"},
	{scheduling("pod_affinity: [{deployment: App}]"), "spec.scheduling.pod_affinity[0].deployment", notAName},
	{scheduling("pod_affinity: [{deployment: %s}]", long(53)), "spec.scheduling.pod_affinity[0].deployment", "at most 52"},
	{scheduling("pod_affinity: [{topology_key: a b}]"), "spec.scheduling.pod_affinity[0].topology_key", notALabelKey},
	{scheduling("pod_affinity: [{weight: -1}]"), "spec.scheduling.pod_affinity[0].weight", "100"},
	{scheduling("tolerations: [%s]", repeat(21, "{key: k}")), "spec.scheduling.tolerations", "20"},
	{scheduling("topology_spread: [%s]", repeat(6, "{topology_key: k#}")), "spec.scheduling.topology_spread", "5"},
	{scheduling("topology_spread: [{}]"), "spec.scheduling.topology_spread[0].topology_key", "is required"},
	{scheduling("topology_spread: [{topology_key: a b}]"), "spec.scheduling.topology_spread[0].topology_key", notALabelKey},
	{scheduling("topology_spread: [{topology_key: k, max_skew: 0}]"), "spec.scheduling.topology_spread[0].max_skew", "equal to 1"},
	{scheduling("priority_class: High"), "spec.scheduling.priority_class", notAnObject},

	{probe(""), "spec.probes.readiness", "needs exactly one of path, tcp, grpc and command"},
	{probe("tcp: true, grpc: true"), "spec.probes.readiness", "needs exactly one of"},
	{probe("path: healthz"), "spec.probes.readiness.path", "must start with /"},
	{probe("command: [%s]", repeat(101, "a")), "spec.probes.readiness.command", "100"},
	{probe("tcp: true, port: 65536"), "spec.probes.readiness.port", "65535"},
	{probe("tcp: true, initial_delay: -1s"), "spec.probes.readiness.initial_delay", "is not a duration"},
	{probe("tcp: true, initial_delay: 25h"), "spec.probes.readiness.initial_delay", "above the maximum"},
	{probe("tcp: true, period: 0s"), "spec.probes.readiness.period", "below the minimum"},
	{probe("tcp: true, period: 61m"), "spec.probes.readiness.period", "above the maximum"},
	{probe("tcp: true, timeout: 500ms"), "spec.probes.readiness.timeout", "is not a duration"},
	{probe("tcp: true, timeout: 2h"), "spec.probes.readiness.timeout", "above the maximum"},
	{probe("tcp: true, failure_threshold: 0"), "spec.probes.readiness.failure_threshold", "greater than or equal to 1"},

	{fresh("service: {port: 0}"), "spec.service.port", "65535"},
	{fresh("service: {protocol: gRPC}"), "spec.service.protocol", `"gRPC" is not one of http, grpc; did you mean "grpc"?`},
	{fresh("service: {visibility: cluster-local}"), "spec.service.visibility", `did you mean "cluster_local"?`},
	{fresh("service: {min_replicas: -1}"), "spec.service.min_replicas", "10000"},
	{fresh("service: {max_replicas: 0}"), "spec.service.max_replicas", "10000"},
	{fresh("service: {initial_replicas: 10001}"), "spec.service.initial_replicas", "10000"},
	{fresh("service: {autoscaling: {metric: load}}"), "spec.service.autoscaling.metric", "is not one of concurrency, rps, cpu, memory"},
	{fresh("service: {autoscaling: {target: 0}}"), "spec.service.autoscaling.target", "0.01"},
	{fresh("service: {autoscaling: {window: 5s}}"), "spec.service.autoscaling.window", "below the minimum of 6s"},
	{fresh("service: {autoscaling: {window: 2h}}"), "spec.service.autoscaling.window", "above the maximum of 1h"},
	{fresh("service: {request_timeout: 0s}"), "spec.service.request_timeout", "below the minimum"},
	{fresh("service: {request_timeout: 25h}"), "spec.service.request_timeout", "above the maximum"},
	{fresh("service: {concurrency_limit: -1}"), "spec.service.concurrency_limit", negative},
	{fresh("service: {scale_down_delay: soon}"), "spec.service.scale_down_delay", "is not a duration"},
	{fresh("service: {scale_down_delay: 2h}"), "spec.service.scale_down_delay", "above the maximum"},
	{fresh("service: {queue_proxy_percent: 0}"), "spec.service.queue_proxy_percent", "100"},
	{fresh("service: {traffic: [%s]}", repeat(11, "{revision: #}")), "spec.service.traffic", "10"},
	{fresh("service: {traffic: [{revision: -1}]}"), "spec.service.traffic[0].revision", negative},
	{fresh("service: {traffic: [{percent: 101}]}"), "spec.service.traffic[0].percent", "100"},
	{fresh("service: {traffic: [{tag: Canary}]}"), "spec.service.traffic[0].tag", notAName},

	{spec("stateful: {}, rollout: {strategy: Recreate}"), "spec.rollout.strategy", `did you mean "recreate"?`},
	{job("cell: {or_on_demand: true}"), "spec.cell", "has or_on_demand, which needs spot"},
	{job("cell: {machine_type: 'g5 large'}"), "spec.cell.machine_type", "must be a type or a pattern"},
	{job("cell: {disk: '200'}"), "spec.cell.disk", "is not a size"},
	{spec("stateful: {}, disruption_budget: {}"), "spec.disruption_budget", "needs exactly one of"},
	{spec("stateful: {}, disruption_budget: {max_unavailable: '-1'}"), "spec.disruption_budget.max_unavailable", "must be a number of pods"},
	{spec("stateful: {}, disruption_budget: {min_available: 101%%}"), "spec.disruption_budget.min_available", "or a percentage"},
	{spec("stateful: {}, route: {}"), "spec.route.host", "is required"},
	{spec("stateful: {}, route: {host: '*.test'}"), "spec.route.host", notAnObject},
	{route("gateway: mesh"), "spec.route.gateway", "not the mesh"},
	{route("gateway: istio-system/mesh"), "spec.route.gateway", "not the mesh"},
	{route("prefixes: [%s]", repeat(21, "/p#")), "spec.route.prefixes", "20"},
	{route("prefixes: [/a, /a]"), "spec.route.prefixes", "unique"},
	{route("prefixes: [v1]"), "spec.route.prefixes[0]", "must start with /"},
	{route("rewrite_host: a b"), "spec.route.rewrite_host", notAnObject},
	{route("backends: [%s]", repeat(11, "{}")), "spec.route.backends", "10"},
	{route("backends: [{deployment: App}]"), "spec.route.backends[0].deployment", notAName},
	{route("backends: [{percent: 101}]"), "spec.route.backends[0].percent", "100"},
	{route("backends: [{port: 65536}]"), "spec.route.backends[0].port", "65535"},

	{spec("stateful: {replicas: -1}"), "spec.stateful.replicas", "10000"},
	{ports(repeat(51, "{name: p#, port: 1#}")), "spec.stateful.ports", "50"},
	{ports("{name: HTTP, port: 80}"), "spec.stateful.ports[0].name", notAName},
	{ports("{name: " + long(16) + ", port: 80}"), "spec.stateful.ports[0].name", "at most 15"},
	{ports("{name: a--b, port: 80}"), "spec.stateful.ports[0].name", "--"},
	{ports("{name: http}"), "spec.stateful.ports[0].port", "65535"},
	{ports("{name: http, port: 80, target_port: 0}"), "spec.stateful.ports[0].target_port", "65535"},
	{ports("{name: http, port: 80, protocol: sctp}"), "spec.stateful.ports[0].protocol", "is not one of tcp, udp"},

	{fresh("job: {completions: 0}"), "spec.job.completions", "100000"},
	{fresh("job: {parallelism: 0}"), "spec.job.parallelism", "10000"},
	{fresh("job: {retries: 1001}"), "spec.job.retries", "1000"},
	{fresh("job: {deadline: 0s}"), "spec.job.deadline", "below the minimum of 1s"},
	{fresh("job: {ttl: 9999999999h}"), "spec.job.ttl", "is not a duration"},
	{fresh("job: {trigger: manuel}"), "spec.job.trigger", `did you mean "manual"?`},
	{fresh("job: {max_concurrent_runs: 0}"), "spec.job.max_concurrent_runs", "1000"},
	{fresh("job: {trigger: schedule}"), "spec.job.schedule", "is required"},
	{fresh("job: {trigger: apply, schedule: '@daily'}"), "spec.job.schedule", "needs the trigger schedule"},
	{fresh("job: {schedule: %s}", long(201)), "spec.job.schedule", "at most 200"},
	{fresh("job: {schedule: '0 0 2 * * *'}"), "spec.job.schedule", "must be five cron fields"},
	{fresh("job: {schedule: '@every 1s'}"), "spec.job.schedule", "must be five cron fields"},
	{fresh("job: {schedule: 'TZ=UTC'}"), "spec.job.schedule", "a zone goes in time_zone"},
	{fresh("job: {schedule: '0 0 30 2 *'}"), "spec.job.schedule", "never comes"},
	{fresh("job: {time_zone: UTC}"), "spec.job.time_zone", "needs a schedule"},
	{fresh("job: {schedule: '@daily', time_zone: Local}"), "spec.job.time_zone", "is not a time zone"},
	{fresh("job: {schedule: '@daily', time_zone: Berlin}"), "spec.job.time_zone", "is not a time zone"},
	{fresh("job: {schedule: '@daily', time_zone: %s}", long(65)), "spec.job.time_zone", "at most 64"},
	{fresh("job: {nodes: 0}"), "spec.job.nodes", "1000"},

	{fresh("spark: {}"), "spec.spark.main", "is required"},
	{fresh("spark: {main: %s}", long(2049)), "spec.spark.main", "at most 2048"},
	{spark("main_class: a b"), "spec.spark.main_class", "must be a class name"},
	{spark("retries: -1"), "spec.spark.retries", "1000"},
	{spark("deadline: 0s"), "spec.spark.deadline", "below the minimum"},
	{spark("ttl: 1d"), "spec.spark.ttl", "is not a duration"},
	{spark("trigger: manuel"), "spec.spark.trigger", `did you mean "manual"?`},
	{spark("schedule: %s", long(201)), "spec.spark.schedule", "at most 200"},
	{spark("schedule: '@daily', time_zone: %s", long(65)), "spec.spark.time_zone", "at most 64"},
	{spark("max_concurrent_runs: 0"), "spec.spark.max_concurrent_runs", "1000"},
	{spark("version: 2.4.8"), "spec.spark.version", "from 3.0.0 on"},
	{spark("conf: {%s}", repeat(501, "spark.k#: v")), "spec.spark.conf", "500"},
	{spark("conf: {sql.ansi: v}"), `spec.spark.conf["sql.ansi"]`, "must start with spark."},
	{spark("driver: {replicas: 1}"), "spec.spark.driver", "takes no replicas"},
	{spark("driver: {cpu: lots}"), "spec.spark.driver.cpu", notCores},
	{spark("driver: {cpu_limit: lots}"), "spec.spark.driver.cpu_limit", notCores},
	{spark("driver: {memory: 2g}"), "spec.spark.driver.memory", notASize},
	{spark("driver: {memory_overhead: 512m}"), "spec.spark.driver.memory_overhead", notASize},
	{spark("driver: {ephemeral_storage: '1'}"), "spec.spark.driver.ephemeral_storage", notASize},
	{spark("executor: {gpu: -1}"), "spec.spark.executor.gpu", "1024"},
	{spark("executor: {gpu_type: %s}", long(64)), "spec.spark.executor.gpu_type", "at most 63"},
	{spark("executor: {replicas: -1}"), "spec.spark.executor.replicas", "10000"},
	{spark("dynamic_allocation: {min_executors: -1, max_executors: 1}"), "spec.spark.dynamic_allocation.min_executors", "10000"},
	{spark("dynamic_allocation: {}"), "spec.spark.dynamic_allocation.max_executors", "10000"},
}

// badDeployments have a bad name or labels, or break a limit or a rule between fields.
var badDeployments = []refusal{
	{req("PutDeployment", "deployment: {}"), "spec", "is required"},
	{service("name: 1st"), "name", "start with a letter"},
	{service("name: %s", long(53)), "name", "at most 52"},
	{service("name: db-headless"), "name", "must not end in -headless"},
	{req("PlanDeployment", "name: db-headless, "+aJob), "name", "must not end in -headless"},
	{req("PlanDeployment", "deployment: {spec: {job: {}}}"), "spec.image", "is required"},
	{req("AdoptDeployment", "name: %s", long(53)), "name", "at most 52"},
	{req("AdoptDeployment", "deployment: {spec: {stateful: {}}}"), "spec.image", "is required"},
	{req("PatchDeployment", "patch: {spec: {resources: {cpu: lots}}}"), "spec.resources.cpu", notCores},
	{req("PatchDeployment", "patch: {spec: {image: null}}"), "spec.image", "is required"},
	{with(job(""), "deployment: {overrides: {resources: {cpu: lots}}}"), "overrides.resources.cpu", notCores},
	{with(job(""), "deployment: {overrides: {resources: {cpu: '9'}}}"), "overrides.resources.cpu", "above the limit of 8"},
	{service("deployment: {name: other}"), "name", `is "other" in the body but "app" in the path`},
	{service("deployment: {project: other}"), "project", "in the body"},
	{service("deployment: {environment: other}"), "environment", "in the body"},
	{service("deployment: {managed_by: %s}", strings.Repeat("m", 201)), "managed_by", "200"},
	{service(`deployment: {managed_by: "a\e[2J"}`), "managed_by", "one line of printable text"},
	{labelled(repeat(65, "k#: v")), "labels", "64"},
	{labelled(`"": v`), `labels[""]`, "at least 1"},
	{labelled("a b: v"), `labels["a b"]`, notALabelKey},
	{labelled("team: a b"), `labels["team"]`, notALabel},
	{labelled("berth.dev/project: other"), `labels["berth.dev/project"]`, "is reserved"},
	{labelled("serving.knative.dev/service: v"), `labels["serving.knative.dev/service"]`, "is reserved"},
	{labelled("job-name: v"), `labels["job-name"]`, "is reserved"},

	{job("resources: {cpu: 9500m}"), "spec.resources.cpu", `9500m is above the limit of 8 in environment "staging"`},
	{job("resources: {cpu_limit: '8.001'}"), "spec.resources.cpu_limit", "above the limit of 8"},
	{job("resources: {memory: 18G}"), "spec.resources.memory", "18G is above the limit of 16Gi"},
	{job("resources: {memory_limit: 16385Mi}"), "spec.resources.memory_limit", "above the limit of 16Gi"},
	{job("resources: {gpu: 3}"), "spec.resources.gpu", "3 is above the limit of 2"},
	{job("resources: {gpu: 1, gpu_type: A100}"), "spec.resources.gpu_type", `which has ["a100"]; did you mean "a100"?`},
	{fresh("service: {min_replicas: 21}"), "spec.service.min_replicas", "above the limit of 20"},
	{fresh("service: {max_replicas: 21}"), "spec.service.max_replicas", "above the limit of 20"},
	{fresh("service: {initial_replicas: 21}"), "spec.service.initial_replicas", "above the limit of 20"},
	{spec("stateful: {replicas: 21}"), "spec.stateful.replicas", "above the limit of 20"},
	{fresh("job: {parallelism: 21}"), "spec.job.parallelism", "above the limit of 20"},
	{fresh("job: {nodes: 21}"), "spec.job.nodes", "above the limit of 20"},
	{sidecar("resources: {cpu: '8'}"), "spec.sidecars", "comes to 8100m, above the limit of 8"},
	{spark("executor: {memory: 16Gi}"), "spec.spark.executor.memory", "with a memory_overhead"},

	{spec("job: {}"), "spec.job", "is of kind stateful, which cannot change"},
	{job("resources: {cpu: '2', cpu_limit: 1500m}"), "spec.resources.cpu_limit", "1500m is below the cpu of 2"},
	{job("resources: {memory: 1Gi, memory_limit: 1G}"), "spec.resources.memory_limit", "1G is below the memory of 1Gi"},
	{job("env: {%s}", repeat(5, "A#: "+long(60000))), "spec", "the limit is 256 KiB"},
	{job("progress_deadline: 1m"), "spec.progress_deadline", "does not apply to a job"},
	{job("rollout: {strategy: recreate}"), "spec.rollout", "does not apply to a job"},
	{with(spark(""), "deployment: {spec: {resources: {cpu: '1'}}}"), "spec.resources", "set spec.spark.driver and spec.spark.executor"},
	{with(job(""), "deployment: {overrides: {service: {}}}"), "overrides.service", "does not apply to a deployment of kind job"},
	{fresh("job: {nodes: 2, parallelism: 2}"), "spec.job.nodes", "takes the place of"},
	{fresh("service: {}, rollout: {strategy: rolling}"), "spec.rollout.strategy", "a service takes surge or recreate"},
	{spec("stateful: {}, rollout: {strategy: surge}"), "spec.rollout.strategy", "takes rolling or recreate"},
	{fresh("service: {traffic: [{percent: 90}]}"), "spec.service.traffic", "add up to 90"},
	{fresh("service: {traffic: [{revision: 7, percent: 100}]}"), "spec.service.traffic[0].revision", "there is no revision 7"},
	{fresh("service: {}, route: {host: a.test}"), "spec.route.gateway", "has no ingress.istio_gateway"},
	{route("gateway: a/b"), "spec.route.backends[0]", "with a TCP port"},
	{job("sidecars: [{name: main}]"), "spec.sidecars[0].name", "is also that of the main container"},
	{job("init_containers: [{name: a, probes: {liveness: {command: [a]}}}]"), "spec.init_containers[0].probes", "are for a sidecar"},
	{sidecar("mounts: [{volume: v}]"), "spec.sidecars[0].mounts[0].volume", "is not in spec.volumes"},
	{volume("claim: data, size: 1Gi"), "spec.volumes[0].size", "cannot be set for an existing claim"},
	{volume("scratch: true, storage_class: fast"), "spec.volumes[0].storage_class", "is only for a new volume"},
	{job("security: {add_capabilities: [SYS_ADMIN]}"), "spec.security", "beyond the baseline"},
	{job("pod_overrides: {spec: {hostNetwork: true}}"), "spec.pod_overrides", "beyond the baseline"},
	{job("pod_overrides: {containers: []}"), "spec.pod_overrides", "is not a patch on a pod template"},
	{spark("executor: {replicas: 0}"), "spec.spark.executor.replicas", "at least 1 without dynamic_allocation"},
	{spark("dynamic_allocation: {min_executors: 3, max_executors: 2}"), "spec.spark.dynamic_allocation.min_executors", "above the max_executors of 2"},
	{spark("conf: {spark.executor.memory: 2g}"), `spec.spark.conf["spark.executor.memory"]`, "is set by Berth"},
	{probe("tcp: true"), "spec.probes.readiness.port", "is required"},
	{fresh("service: {min_replicas: 3, max_replicas: 2}"), "spec.service.min_replicas", "3 is above the max_replicas of 2"},
	{fresh("service: {initial_replicas: 3, max_replicas: 2}"), "spec.service.initial_replicas", "3 is above the max_replicas of 2"},
	{fresh("service: {min_replicas: 0, autoscaling: {metric: cpu}}"), "spec.service.min_replicas", "cannot scale to zero"},
	{fresh("service: {initial_replicas: 0, autoscaling: {metric: memory}}"), "spec.service.initial_replicas", "at least 1"},
	{fresh("service: {port: 8012}"), "spec.service.port", "8012 is taken by Knative"},
	{fresh("service: {}, env: {PORT: '80'}"), `spec.env["PORT"]`, "is set by Knative"},
	{fresh("service: {}, env: {K_SERVICE: a}"), `spec.env["K_SERVICE"]`, "is set by Knative"},
	{volumes(repeat(2, "{name: v, mount_path: /v#, size: 1Gi}")), "spec.volumes[1].name", "v is also that of spec.volumes[0]"},
	{volumes("{name: a, mount_path: /v, size: 1Gi}, {name: b, mount_path: /v/, size: 1Gi}"), "spec.volumes[1].mount_path", "is also that of"},
	{ports(repeat(2, "{name: p, port: 8#}")), "spec.stateful.ports[1].name", "is also that of"},
	{ports(repeat(2, "{name: p#, port: 80, target_port: 808#}")), "spec.stateful.ports[1].port", "80/tcp is also that of"},
}

var badEnvironments = []refusal{
	{with(environment(""), "name: %s", long(64)), "name", "at most 63"},
	{environment("name: other"), "name", "in the body"},
	{environment("description: %s", long(1001)), "description", "at most 1000"},
	{environment("namespace_template: shared"), "namespace_template", "must contain {project}"},
	{environment("namespace_template: '{project}-{env}'"), "namespace_template", "otherwise only {environment}"},
	{environment("ingress: {port: 65536}"), "ingress.port", "65535"},
	{environment("ingress: {scheme: ftp}"), "ingress.scheme", "is not one of http, https"},
	{environment("ingress: {domain: '*.test'}"), "ingress.domain", notAnObject},
	{environment("ingress: {class_name: Nginx}"), "ingress.class_name", notAnObject},
	{environment("ingress: {annotations: {%s}}", repeat(65, "k#: v")), "ingress.annotations", "64"},
	{environment(`ingress: {annotations: {"": v}}`), `ingress.annotations[""]`, "at least 1"},
	{environment("ingress: {annotations: {a b: v}}"), `ingress.annotations["a b"]`, notALabelKey},
	{environment("ingress: {istio_gateway: public}"), "ingress.istio_gateway", "namespace and name"},
	{environment("ingress: {knative_gateway: 'http://gateway'}"), "ingress.knative_gateway", notAnObject},
	{environment("service_runtime: Kubernetes"), "service_runtime", `did you mean "kubernetes"?`},
	{environment("defaults: {resources: {gpu: 1}}"), "defaults.resources", "cannot have a default for gpu"},
	{environment("defaults: {resources: {gpu_type: t4}}"), "defaults.resources.gpu_type", "which has none"},
	{environment("defaults: {resources: {cpu: '2'}}, limits: {cpu: '1'}"), "defaults.resources.cpu", "above the limit of 1"},
	{environment("defaults: {max_replicas: -1}"), "defaults.max_replicas", "10000"},
	{environment("defaults: {max_replicas: 3}, limits: {replicas: 2}"), "defaults.max_replicas", "above the limit of 2"},
	{environment("defaults: {progress_deadline: 1s}"), "defaults.progress_deadline", "below the minimum"},
	{environment("defaults: {progress_deadline: 25h}"), "defaults.progress_deadline", "above the maximum"},
	{environment("defaults: {storage_class: Fast}"), "defaults.storage_class", notAnObject},
	{environment("limits: {cpu: lots}"), "limits.cpu", "is not an amount of CPU"},
	{environment("limits: {memory: much}"), "limits.memory", "is not a size"},
	{environment("scheduler: bert"), "scheduler", `did you mean "berth"?`},
	{environment("limits: {gpu: -1}"), "limits.gpu", "greater than or equal to 0"},
	{environment("limits: {replicas: 0}"), "limits.replicas", "greater than or equal to 1"},
	{environment("gpu_types: {%s}", repeat(101, "t#: {}")), "gpu_types", "100"},
	{environment(`gpu_types: {"": {}}`), `gpu_types[""]`, "at least 1"},
	{environment("gpu_types: {a b: {}}"), `gpu_types["a b"]`, notALabel},
	{gpuType("resource: gpu"), `gpu_types["t4"].resource`, "must have its vendor's prefix"},
	{gpuType("resource: a/b/c"), `gpu_types["t4"].resource`, notALabelKey},
	{gpuType("node_selector: {" + repeat(21, "k#: v") + "}"), `gpu_types["t4"].node_selector`, "20"},
	{gpuType(`node_selector: {"": v}`), `gpu_types["t4"].node_selector[""]`, "at least 1"},
	{gpuType("node_selector: {a b: v}"), `gpu_types["t4"].node_selector["a b"]`, notALabelKey},
	{gpuType("node_selector: {k: a b}"), `gpu_types["t4"].node_selector["k"]`, notALabel},
	{gpuType("tolerations: [" + repeat(21, "{key: k}") + "]"), `gpu_types["t4"].tolerations`, "20"},
	{toleration(""), `gpu_types["t4"].tolerations[0].key`, "is required"},
	{toleration("key: a b"), `gpu_types["t4"].tolerations[0].key`, notALabelKey},
	{toleration("key: k, value: a b"), `gpu_types["t4"].tolerations[0].value`, notALabel},
	{toleration("key: k, operator: Exists"), `gpu_types["t4"].tolerations[0].operator`, `did you mean "exists"?`},
	{toleration("key: k, effect: NoSchedule"), `gpu_types["t4"].tolerations[0].effect`, `did you mean "no_schedule"?`},
	{toleration("key: k, operator: exists, value: v"), `gpu_types["t4"].tolerations[0]`, "takes no value"},
}

// badAccess are about members, tokens, quotas, policy and the audit trail.
var badAccess = []refusal{
	{member("role: viewer"), "member", "needs exactly one of user, group and ci"},
	{member("role: viewer, user: a, group: b"), "member", "needs exactly one of"},
	{member("role: viewer, user: %s", long(321)), "user", "at most 320"},
	{member("role: viewer, group: %s", long(321)), "group", "at most 320"},
	{member("role: Viewer, user: a"), "role", `did you mean "viewer"?`},
	{member("role: viewer, user: a, name: other"), "name", "in the body"},
	{member("role: viewer, user: a, project: other"), "project", "in the body"},
	{member("role: viewer, user: a, environments: [%s]", repeat(101, "e#")), "environments", "100"},
	{member("role: viewer, user: a, environments: [staging, staging]"), "environments", "unique"},
	{member("role: viewer, user: a, environments: ['-']"), "environments[0]", notAName},
	{member("role: viewer, user: a, environments: [staging, other]"), "environments[1]", "does not exist"},
	{member("role: viewer, ci: {claims: {a: b}}"), "ci.issuer", "is required"},
	{member("role: viewer, ci: {issuer: github, claims: {a: b}}"), "ci.issuer", "trusts no CI system"},
	{member("role: viewer, ci: {issuer: github}"), "ci.claims", "at least 1"},
	{member("role: viewer, ci: {issuer: github, claims: {%s}}", repeat(21, "c#: v")), "ci.claims", "20"},
	{member("role: viewer, ci: {issuer: github, claims: {a: '*'}}"), `ci.claims["a"]`, "before any *"},
	{with(member("role: viewer, user: a"), "name: %s", long(64)), "name", "at most 63"},
	{req("CreateToken", "name: ci, project: '-'"), "project", notAName},
	{req("CreateToken", "name: ci, environment: '-'"), "environment", notAName},
	{req("CreateToken", "name: ci, role: owner"), "role", "is not one of viewer, deployer, admin"},
	{req("ListTokens", "project: Demo"), "project", notAName},
	{req("RevokeToken", "project: Demo"), "project", notAName},
	{req("ListAuditEntries", "project: Demo"), "project", notAName},
	{req("ListAuditEntries", "environment: Staging"), "environment", notAName},
	{req("ListAuditEntries", "name: %s", long(201)), "name", "at most 200"},
	{req("ListAuditEntries", "caller: %s", long(1001)), "caller", "at most 1000"},
	{quotas(repeat(101, "e#: {}")), "quotas", "100"},
	{quotas("'*': {}"), `quotas["*"]`, `or "-" for all`},
	{quotas("prod: {}"), `quotas["prod"]`, "does not exist"},
	{environment("policy: {hosts: {allow: ['*.{projet}.test']}}"), "policy.hosts.allow[0]", "other than {project}"},
	{environment("policy: {registries: {allow: [example.com]}}"), "policy.registries.allow[0]", "end it with /*"},
	{environment("policy: {registries: {allow: ['localhost:5000/*', 'a.test/b:1']}}"), "policy.registries.allow[1]", "has a tag"},
	{quotas("staging: {cpu: lots}"), `quotas["staging"].cpu`, notCores},
	{quotas("staging: {memory: much}"), `quotas["staging"].memory`, notASize},
	{quotas("staging: {gpu: -1}"), `quotas["staging"].gpu`, negative},
	{quotas("staging: {deployments: -1}"), `quotas["staging"].deployments`, negative},
	{quotas("staging: {secrets: -1}"), `quotas["staging"].secrets`, negative},
	{environment("policy: {hosts: {allow: [%s]}}", repeat(201, "a")), "policy.hosts.allow", "200"},
	{environment("policy: {hosts: {allow: ['']}}"), "policy.hosts.allow[0]", "at least 1"},
	{environment("policy: {hosts: {allow: [%s]}}", long(701)), "policy.hosts.allow[0]", "at most 700"},
	{environment("policy: {admitted_namespaces: [%s]}", repeat(101, "a")), "policy.admitted_namespaces", "100"},
	{environment("policy: {admitted_namespaces: ['']}"), "policy.admitted_namespaces[0]", "at least 1"},
	{environment("policy: {admitted_namespaces: [a b]}"), "policy.admitted_namespaces[0]", notALabel},
}

// badExchanges need an ID token to get as far as the rules.
var badExchanges = []refusal{{req("ExchangeToken", "ttl: 0s"), "ttl", "below the minimum"}}

var badConnections = []refusal{
	{with(environment(""), "name: new"), "cluster", "is required"},
	{connection("token: t"), "cluster.server", "must be an https URL"},
	{connection("token: t, server: 'http://127.0.0.1:1'"), "cluster.server", "must be an https URL"},
	{connection("token: t, server: 'https://me:pw@127.0.0.1:1'"), "cluster.server", "must not have a user"},
	{connection("token: t, server: 'https://127.0.0.1:1/%s'", long(2048)), "cluster.server", "at most 2048"},
	{connection("token: t, server: 'https://127.0.0.1:1/%s'", wide(1500)), "cluster.server", "at most 2048"},
	{connection(nowhere), "cluster.token", "is required for a new or changed connection"},
	{connection(nowhere + ", token: Bearer t"), "cluster.token", "must be one word"},
	{connection(nowhere+", token: %s", long(16385)), "cluster.token", "16384 bytes"},
	{connection(nowhere + ", token: t, ca_certificate: text"), "cluster.ca_certificate", "must be PEM certificates"},
	{connection(nowhere+", token: t, ca_certificate: %s", long(262145)), "cluster.ca_certificate", "262144 bytes"},
	{connection(nowhere + ", token: t, tls_server_name: a b"), "cluster.tls_server_name", notAnObject},
	{connection(nowhere + ", token: t, context: c"), "cluster.context", "needs kubeconfig"},
	{connection(nowhere + ", token: t, credential_profile: p"), "cluster.token", "cannot be set with credential_profile"},
	{connection(nowhere + ", credential_profile: p"), "cluster.credential_profile", "is not among the server's profiles"},
	{connection(nowhere+", credential_profile: %s", long(64)), "cluster.credential_profile", "at most 63"},
	{connection(nowhere + ", in_cluster: true"), "cluster.in_cluster", "cannot be set with any other field"},
	{connection("in_cluster: true"), "cluster.in_cluster", "needs the Berth server to run in a pod"},

	{connection("kubeconfig: %s", long(524289)), "cluster.kubeconfig", "524288 bytes"},
	{connection("kubeconfig: /home/me/.kube/config"), "cluster.kubeconfig", "is not the text of a kubeconfig"},
	{connection("kubeconfig: '{}'"), "cluster.kubeconfig", "has no contexts"},
	{connection("kubeconfig: '{contexts: [{name: a, context: {cluster: b}}]}'"), "cluster.kubeconfig", "names a cluster that it does not have"},
	{connection("kubeconfig: '{contexts: [{name: a}, {name: b}]}'"), "cluster.context", "has several contexts"},
	{with(kubeconfig(nowhere, "token: t"), "environment: {cluster: {context: mian}}"), "cluster.context", `did you mean "main"?`},
	{with(kubeconfig(nowhere, "token: t"), "environment: {cluster: {token: t}}"), "cluster.token", "cannot be set with kubeconfig"},
	{kubeconfig(nowhere, ""), "cluster.kubeconfig", "neither a token nor a client certificate"},
	{kubeconfig(nowhere, "username: me, password: pw"), "cluster.kubeconfig", "username and password"},
	{kubeconfig(nowhere, "token: t, as: admin"), "cluster.kubeconfig", "impersonates"},
	{kubeconfig(nowhere, "client-key-data: a2V5"), "cluster.kubeconfig", "are not a pair"},
	{kubeconfig(nowhere+", proxy-url: 'http://127.0.0.1:1'", "token: t"), "cluster.kubeconfig", "proxy-url"},
	{kubeconfig("server: 'http://127.0.0.1:1'", "token: t"), "cluster.kubeconfig", "its server must be an https URL"},
	// What a kubeconfig fills in is held to the same rules, or a GET could not be PUT back.
	{kubeconfig("server: 'https://127.0.0.1:1/"+wide(1500)+"'", "token: t"), "cluster.kubeconfig", "its server must be at most 2048"},
	{kubeconfig(nowhere+", tls-server-name: a b", "token: t"), "cluster.kubeconfig", "its tls_server_name " + notAnObject},
}

var badOthers = []refusal{
	{environment("namespace_template: 'kube-{project}'"), "namespace_template", "reserved"},
	{&berthv1.ResumeEnvironmentRequest{Name: "staging", Keep: make([]string, 10001)}, "keep", "10000"},
	{&berthv1.ResumeEnvironmentRequest{Name: "staging", Overwrite: make([]string, 10001)}, "overwrite", "10000"},
	{req("RollbackDeployment", "revision: -1"), "revision", "greater than or equal to 0"},
	{req("RenderDeployment", "revision: -1"), "revision", negative},
	{req("PromoteDeployment", "target: staging"), "target", "is the environment that is promoted from"},
	{req("AdoptDeployment", "name: new, "+aJob), "spec.job", "cannot be adopted"},
	{req("PromoteDeployment", ""), "target", "is required"},
	{req("PromoteDeployment", "target: production, revision: -1"), "revision", negative},
	{req("PutRun", "id: a+b"), "id", notALabel},
	{req("PutRun", "run: {id: other}"), "id", "in the path"},
	{req("PutRun", "run: {args: [%s]}", repeat(1001, "a")), "args", "1000"},
	{req("PutRun", "run: {env: {%s}}", repeat(1001, "A#: a")), "env", "1000"},
	{req("PutRun", "run: {env: {1A: a}}"), `env["1A"]`, "not start with a digit"},
	{req("PutRun", "run: {env: {A: %s}}", long(65537)), `env["A"]`, "65536 bytes"},
	{req("PutRun", "run: {placement: {environments: [%s]}}", repeat(33, "e#")), "placement.environments", "32"},
	{req("PutRun", "run: {placement: {environments: [a, a]}}"), "placement.environments", "unique"},
	{req("PutRun", "run: {placement: {environments: [A]}}"), "placement.environments[0]", "lower"},
	{req("PutRun", "run: {placement: {label_selector: %s}}", long(4097)), "placement.label_selector", "4096"},
	{req("PutRun", "run: {placement: {prefer: cheapst}}"), "placement.prefer", `did you mean "cheapest"?`},
	{req("WaitRun", "timeout: 0s"), "timeout", "below the minimum"},
	{req("WaitRun", "timeout: 2h"), "timeout", "above the maximum"},
	{req("StreamRunLogs", "tail: -1"), "tail", "greater than or equal to 0"},
	{req("StreamRunLogs", "since: %s", long(65)), "since", "at most 64"},
	{req("StreamRunLogs", "container: Main"), "container", notAnObject},
	{req("StreamRunLogs", "pod: Pod"), "pod", notAnObject},
	{req("StreamLogs", "revision: -1"), "revision", "greater than or equal to 0"},
	{db(""), "data", "is required for a new secret"},
	{db("data: {..a: b}"), `data["..a"]`, "a key must be"},
	{db("binary_data: {a/b: AA==}"), `binary_data["a/b"]`, "a key must be"},
	{db("data: {a: b}, binary_data: {a: AA==}"), `binary_data["a"]`, "is in data too"},
	{db("data: {a: %s}", long(512<<10)), "data", "the limit is 512 KiB"},
	{db("data: {a: b}, environment: production"), "environment", "in the path"},
	{with(db("data: {a: b}"), "name: %s", long(64)), "name", "at most 63"},
	{req("PutProject", "name: %s", long(64)), "name", "at most 63"},
	{req("PutProject", "project: {name: other}"), "name", "in the body"},
	{req("PutProject", "project: {description: %s}", long(1001)), "description", "at most 1000"},
	{req("PutProject", `project: {description: "\0"}`), "description", "NUL"},
	{req("CreateToken", ""), "name", "is required"},
	{req("CreateToken", "name: %s", long(64)), "name", "at most 63"},
	{req("CreateToken", "name: bootstrap"), "name", "stands for the token in the server's configuration"},
	{req("CreateToken", "name: ci, ttl: 0s"), "ttl", "below the minimum"},
	{req("GetDeployment", "project: '-'"), "project", notAName},
	{req("GetRevision", "number: -1"), "number", "greater than or equal to 1"},
	{req("GetRun", `id: "\0"`), "id", "NUL"},
	{req("DeleteDeployment", "abandon: true, volumes: true"), "volumes", "cannot be set with abandon"},
	{req("ListDeployments", "phase: redy"), "phase", `did you mean "ready"?`},
	{req("ListDeployments", "kind: jobs"), "kind", `did you mean "job"?`},
	{req("ListDeployments", "label_selector: a b"), "label_selector", "found 'b'"},
	{req("ListDeployments", "label_selector: a>1"), "label_selector", "compares numbers"},
	{req("ListDeployments", "label_selector: %s", long(4097)), "label_selector", "at most 4096"},
	{req("GetUsage", "project: Demo"), "project", notAName},
	{req("GetUsage", "environment: Staging"), "environment", notAName},
	{req("GetUsage", "deployment: App"), "deployment", notAName},
	{req("GetUsage", "label_selector: %s", long(4097)), "label_selector", "at most 4096"},
	{req("GetUsage", "group_by: %s", long(4097)), "group_by", "at most 4096"},
	{req("GetUsage", "interval: week"), "interval", "is not one of hour"},
	{req("WatchDeployments", "label_selector: a b"), "label_selector", "found 'b'"},
	{req("WatchDeployments", "label_selector: %s", long(4097)), "label_selector", "at most 4096"},
	{req("WatchDeployments", "name: App"), "name", notAName},
	{req("WaitDeployment", "timeout: 0s"), "timeout", "below the minimum"},
	{req("WaitDeployment", "timeout: 2h"), "timeout", "above the maximum"},
	{req("StreamLogs", "tail: -1"), "tail", "greater than or equal to 0"},
	{req("StreamLogs", "since: yesterday"), "since", "is neither a duration"},
	{req("StreamLogs", "since: %s", long(65)), "since", "at most 64"},
	{req("StreamLogs", "previous: true, follow: true"), "previous", "cannot be set with follow"},
	{req("StreamLogs", "container: a b"), "container", notAnObject},
	{req("StreamLogs", "pod: a/b"), "pod", notAnObject},
	{req("StreamLogs", "run: a b"), "run", notALabel},
	{req("StreamLogs", "run: apply-1"), "run", "only a job or Spark deployment has runs"},
}

// kubeconfig returns the PUT of staging with a kubeconfig that has those fields.
func kubeconfig(cluster, user string) proto.Message {
	return connection("kubeconfig: %q", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: main,
		contexts: [{name: main, context: {cluster: c, user: u}}], clusters: [{name: c, cluster: {%s}}], users: [{name: u, user: {%s}}]}`, cluster, user))
}

// wide returns n characters of three bytes, which do not compress.
func wide(n int) string {
	runes := make([]rune, n)
	for i := range runes {
		runes[i] = 0x4e00 + rune(i*i*31%20011)
	}
	return string(runes)
}
