# What Berth needs in a cluster, for `kubectl apply -f`. The Secret receives a
# token that does not expire.
apiVersion: v1
kind: Namespace
metadata: {name: berth-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: berth, namespace: berth-system}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: berth-token
  namespace: berth-system
  annotations: {kubernetes.io/service-account.name: berth}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth}
rules:
  # What Berth applies.
  - {apiGroups: [""], resources: [namespaces], verbs: [get, create, patch]}
  - {apiGroups: [""], resources: [services, configmaps, secrets], verbs: &manage [get, list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: *manage}
  - {apiGroups: [batch], resources: [jobs], verbs: *manage}
  - {apiGroups: [serving.knative.dev], resources: [services], verbs: *manage}
  # What follows from it.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [serving.knative.dev], resources: [revisions], verbs: [list, watch, patch, delete]}
  # Discovery: GPUs, storage classes and Knative's HPA autoscaler.
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: berth-system}
