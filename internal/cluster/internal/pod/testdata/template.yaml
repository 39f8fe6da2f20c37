# *v1.Pod
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/revision: "4"
    berth.dev/uid: uid-1
    team: risk
spec:
  containers:
  - args:
    - --greeting=$(GREETING)
    command:
    - serve
    env:
    - name: AS_WRITTEN
      value: $$(HOME) $$$$
    - name: GREETING
      value: hello
    image: hello:1
    livenessProbe:
      exec:
        command:
        - pgrep
        - serve
      failureThreshold: 1
      periodSeconds: 30
      timeoutSeconds: 1
    name: main
    readinessProbe:
      failureThreshold: 3
      httpGet:
        path: /ready
        port: 80
      initialDelaySeconds: 60
      periodSeconds: 5
      timeoutSeconds: 2
    resources:
      limits:
        amd.com/gpu: "2"
        cpu: "2"
        memory: 2G
      requests:
        cpu: 500m
        memory: "1181116007"
    startupProbe:
      failureThreshold: 120
      grpc:
        port: 81
        service: null
      periodSeconds: 5
      timeoutSeconds: 1
    terminationMessagePolicy: FallbackToLogsOnError
  enableServiceLinks: false
  nodeSelector:
    model: mi300
  tolerations:
  - key: gpu
    operator: Exists
  - effect: NoSchedule
    key: pool
    operator: Equal
    value: ml
