# *v1.Role
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer-spark-driver
  namespace: demo-staging
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - persistentvolumeclaims
  - pods
  - services
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch

---
# *v1.RoleBinding
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer-spark-driver
  namespace: demo-staging
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: scorer-spark-driver
subjects:
- kind: ServiceAccount
  name: scorer
  namespace: demo-staging

---
# *v1beta2.SparkApplication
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
  arguments:
  - --day
  - monday
  deps: {}
  driver:
    coreRequest: "1"
    cores: 1
    memory: 1024m
    memoryOverhead: 409m
    serviceAccount: scorer
    template:
      metadata:
        annotations:
          berth.dev/identity: ca3d163bab055381
          berth.dev/main-container: spark-kubernetes-driver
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
          - name: MODE
            value: fast
          image: hello:1
          name: spark-kubernetes-driver
          resources:
            limits:
              memory: 1433Mi
            requests:
              cpu: "1"
              memory: 1433Mi
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        restartPolicy: Never
        serviceAccountName: scorer
  executor:
    coreRequest: "1"
    cores: 1
    instances: 2
    memory: 1024m
    memoryOverhead: 409m
    serviceAccount: scorer
    template:
      metadata:
        annotations:
          berth.dev/identity: ca3d163bab055381
          berth.dev/main-container: spark-kubernetes-executor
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
          - name: MODE
            value: fast
          image: hello:1
          name: spark-kubernetes-executor
          resources:
            limits:
              memory: 1433Mi
            requests:
              cpu: "1"
              memory: 1433Mi
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        restartPolicy: Never
        serviceAccountName: scorer
  image: hello:1
  mainApplicationFile: local:///app/etl.py
  mode: cluster
  restartPolicy:
    type: Never
  sparkVersion: 4.0.0
  suspend: true
  type: Python
