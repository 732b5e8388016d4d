{{- if eq .Values.controlPlane.mode "dedicated" }}
{{- $name := include "skein-hub.name" . }}
{{- $self := list . "certificates" }}
{{- $plane := .Values.controlPlane }}
{{- $hosts := $plane.apiServer.extraSANs }}
{{- with $plane.apiServer.address }}
{{- $hosts = append $hosts (regexReplaceAll ":[0-9]+$" . "" | trimAll "[]") }}
{{- end }}
# Keys are made in the cluster, never by a template, so that rendering again changes nothing and uninstalling keeps them.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-keys], verbs: [get]}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames:
      {{- range list (printf "etcd-of-%v" $plane.etcd.members) "api-server" "controllers-client" "hub-client" "installer-client" "authorizer-client" }}
      - {{ $name }}-{{ . }}
      {{- end }}
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-certificates}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-certificates, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "skein-hub.selector" $self | nindent 6 }}
  template:
    metadata:
      {{- include "skein-hub.podMetadata" (append $self dict) | nindent 6 }}
    spec:
      serviceAccountName: {{ $name }}-certificates
      {{- include "skein-hub.podSettings" $self | nindent 6 }}
      containers:
        - name: certificates
          {{- include "skein-hub.image" . | nindent 10 }}
          command: [node, /opt/skein/bin/skein-control-plane.js]
          args:
            - certificates
            - --namespace={{ .Release.Namespace }}
            - --name={{ $name }}
            - --etcd-members={{ $plane.etcd.members }}
            - {{ printf "--hosts=%s" (join "," $hosts) | quote }}
            - --lifetime={{ $plane.certificates.lifetime }}
            - --http-listen=:8080
            - --log-level={{ .Values.logLevel }}
          ports:
            - {name: metrics, containerPort: 8080}
          {{- include "skein-hub.probes" (dict "port" "metrics" "live" "/healthz" "ready" "/readyz") | nindent 10 }}
          resources: {{ toJson $plane.certificates.resources }}
          {{- include "skein-hub.containerSettings" list | nindent 10 }}
---
# "kubectl skein kubeconfig" finds the control plane by this.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "skein-hub.metadata" (list . "control-plane") | nindent 2 }}
    skein.dev/describes: control-plane
data:
  version: "1"
  release: {{ quote .Release.Name }}
  name: {{ $name }}
  address: {{ quote $plane.apiServer.address }}
{{- end }}
