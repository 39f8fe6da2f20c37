# An environment's rules, for `berth environment apply -f`. It leaves `cluster`
# out, and so keeps the connection that `berth environment create` gave it.
name: research
description: Experiments, with a few GPUs
labels: {tier: lab}
namespace_template: "lab-{project}"
ingress: {port: 7080} # The sandbox's. A real one usually has the scheme's own.
defaults:
  resources: {cpu: 50m, memory: 128Mi, gpu_type: t4}
  max_replicas: 3
limits: {cpu: 4, memory: 16Gi, gpu: 2, replicas: 5}
prices: {cpu: 0.03, memory_gib: 0.004, gpu: 0.35} # Dollars an hour, for plans and usage.
gpu_types:
  t4:
    node_selector: {nvidia.com/gpu.product: Tesla-T4}
    tolerations:
      - {key: nvidia.com/gpu, operator: exists, effect: no_schedule}
