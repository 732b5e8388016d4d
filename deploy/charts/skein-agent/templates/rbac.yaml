{{- define "skein-agent.rules" -}}
# Its identity and state.
own:
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update, patch, delete]}
  {{- if (.Values.selfUpgrade | default dict).enabled }}
  # Its own image, why a new agent fails, and which agent works.
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments], resourceNames: [{{ include "skein-agent.name" . }}], verbs: [patch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  {{- end }}
# What the cluster serves, its capacity, and when its claims bind.
cluster:
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get]}
# How many replicas fit. Every pod takes room, whatever its namespace.
capacity:
  - {apiGroups: [""], resources: [pods, resourcequotas, limitranges], verbs: [list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
# Wherever it places: why a workload is unhealthy, and whose its replicas are.
beside:
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  {{- if has .Values.podAccess (list "logs" "exec") }}
  # For the hub's users. The agent reads a pod's owners to learn whether it descends from something placed.
  - {apiGroups: [""], resources: [pods], verbs: [get, watch]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, replicasets, statefulsets, daemonsets], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list]}
  {{- end }}
  {{- if eq (toString .Values.podAccess) "exec" }}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [""], resources: [pods/exec, pods/attach, pods/portforward], verbs: [get, create]}
  {{- end }}
{{- end }}
{{- $rules := include "skein-agent.rules" . | fromYaml }}
{{- $rbac := .Values.rbac }}
{{- /* Neither "escalate" nor "bind": a narrowed agent cannot place a role that is wider than its own. */}}
{{- $write := dict "verbs" (list "get" "list" "watch" "create" "update" "patch" "delete" "deletecollection") }}
{{- $everything := dict "apiGroups" (list "*") "resources" (list "*") }}
{{- $placing := $rules.beside }}
{{- range $rbac.kinds | default (list $everything) }}{{ $placing = append $placing (merge dict . $write) }}{{ end }}
{{- with concat ($rbac.serviceAccounts | default list) (list .Values.defaultServiceAccount) | compact }}
{{- $placing = append $placing (dict "apiGroups" (list "") "resources" (list "serviceaccounts") "resourceNames" . "verbs" (list "impersonate")) }}
{{- end }}
{{- $cluster := $rules.cluster }}
{{- if or $rbac.capacity (not $rbac.namespaces) }}{{ $cluster = concat $cluster $rules.capacity }}{{ end }}
{{- range $rbac.clusterKinds }}{{ $cluster = append $cluster (merge dict . $write) }}{{ end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "skein-agent.metadata" (list . "") | nindent 2 }}
{{- include "skein-agent.grant" (list . .Release.Namespace $rules.own) }}
{{- if $rbac.namespaces }}
{{- include "skein-agent.grant" (list . "" $cluster) }}
{{- range $rbac.namespaces }}{{ include "skein-agent.grant" (list $ . $placing) }}{{ end }}
{{- else if $rbac.kinds }}
{{- $newNamespaces := dict "apiGroups" (list "") "resources" (list "namespaces") "verbs" (list "create") }}
{{- include "skein-agent.grant" (list . "" (concat $cluster $placing (list $newNamespaces))) }}
{{- else }}
{{- include "skein-agent.grant" (list . "" (list (merge (dict "verbs" (list "*")) $everything))) }}
{{- end }}
