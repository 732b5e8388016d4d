{{- /* For the people who look after the agent. Neither reads its Secrets or changes its pod, which would give them its rights. */ -}}
{{- range list "viewer" "editor" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "skein-agent.metadata" (list $ (printf "-%s" .)) | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods, pods/log, events, services], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments, replicasets], verbs: [get, list, watch]}
  {{- if eq . "editor" }}
  # Restart it, or stop it for a while.
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [apps], resources: [deployments/scale], verbs: [get, update, patch]}
  {{- end }}
{{- end }}
