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
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  - name: gossip
    port: 7946
    protocol: UDP
    targetPort: gossip
  publishNotReadyAddresses: true
  selector:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
---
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
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  - name: gossip
    port: 7946
    protocol: UDP
    targetPort: gossip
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
  replicas: 3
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
        berth.dev/template: 140cd784ae88a64c
        berth.dev/uid: uid-1
    spec:
      containers:
      - image: hello:1
        name: main
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        - containerPort: 7946
          name: gossip
          protocol: UDP
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /data
          name: data
        - mountPath: /wal
          name: wal
      enableServiceLinks: false
  updateStrategy: {}
  volumeClaimTemplates:
  - metadata:
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: "1181116007"
    status: {}
  - metadata:
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
      name: wal
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1G
      storageClassName: fast
    status: {}
