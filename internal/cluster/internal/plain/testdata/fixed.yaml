# *v1.Deployment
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
  replicas: 1
  selector:
    matchLabels:
      berth.dev/deployment: scorer
      berth.dev/environment: staging
      berth.dev/installation: ours
      berth.dev/project: demo
  strategy:
    type: Recreate
  template:
    metadata:
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
        berth.dev/revision: "1"
        berth.dev/template: 3a0132a7e4976b1c
        berth.dev/uid: uid-1
    spec:
      containers:
      - env:
        - name: PORT
          value: "9000"
        image: hello:1
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        name: main
        ports:
        - containerPort: 9000
          name: http
          protocol: TCP
        readinessProbe:
          periodSeconds: 2
          tcpSocket:
            port: 9000
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      terminationGracePeriodSeconds: 65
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
  - appProtocol: kubernetes.io/h2c
    name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
