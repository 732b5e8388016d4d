{{- $roles := include "skein-hub.roles" . | fromYamlArray }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "skein-hub.metadata" (list . "hub") | nindent 2 }}
{{- if eq .Values.controlPlane.mode "host" }}
{{- range $roles }}
---
{{ toYaml . }}
{{- end }}
{{- if and (ne .Release.Namespace "skein-system") (not (lookup "v1" "Namespace" "" "skein-system")) }}
---
# The hub keeps its identity here, wherever its pods run.
apiVersion: v1
kind: Namespace
metadata:
  name: skein-system
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
{{- end }}
{{- else }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "skein-hub.metadata" (list . "roles") | nindent 2 }}
data:
  roles.json: {{ toJson $roles | quote }}
{{- end }}
