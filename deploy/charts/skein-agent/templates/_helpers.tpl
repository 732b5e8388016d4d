{{- define "skein-agent.name" -}}
{{- $derived := ternary .Release.Name (printf "%s-agent" .Release.Name) (contains "agent" .Release.Name) | replace "." "-" -}}
{{- if not (regexMatch "^[a-z]" $derived) }}{{ $derived = printf "skein-%s" $derived }}{{ end -}}
{{- .Values.fullnameOverride | default ($derived | trunc 54 | trimSuffix "-") -}}
{{- end }}

{{/* For objects outside the release's namespace: a cluster may have an agent for each of several hubs. */}}
{{- define "skein-agent.sharedName" -}}
{{ include "skein-agent.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "skein-agent.selector" -}}
app.kubernetes.io/name: skein-agent
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "skein-agent.labels" -}}
{{ include "skein-agent.selector" . }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes (list $ SUFFIX). */}}
{{- define "skein-agent.metadata" -}}
{{- $root := first . -}}
name: {{ include "skein-agent.name" $root }}{{ last . }}
namespace: {{ quote $root.Release.Namespace }}
labels:
  {{- include "skein-agent.labels" $root | nindent 2 }}
{{- end }}

{{/* A role with its binding to the agent. Takes (list $ NAMESPACE RULES); no namespace means the whole cluster. */}}
{{- define "skein-agent.grant" -}}
{{- $root := first . }}
{{- $namespace := index . 1 }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $metadata := dict "name" (include "skein-agent.sharedName" $root) "labels" (include "skein-agent.labels" $root | fromYaml) }}
{{- with $namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- range last . }}
  - {{ toJson . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $metadata.name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "skein-agent.name" $root }}, namespace: {{ quote $root.Release.Namespace }}}
{{- end }}
