apiVersion: v1
kind: ConfigMap
metadata: {name: config-network, namespace: knative-serving}
data:
  ingress-class: traefik.ingress.networking.knative.dev
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-domain, namespace: knative-serving}
data:
  localhost: ""
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-deployment, namespace: knative-serving}
data:
  queue-sidecar-image: ${image:queue}
  # A machine may be bought for a pod that fits no node.
  pod-is-always-schedulable: "true"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-autoscaler, namespace: knative-serving}
data:
  allow-zero-initial-scale: "true"
  scale-to-zero-grace-period: 6s
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-observability, namespace: knative-serving}
data:
  request-metrics-protocol: prometheus
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-features, namespace: knative-serving}
data:
  multi-container: enabled
  multi-container-probing: enabled
  kubernetes.containerspec-addcapabilities: enabled
  kubernetes.podspec-affinity: enabled
  kubernetes.podspec-fieldref: enabled
  kubernetes.podspec-init-containers: enabled
  kubernetes.podspec-nodeselector: enabled
  kubernetes.podspec-persistent-volume-claim: enabled
  kubernetes.podspec-persistent-volume-write: enabled
  kubernetes.podspec-priorityclassname: enabled
  kubernetes.podspec-runtimeclassname: enabled
  kubernetes.podspec-schedulername: enabled
  kubernetes.podspec-securitycontext: enabled
  kubernetes.podspec-tolerations: enabled
  kubernetes.podspec-topologyspreadconstraints: enabled
  kubernetes.podspec-volumes-emptydir: enabled
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: activator, namespace: knative-serving}
spec:
  template:
    spec:
      containers:
        - name: activator
          image: ${image:activator}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: autoscaler, namespace: knative-serving}
spec:
  template:
    spec:
      containers:
        - name: autoscaler
          image: ${image:autoscaler}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: autoscaler-hpa, namespace: knative-serving}
spec:
  template:
    spec:
      containers:
        - name: autoscaler-hpa
          image: ${image:autoscaler-hpa}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller, namespace: knative-serving}
spec:
  # Two of them would want the same ports.
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  template:
    spec:
      # It looks up tags in the registry, which is on the node's loopback.
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: controller
          image: ${image:controller}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: webhook, namespace: knative-serving}
spec:
  template:
    spec:
      containers:
        - name: webhook
          image: ${image:webhook}
