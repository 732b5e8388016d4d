{{- $components := list "hub" }}
{{- if eq .Values.controlPlane.mode "dedicated" }}{{ $components = append $components "certificates" }}{{ end }}
{{- range $components }}
{{- $metadata := include "skein-hub.metadata" (list $ .) | fromYaml }}
{{- $_ := set $metadata "name" (printf "%s-metrics" $metadata.name) }}
---
# Apart from the Service for agents, so that exposing that one does not expose metrics.
apiVersion: v1
kind: Service
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "skein-hub.selector" (list $ .) | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
{{- end }}
{{- if .Values.serviceMonitor.enabled }}
{{- $metadata := include "skein-hub.metadata" (list . "hub") | fromYaml }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- mergeOverwrite $metadata (dict "labels" .Values.serviceMonitor.labels) | toYaml | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  targetLabels: [app.kubernetes.io/component]
  selector:
    matchLabels:
      app.kubernetes.io/name: skein-hub
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  endpoints:
    - {port: metrics, interval: {{ .Values.serviceMonitor.interval }}}
{{- end }}
