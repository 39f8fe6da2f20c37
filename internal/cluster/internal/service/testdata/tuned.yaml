# *v1.Service
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer
  namespace: demo-staging
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/class: kpa.autoscaling.knative.dev
        autoscaling.knative.dev/initial-scale: "1"
        autoscaling.knative.dev/max-scale: "10"
        autoscaling.knative.dev/metric: concurrency
        autoscaling.knative.dev/min-scale: "0"
        autoscaling.knative.dev/scale-down-delay: 5m
        autoscaling.knative.dev/target: "100"
        berth.dev/min-replicas: "0"
        queue.sidecar.serving.knative.dev/cpu-resource-request: 25m
        queue.sidecar.serving.knative.dev/memory-resource-request: 64Mi
        serving.knative.dev/progress-deadline: 10m
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
        berth.dev/revision: "1"
        berth.dev/uid: uid-1
      name: scorer-1-ca9ca
    spec:
      containerConcurrency: 4
      containers:
      - image: hello:1
        name: main
        ports:
        - containerPort: 8080
          name: http1
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      - image: hello:1
        name: shipper
        resources:
          limits:
            memory: 32Mi
          requests:
            cpu: 50m
            memory: 32Mi
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      timeoutSeconds: 60
  traffic:
  - latestRevision: false
    percent: 100
    revisionName: scorer-1-ca9ca
