apiVersion: v1
kind: ServiceAccount
metadata: {name: operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: platform-operator}
rules:
  - {apiGroups: [platform.example.com], resources: [gadgets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: platform-leader, namespace: kube-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}
---
apiVersion: platform.example.com/v1
kind: Gadget
metadata: {name: default}
{{- with .Values.apiService }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.usage.example.com}
spec:
  group: usage.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: {{ $.Release.Namespace }}, name: {{ . }}}
{{- end }}
