# *v1.Service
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
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    batch.kubernetes.io/job-name: scorer-92e8d1e0
---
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
  backoffLimitPerIndex: 102
  completionMode: Indexed
  completions: 3
  maxFailedIndexes: 0
  parallelism: 3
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
      - env:
        - name: PET_NNODES
          value: "3"
        - name: PET_NODE_RANK
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
        - name: PET_NPROC_PER_NODE
          value: "4"
        - name: PET_MASTER_ADDR
          value: scorer-92e8d1e0-0.scorer-92e8d1e0
        - name: PET_MASTER_PORT
          value: "29500"
        - name: WORLD_SIZE
          value: "3"
        - name: RANK
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
        - name: NODE_RANK
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
        - name: MASTER_ADDR
          value: scorer-92e8d1e0-0.scorer-92e8d1e0
        - name: MASTER_PORT
          value: "29500"
        image: hello:1
        name: main
        resources:
          limits:
            memory: 256Mi
            nvidia.com/gpu: "4"
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      restartPolicy: Never
      subdomain: scorer-92e8d1e0
