# *v1.ServiceAccount
metadata:
  annotations:
    iam.gke.io/gcp-service-account: scorer@example.com
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer
  namespace: demo-staging

---
# *v1.Pod
metadata:
  annotations:
    berth.dev/identity: 0143062caf33c86b
    prometheus.io/scrape: "true"
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/revision: "1"
    berth.dev/uid: uid-1
spec:
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - preference:
          matchExpressions:
          - key: ssd
            operator: Exists
        weight: 10
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - key: zone
            operator: NotIn
            values:
            - a
          - key: cores
            operator: Gt
            values:
            - "8"
    podAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - podAffinityTerm:
          labelSelector:
            matchLabels:
              berth.dev/deployment: cache
              berth.dev/environment: staging
              berth.dev/installation: ours
              berth.dev/project: demo
          topologyKey: zone
        weight: 50
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            berth.dev/deployment: scorer
            berth.dev/environment: staging
            berth.dev/installation: ours
            berth.dev/project: demo
        matchLabelKeys:
        - berth.dev/revision
        topologyKey: kubernetes.io/hostname
  containers:
  - env:
    - name: PASSWORD
      valueFrom:
        secretKeyRef:
          key: password
          name: scorer-db-5f4ca4d3a5d72bcb
    image: hello:1
    imagePullPolicy: Always
    name: main
    resources:
      limits:
        memory: 256Mi
      requests:
        cpu: 100m
        memory: 256Mi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        add:
        - NET_BIND_SERVICE
        drop:
        - ALL
      readOnlyRootFilesystem: true
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
    - mountPath: /etc/app.yaml
      name: berth-files
      readOnly: true
      subPath: file-0
    - mountPath: /models
      name: models
      readOnly: true
    - mountPath: /corpus
      name: corpus
      readOnly: true
      subPath: en
    - mountPath: /dev/shm
      name: shm
    workingDir: /app
  dnsConfig:
    options:
    - name: ndots
      value: "2"
  enableServiceLinks: false
  initContainers:
  - command:
    - fetch
    env:
    - name: TOKEN
      valueFrom:
        secretKeyRef:
          key: token
          name: scorer-db-5f4ca4d3a5d72bcb
    image: hello:1
    imagePullPolicy: Always
    name: fetch
    resources:
      limits:
        ephemeral-storage: 1Gi
        memory: 64Mi
      requests:
        cpu: 500m
        ephemeral-storage: 1Gi
        memory: 64Mi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        add:
        - NET_BIND_SERVICE
        drop:
        - ALL
      readOnlyRootFilesystem: true
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
    - mountPath: /etc/app.yaml
      name: berth-files
      readOnly: true
      subPath: file-0
    - mountPath: /out
      name: models
    workingDir: /tmp
  - args:
    - --follow
    env:
    - name: LEVEL
      value: info
    image: shipper:2
    imagePullPolicy: Always
    name: shipper
    readinessProbe:
      failureThreshold: 3
      periodSeconds: 5
      tcpSocket:
        port: 2020
      timeoutSeconds: 1
    resources:
      limits:
        memory: 32Mi
      requests:
        cpu: 50m
        memory: 32Mi
    restartPolicy: Always
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        add:
        - NET_BIND_SERVICE
        drop:
        - ALL
      readOnlyRootFilesystem: true
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
    - mountPath: /etc/app.yaml
      name: berth-files
      readOnly: true
      subPath: file-0
    - mountPath: /spool
      name: spool
      subPath: logs
  nodeSelector:
    pool: ml
  priorityClassName: high
  securityContext:
    fsGroup: 2000
    runAsGroup: 0
    runAsNonRoot: true
    runAsUser: 1000
    seccompProfile:
      type: RuntimeDefault
  serviceAccountName: scorer
  terminationGracePeriodSeconds: 120
  tolerations:
  - effect: NoExecute
    key: spot
    operator: Exists
  topologySpreadConstraints:
  - labelSelector:
      matchLabels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
    matchLabelKeys:
    - berth.dev/revision
    maxSkew: 2
    topologyKey: zone
    whenUnsatisfiable: DoNotSchedule
  volumes:
  - name: models
    persistentVolumeClaim:
      claimName: models-scorer
  - name: corpus
    persistentVolumeClaim:
      claimName: corpus-2026
      readOnly: true
  - emptyDir:
      sizeLimit: 1G
    name: spool
  - emptyDir:
      medium: Memory
    name: shm
  - configMap:
      name: scorer-files-9ab42e7914bbfb4d
    name: berth-files
