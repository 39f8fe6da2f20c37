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
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, create, patch]}
  - apiGroups: [""]
    resources: [services, configmaps, secrets, serviceaccounts, persistentvolumeclaims]
    verbs: &manage [get, list, watch, create, patch, delete]
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: *manage}
  - {apiGroups: [batch], resources: [jobs], verbs: *manage}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: *manage}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: *manage}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: *manage}
  - {apiGroups: [""], resources: [resourcequotas, limitranges], verbs: *manage}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: *manage}
  - {apiGroups: [serving.knative.dev], resources: [services], verbs: *manage}
  - {apiGroups: [networking.istio.io], resources: [virtualservices], verbs: *manage}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications], verbs: *manage}
  # What follows from it. Adopting a workload labels its pods and replica sets.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, patch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [metrics.k8s.io], resources: [pods], verbs: [list]}
  - {apiGroups: [capacity.berth.dev], resources: [nodegroups, cells], verbs: [list]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list, patch]}
  - {apiGroups: [serving.knative.dev], resources: [revisions], verbs: [list, watch, patch, delete]}
  # What a plan judges the fit of pods by.
  - {apiGroups: [capacity.berth.dev], resources: [catalogs], verbs: [list]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [csidrivers, csinodes, csistoragecapacities], verbs: [list]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list]}
  # Discovery: GPUs, storage and ingress classes, and what the Spark operator can do.
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [list]}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [sparkapplications.sparkoperator.k8s.io]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: berth-system}
---
# Berth gives each Spark driver a Role with these rules, and Kubernetes lets it
# grant only what it has. Without Spark, leave out this role and its binding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-spark}
rules:
  - apiGroups: [""]
    resources: [pods, services, configmaps, persistentvolumeclaims]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-spark}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-spark}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: berth-system}
