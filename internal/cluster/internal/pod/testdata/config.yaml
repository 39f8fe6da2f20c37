# *v1.ConfigMap
data:
  file-0: 'threshold: 0.8'
  file-1: ""
immutable: true
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer-files-40726a17e457315d
  namespace: demo-staging

---
# *v1.Secret
immutable: true
metadata:
  annotations:
    berth.dev/secret-version: id-1
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer-db-5f4ca4d3a5d72bcb
  namespace: demo-staging
type: Opaque

---
# *v1.Secret
immutable: true
metadata:
  annotations:
    berth.dev/secret-version: id-2
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer-registry-5dee530ca0460642
  namespace: demo-staging
type: kubernetes.io/dockerconfigjson

---
# *v1.Pod
metadata: {}
spec:
  containers:
  - env:
    - name: PASSWORD
      valueFrom:
        secretKeyRef:
          key: password
          name: scorer-db-5f4ca4d3a5d72bcb
    image: hello:1
    name: main
    resources:
      limits:
        memory: 256Mi
      requests:
        cpu: 100m
        memory: 256Mi
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
    - mountPath: /etc/app/a.yaml
      name: berth-files
      readOnly: true
      subPath: file-0
    - mountPath: /etc/b
      name: berth-files
      readOnly: true
      subPath: file-1
    - mountPath: /tls/crt
      name: berth-secret-b2e6770da4b0f1af
      readOnly: true
      subPath: crt
    - mountPath: /tls/key
      name: berth-secret-b2e6770da4b0f1af
      readOnly: true
      subPath: key
  enableServiceLinks: false
  imagePullSecrets:
  - name: scorer-registry-5dee530ca0460642
  volumes:
  - configMap:
      name: scorer-files-40726a17e457315d
    name: berth-files
  - name: berth-secret-b2e6770da4b0f1af
    secret:
      secretName: scorer-db-5f4ca4d3a5d72bcb
