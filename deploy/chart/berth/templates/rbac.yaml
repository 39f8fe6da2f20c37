{{- /* A test holds these rules to internal/cluster/permissions.go. */}}

{{- define "berth.rules" }}
{{- $manage := "[get, list, watch, create, patch, delete]" }}
# What Berth applies.
- {apiGroups: [""], resources: [namespaces], verbs: [get, list, create, patch]}
- apiGroups: [""]
  resources: [services, configmaps, secrets, serviceaccounts, persistentvolumeclaims, resourcequotas, limitranges]
  verbs: {{ $manage }}
- {apiGroups: [apps], resources: [deployments, statefulsets], verbs: {{ $manage }}}
- {apiGroups: [batch], resources: [jobs], verbs: {{ $manage }}}
- {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: {{ $manage }}}
- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: {{ $manage }}}
- {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: {{ $manage }}}
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: {{ $manage }}}
- {apiGroups: [serving.knative.dev], resources: [services], verbs: {{ $manage }}}
- {apiGroups: [networking.istio.io], resources: [virtualservices], verbs: {{ $manage }}}
- {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications], verbs: {{ $manage }}}
# What follows from it.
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
# Discovery.
- {apiGroups: [""], resources: [nodes], verbs: [list]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list]}
- {apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list]}
- {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [list]}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [sparkapplications.sparkoperator.k8s.io]
  verbs: [get]
{{- if .Values.rbac.sparkDrivers }}
# Kubernetes lets Berth grant a Spark driver only what it has itself.
- apiGroups: [""]
  resources: [pods, services, configmaps, persistentvolumeclaims]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}
{{- end }}

{{- if .Values.rbac.create }}
{{- $name := include "berth.clusterName" . | quote }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
rules: {{- include "berth.rules" . | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "berth.serviceAccount" . | quote }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
