apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: hello}
spec:
  template:
    spec:
      containers:
        - image: dev.local/hello:1
          env: [{name: GREETING, value: ahoy}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
# A bare pod, so that nothing hides its loss in a restart by replacing it.
apiVersion: v1
kind: Pod
metadata: {name: trainer}
spec:
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  containers:
    - name: main
      image: dev.local/busybox:1
      command: [sleep, inf]
      volumeMounts: [{name: data, mountPath: /data}]
      resources: {limits: {nvidia.com/gpu: 4}}
