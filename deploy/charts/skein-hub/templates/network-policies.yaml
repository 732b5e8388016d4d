{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $pods := dict }}
{{- range list "hub" "etcd" "api-server" "controllers" }}
{{- $_ := set $pods . (dict "podSelector" (dict "matchLabels" (include "skein-hub.selector" (list $ .) | fromYaml))) }}
{{- end }}
{{- /* For each component, who may reach each port. An empty list admits all. */}}
{{- $admitted := dict "hub" (dict "metrics" .metricsFrom "grpc" (and .agentsFrom (append .agentsFrom $pods.hub))) }}
{{- if ($.Values.apiProxy).enabled }}
{{- $_ := set $admitted.hub "proxy" (and .apiProxyFrom (append .apiProxyFrom $pods.hub)) }}
{{- end }}
{{- if eq $.Values.controlPlane.mode "dedicated" }}
{{- $_ := set $admitted "etcd" (dict "client" (list (get $pods "api-server")) "peer" (list $pods.etcd)) }}
{{- $_ = set $admitted "api-server" (dict "https" (and .apiServerFrom (concat .apiServerFrom (list $pods.hub $pods.controllers)))) }}
{{- $_ = set $admitted "certificates" (dict "metrics" .metricsFrom) }}
{{- $_ = set $admitted "controllers" dict }}
{{- end }}
{{- range $component, $ports := $admitted }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "skein-hub.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "skein-hub.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  {{- with $ports }}
  ingress:
    {{- range $port, $peers := . }}
    - ports: [{port: {{ $port }}}]
      {{- with $peers }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
