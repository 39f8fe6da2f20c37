# *v1.Service
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer-headless
  namespace: demo-staging
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
---
# *v1.StatefulSet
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
  minReadySeconds: 3
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      berth.dev/deployment: scorer
      berth.dev/environment: staging
      berth.dev/installation: ours
      berth.dev/project: demo
  serviceName: scorer-headless
  template:
    metadata:
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
        berth.dev/revision: "1"
        berth.dev/template: 8515563d282edc91
        berth.dev/uid: uid-1
    spec:
      containers:
      - image: hello:1
        name: main
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
  updateStrategy: {}
