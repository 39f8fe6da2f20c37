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
  replicas: 2
  selector:
    matchLabels:
      berth.dev/deployment: scorer
      berth.dev/environment: staging
      berth.dev/installation: ours
      berth.dev/project: demo
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        berth.dev/deployment: scorer
        berth.dev/environment: staging
        berth.dev/installation: ours
        berth.dev/project: demo
        berth.dev/revision: "1"
        berth.dev/template: 7561e8b371a4b1c4
        berth.dev/uid: uid-1
    spec:
      containers:
      - env:
        - name: PORT
          value: "8080"
        image: hello:1
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        name: main
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          periodSeconds: 2
          tcpSocket:
            port: 8080
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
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
  selector:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
---
# *v2.HorizontalPodAutoscaler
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
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 60
  maxReplicas: 10
  metrics:
  - containerResource:
      container: main
      name: memory
      target:
        averageUtilization: 71
        type: Utilization
    type: ContainerResource
  minReplicas: 2
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: scorer
---
# *v1.Ingress
metadata:
  annotations:
    example.com/tier: gold
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer
  namespace: demo-staging
spec:
  ingressClassName: outer
  rules:
  - host: scorer.demo-staging.example.com
    http:
      paths:
      - backend:
          service:
            name: scorer
            port:
              number: 80
        path: /
        pathType: Prefix
