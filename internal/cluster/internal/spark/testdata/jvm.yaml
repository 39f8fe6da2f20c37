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
  deps: {}
  driver:
    coreLimit: "1"
    coreRequest: 500m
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
        - image: hello:1
          imagePullPolicy: Always
          name: spark-kubernetes-driver
          resources:
            limits:
              cpu: "1"
              memory: 1433Mi
            requests:
              cpu: 500m
              memory: 1433Mi
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        restartPolicy: Never
        serviceAccountName: scorer
  dynamicAllocation:
    enabled: true
    initialExecutors: 2
    maxExecutors: 5
    minExecutors: 1
    shuffleTrackingEnabled: true
  executor:
    coreRequest: 2500m
    cores: 3
    memory: 4096m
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
        - image: hello:1
          imagePullPolicy: Always
          name: spark-kubernetes-executor
          resources:
            limits:
              ephemeral-storage: 10Gi
              memory: 4505Mi
              nvidia.com/gpu: "2"
            requests:
              cpu: 2500m
              ephemeral-storage: 10Gi
              memory: 4505Mi
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        nodeSelector:
          model: t4
        restartPolicy: Never
        serviceAccountName: scorer
  image: hello:1
  imagePullPolicy: Always
  mainApplicationFile: local:///app/etl.jar
  mainClass: com.example.Etl
  mode: cluster
  restartPolicy:
    onFailureRetries: 2
    onFailureRetryInterval: 10
    onSubmissionFailureRetries: 2
    onSubmissionFailureRetryInterval: 10
    type: OnFailure
  sparkConf:
    spark.sql.shuffle.partitions: "8"
  sparkVersion: 4.0.0
  suspend: true
  type: Java
