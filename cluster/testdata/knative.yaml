# As much of Knative Serving as discovery looks at, in a namespace that is not its usual one.
apiVersion: v1
kind: Namespace
metadata: {name: elsewhere}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-features, namespace: elsewhere, labels: {app.kubernetes.io/name: knative-serving}}
data:
  kubernetes.podspec-affinity: disabled
  kubernetes.podspec-nodeselector: Enabled
  kubernetes.podspec-tolerations: allowed
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-autoscaler, namespace: elsewhere, labels: {app.kubernetes.io/name: knative-serving}}
data: {allow-zero-initial-scale: "true", max-scale-limit: "50"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-network, namespace: elsewhere, labels: {app.kubernetes.io/name: knative-serving}}
data: {domain-template: "{{.Name}}.{{.Domain}}"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: autoscaler-hpa, namespace: elsewhere, labels: {app.kubernetes.io/name: knative-serving}}
spec:
  selector: {matchLabels: {app: hpa}}
  template:
    metadata: {labels: {app: hpa}}
    spec: {containers: [{name: hpa, image: hpa}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: services.serving.knative.dev}
spec:
  group: serving.knative.dev
  names: {kind: Service, plural: services}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
