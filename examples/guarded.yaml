# A service whose updates go step by step, and are rolled back if they answer
# with errors. It needs requests meanwhile; see docs/rollouts.md.
name: guarded
spec:
  image: dev.local/hello:1
  env:
    GREETING: one
    STATUS: 200
  service: {min_replicas: 1}
  rollout:
    guard:
      steps: [10, 50]
      step_duration: 15s
      period: 3s
      gate_deadline: 1m
      gates:
        - {name: error_rate, max: 0.01}
        - {name: latency_p99, max: 1}
