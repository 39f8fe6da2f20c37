{{- if .Values.capacity.enabled }}
{{- $name := print (include "berth.name" .) "-capacity" }}
{{- $clusterName := print (include "berth.clusterName" .) ":capacity" }}
{{- $subjects := list (dict "kind" "ServiceAccount" "name" $name "namespace" .Release.Namespace) }}
{{- $cellsNode := dig "cells" "node" "name" "berth-cells" .Values.capacity.config }}
apiVersion: v1
kind: ServiceAccount
{{ include "berth.metadata" (dict "root" . "name" $name "annotations" .Values.capacity.serviceAccountAnnotations) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $clusterName }}
  labels: {{- include "berth.labels" . | nindent 4 }}
rules:
  # What decides where a pod fits.
  - {apiGroups: [""], resources: [nodes, pods, namespaces, persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses, csidrivers, csinodes, csistoragecapacities], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  # What gives a gang its size.
  - {apiGroups: [apps], resources: [replicasets, statefulsets], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [scheduling.x-k8s.io], resources: [podgroups], verbs: [list, watch]}
  # What it does.
  - {apiGroups: [""], resources: [pods/binding, pods/eviction, events], verbs: [create]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes], verbs: [get, update]}
  {{- if .Values.capacity.config }}
  # What it may buy, for Berth's plans.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [catalogs.capacity.berth.dev], verbs: [create, patch]}
  - {apiGroups: [capacity.berth.dev], resources: [catalogs], verbs: [get, list, create, patch]}
  # Node groups.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [nodegroups.capacity.berth.dev], verbs: [create, patch]}
  - {apiGroups: [capacity.berth.dev], resources: [nodegroups], verbs: [get, list, create, update, delete]}
  - {apiGroups: [capacity.berth.dev], resources: [nodegroups/status], verbs: [update]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, update, delete]}
  {{- end }}
  {{- if .Values.capacity.config.cells }}
  # Cells, and their node.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [cells.capacity.berth.dev], verbs: [create, patch]}
  - {apiGroups: [capacity.berth.dev], resources: [cells], verbs: [list, create, patch, delete]}
  - {apiGroups: [""], resources: [nodes], verbs: [create]}
  - {apiGroups: [""], resources: [nodes, nodes/status], resourceNames: [{{ quote $cellsNode }}], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ quote $cellsNode }}], verbs: [get, update]}
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  # What the kubelet of a cell needs, which gets only its own pod's share.
  - {apiGroups: [""], resources: [pods], verbs: [get, delete]}
  - {apiGroups: [""], resources: [pods/status], verbs: [update]}
  - {apiGroups: [""], resources: [events], verbs: [get, patch]}
  - {apiGroups: [""], resources: [secrets, configmaps], verbs: [get]}
  - {apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}
  - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  - {apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $clusterName }}
  labels: {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $clusterName }}}
subjects: {{ toJson $subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "berth.metadata" (dict "root" . "name" $name) }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [berth-capacity], verbs: [get, update]}
  {{- if .Values.capacity.config.cells }}
  # The key that cells know it by.
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "berth.metadata" (dict "root" . "name" $name) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote $name }}}
subjects: {{ toJson $subjects }}
{{- end }}
