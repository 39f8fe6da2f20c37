# A model server that keeps one replica warm and adds one for every 8 requests in flight.
name: scorer
labels: {team: risk}
spec:
  image: dev.local/hello:1
  env: {GREETING: scored, MODEL_VERSION: 1.10}
  resources: {cpu: 100m, memory: 128Mi}
  probes:
    readiness: {path: /healthz, period: 2s}
    liveness: {path: /healthz, timeout: 5s}
  service:
    min_replicas: 1
    max_replicas: 5
    autoscaling: {metric: concurrency, target: 8}
