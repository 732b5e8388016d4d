{{/* Short enough for the longest suffix, and for the labels that a StatefulSet derives. */}}
{{- define "skein-hub.name" -}}
{{- $derived := ternary .Release.Name (printf "%s-hub" .Release.Name) (contains "hub" .Release.Name) | replace "." "-" -}}
{{- if not (regexMatch "^[a-z]" $derived) }}{{ $derived = printf "skein-%s" $derived }}{{ end -}}
{{- if gt (len $derived) 40 }}{{ $derived = printf "%s-%s" (trunc 31 $derived) (sha256sum $derived | trunc 8) }}{{ end -}}
{{- .Values.fullnameOverride | default $derived -}}
{{- end }}

{{/* These take (list $ COMPONENT). */}}
{{- define "skein-hub.selector" -}}
app.kubernetes.io/name: skein-hub
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "skein-hub.labels" -}}
{{ include "skein-hub.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "skein-hub.metadata" -}}
{{- $root := first . -}}
name: {{ include "skein-hub.name" $root }}{{ if ne (last .) "hub" }}-{{ last . }}{{ end }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "skein-hub.labels" . | nindent 2 }}
{{- end }}

{{/* Takes (list $ COMPONENT ANNOTATIONS). It has no version label, so that a new Skein does not restart etcd. */}}
{{- define "skein-hub.podMetadata" -}}
{{- $root := first . -}}
labels:
  {{- merge (include "skein-hub.selector" (initial .) | fromYaml) $root.Values.podLabels | toYaml | nindent 2 }}
{{- with merge (last .) $root.Values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "skein-hub.podSettings" -}}
{{- $values := (first .).Values -}}
enableServiceLinks: false
securityContext:
  {{- toYaml $values.podSecurityContext | nindent 2 }}
topologySpreadConstraints:
  {{- range $key := list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - maxSkew: 1
    topologyKey: {{ $key }}
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "skein-hub.selector" $ | nindent 8 }}
  {{- end }}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with get $values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the capabilities to keep. */}}
{{- define "skein-hub.containerSettings" -}}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
    {{- with . }}
    add: {{ toJson . }}
    {{- end }}
{{- end }}

{{- define "skein-hub.image" -}}
{{- $image := .Values.image -}}
image: "{{ $image.repository }}{{ if $image.digest }}@{{ $image.digest }}{{ else }}:{{ $image.tag | default .Chart.AppVersion }}{{ end }}"
imagePullPolicy: {{ $image.pullPolicy }}
{{- end }}

{{/* Takes the probes' httpGet fields but the path, and (as "live") the path that means alive. */}}
{{- define "skein-hub.probes" -}}
{{- $live := merge (dict "path" .live) (omit . "live" "ready") -}}
startupProbe: {httpGet: {{ toJson $live }}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
livenessProbe: {httpGet: {{ toJson $live }}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
readinessProbe: {httpGet: {{ merge (dict "path" .ready) (omit . "live" "ready") | toJson }}, periodSeconds: 3, timeoutSeconds: 5, failureThreshold: 3}
{{- end }}

{{/* Takes (list $ COMPONENT SERVICE_VALUES PORT_NAME PORT). */}}
{{- define "skein-hub.exposedService" -}}
{{- $owner := slice . 0 2 -}}
{{- $service := index . 2 -}}
{{- if and $service.nodePort (eq $service.type "ClusterIP") }}
{{- fail (printf "the Service of the %s has a nodePort, so its type must be NodePort or LoadBalancer" (last $owner)) }}
{{- end }}
{{- if and $service.loadBalancerSourceRanges (ne $service.type "LoadBalancer") }}
{{- fail (printf "the Service of the %s has loadBalancerSourceRanges, so its type must be LoadBalancer" (last $owner)) }}
{{- end -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "skein-hub.metadata" $owner | nindent 2 }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  {{- with $service.loadBalancerSourceRanges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  selector:
    {{- /* The proxy's Service leads to the hub's pods. */}}
    {{- include "skein-hub.selector" (list (first .) (last $owner | replace "proxy" "hub")) | nindent 4 }}
  ports:
    - name: {{ index . 3 }}
      port: {{ index . 4 }}
      targetPort: {{ index . 3 }}
      {{- with $service.nodePort }}
      nodePort: {{ . }}
      {{- end }}
{{- end }}
