{{/*
The roles and bindings that belong in the hub's API server, as a YAML list. In host mode Helm applies them.
In the other modes the hub's init container does. Their names are fixed: an API server has one hub.
*/}}
{{- define "skein-hub.roles" -}}
{{- $plane := .Values.controlPlane }}
{{- $hub := dict "apiGroup" "rbac.authorization.k8s.io" "kind" "User" "name" "skein:hub" }}
{{- if eq $plane.mode "external" }}
{{- $_ := set $hub "name" $plane.external.hubUser }}
{{- else if eq $plane.mode "host" }}
{{- $hub = dict "kind" "ServiceAccount" "name" (include "skein-hub.name" .) "namespace" .Release.Namespace }}
{{- end }}
{{- $aggregate := .Values.rbac.aggregateToDefaultRoles | toString | quote }}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: skein-hub}
  rules:
    # Any kind can be placed, and gets its status from the members.
    - {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}
    - {apiGroups: ["*"], resources: ["*/status"], verbs: [update, patch]}
    # A divided workload that has an autoscaler gets the fleet's count.
    - {apiGroups: ["*"], resources: ["*/scale"], verbs: [patch]}
    {{- range .Values.rbac.patchableKinds }}
    - {{ merge (dict "verbs" (list "update" "patch")) . | toJson }}
    {{- end }}
    - {apiGroups: [skein.dev], resources: ["*"], verbs: [create, update, patch, delete]}
    - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [create, update, patch]}
    # A Helm release's APIService would break the hub's discovery, so the hub replaces it with one that has no Service.
    - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [create, patch, delete]}
    - {apiGroups: [multicluster.x-k8s.io], resources: [clusterprofiles], verbs: [create, update, patch, delete]}
    - {apiGroups: [""], resources: [events], verbs: [create, update, patch]}
    - {apiGroups: [""], resources: [namespaces], verbs: [create]}
    {{- if (.Values.parent).address }}
    # A region writes whatever its parent places, roles included.
    - {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}
    {{- end }}
    {{- if and (.Values.apiProxy).enabled (ne (toString (.Values.apiProxy).clientCertificates) "false") }}
    # The API proxy cannot pass a certificate on, so it acts as the certificate's user.
    - {apiGroups: [""], resources: [users, groups, serviceaccounts], verbs: [impersonate]}
    {{- end }}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: skein-hub}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: skein-hub}
  subjects: [{{ toJson $hub }}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: skein-hub, namespace: skein-system}
  rules:
    - {apiGroups: [""], resources: [secrets, configmaps], verbs: [create, update, patch, delete]}
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, update, patch, delete]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: skein-hub, namespace: skein-system}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: skein-hub}
  subjects: [{{ toJson $hub }}]

{{ (.Files.Get "tenant-roles.yaml" | replace `"true"` $aggregate | fromYaml).items | toYaml }}
{{- if eq $plane.mode "dedicated" }}

# Whom "kubectl skein kubeconfig" lets in by default.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: skein-admins}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
  subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "skein:admins"}]

# The authorizer reads whether its rule is on, and which service accounts are meant for the hub.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: skein-authorizer}
  rules:
    - {apiGroups: [""], resources: [namespaces], verbs: [get]}
    - {apiGroups: [""], resources: [configmaps], resourceNames: [skein-hub-info], verbs: [get]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: skein-authorizer}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: skein-authorizer}
  subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: "skein:authorizer"}]
{{- end }}
{{- end }}
