# *v1.PersistentVolumeClaim
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
  name: models-scorer
  namespace: demo-staging
spec:
  accessModes:
  - ReadWriteMany
  resources:
    requests:
      storage: "1181116007"
