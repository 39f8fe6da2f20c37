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
        autoscaling.knative.dev/target: "100"
        berth.dev/min-replicas: "0"
        serving.knative.dev/progress-deadline: 10m
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
        berth.dev/revision: "1"
        berth.dev/uid: uid-1
      name: scorer-1-ae1bd
    spec:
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
      enableServiceLinks: false
  traffic:
  - latestRevision: false
    percent: 100
    revisionName: scorer-1-ae1bd
