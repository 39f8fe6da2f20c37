# As much of Knative Serving as discovery looks at, in a namespace that is not
# its usual one, and of a Spark operator from before it could suspend.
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
  multi-container: disabled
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sparkapplications.sparkoperator.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: sparkoperator.k8s.io
  names: {kind: SparkApplication, plural: sparkapplications}
  scope: Namespaced
  versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: any-release-name}
webhooks:
  # It has no rules, so nothing calls it.
  - name: mutate--v1-pod.sparkoperator.k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: webhook, namespace: elsewhere}}
