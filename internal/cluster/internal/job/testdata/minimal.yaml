# *v1.Job
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/run: apply-1
    berth.dev/uid: uid-1
  name: scorer-92e8d1e0
  namespace: demo-staging
spec:
  backoffLimit: 0
  completions: 1
  parallelism: 1
  podFailurePolicy:
    rules:
    - action: Ignore
      onPodConditions:
      - status: "True"
        type: DisruptionTarget
  suspend: true
  template:
    metadata:
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
        berth.dev/revision: "1"
        berth.dev/run: apply-1
        berth.dev/uid: uid-1
        sidecar.istio.io/inject: "false"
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
      restartPolicy: Never
