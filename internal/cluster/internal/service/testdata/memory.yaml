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
        autoscaling.knative.dev/class: hpa.autoscaling.knative.dev
        autoscaling.knative.dev/initial-scale: "1"
        autoscaling.knative.dev/max-scale: "10"
        autoscaling.knative.dev/metric: memory
        autoscaling.knative.dev/min-scale: "1"
        autoscaling.knative.dev/target: "205"
        berth.dev/min-replicas: "1"
        serving.knative.dev/progress-deadline: 10m
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
        berth.dev/revision: "1"
        berth.dev/uid: uid-1
      name: scorer-1-b1738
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
    revisionName: scorer-1-b1738
