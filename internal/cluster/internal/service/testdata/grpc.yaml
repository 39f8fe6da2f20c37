# *v1.Service
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
    networking.knative.dev/visibility: cluster-local
  name: scorer
  namespace: demo-staging
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/class: kpa.autoscaling.knative.dev
        autoscaling.knative.dev/initial-scale: "3"
        autoscaling.knative.dev/max-scale: "20"
        autoscaling.knative.dev/metric: rps
        autoscaling.knative.dev/min-scale: "2"
        autoscaling.knative.dev/target: "0.5"
        autoscaling.knative.dev/window: 30s
        berth.dev/min-replicas: "2"
        serving.knative.dev/progress-deadline: 10m
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
        berth.dev/revision: "1"
        berth.dev/uid: uid-1
      name: scorer-1-1bf83
    spec:
      containers:
      - image: hello:1
        name: main
        ports:
        - containerPort: 9000
          name: h2c
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
  traffic:
  - latestRevision: false
    percent: 100
    revisionName: scorer-1-1bf83
