# *v1.PodDisruptionBudget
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
  minAvailable: 2
  selector:
    matchLabels:
      berth.dev/deployment: scorer
      berth.dev/environment: staging
      berth.dev/installation: ours
      berth.dev/project: demo
  unhealthyPodEvictionPolicy: AlwaysAllow
