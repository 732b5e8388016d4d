{{- $counts := dict "hub" .Values.replicas }}
{{- with .Values.controlPlane }}
{{- if eq .mode "dedicated" }}
{{- $counts = merge $counts (dict "etcd" .etcd.members "api-server" .apiServer.replicas) }}
{{- end }}
{{- end }}
{{- range $component, $count := $counts }}
{{- if and $.Values.podDisruptionBudget.enabled (gt (int $count) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "skein-hub.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "skein-hub.selector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}
