{{- $name := include "skein-hub.name" . }}
{{- $self := list . "hub" }}
{{- $plane := .Values.controlPlane }}
{{- $remote := ne $plane.mode "host" }}
{{- $proxy := .Values.apiProxy | default dict }}
{{- $hubSecret := $plane.external.kubeconfigSecret | default (printf "%s-hub-client" $name) }}
{{- $installerSecret := coalesce $plane.external.adminKubeconfigSecret $plane.external.kubeconfigSecret (printf "%s-installer-client" $name) }}
{{- $parent := .Values.parent | default dict }}
{{- with $parent.token }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "skein-hub.metadata" (list $ "parent") | nindent 2 }}
data: {token: {{ trim . | b64enc | quote }}}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "skein-hub.selector" $self | nindent 6 }}
  template:
    metadata:
      {{- include "skein-hub.podMetadata" (append $self (dict "skein.dev/roles" (include "skein-hub.roles" . | sha256sum))) | nindent 6 }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: {{ not $remote }}
      {{- include "skein-hub.podSettings" $self | nindent 6 }}
      {{- if $remote }}
      initContainers:
        - name: install-roles
          {{- include "skein-hub.image" . | nindent 10 }}
          command: [node, /opt/skein/bin/skein-control-plane.js]
          args: [install-roles, --kubeconfig=/etc/skein/installer/kubeconfig, /etc/skein/roles/roles.json]
          resources: {{ toJson .Values.resources }}
          {{- include "skein-hub.containerSettings" list | nindent 10 }}
          volumeMounts:
            - {name: installer, mountPath: /etc/skein/installer, readOnly: true}
            - {name: roles, mountPath: /etc/skein/roles, readOnly: true}
      {{- end }}
      containers:
        - name: hub
          {{- include "skein-hub.image" . | nindent 10 }}
          command: [node, /opt/skein/bin/skein-hub.js]
          args:
            - --grpc-listen=:8443
            - --http-listen=:8080
            - --peer-address=[$(POD_IP)]:8443
            - --log-level={{ .Values.logLevel }}
            {{- if $remote }}
            - --kubeconfig=/etc/skein/client/kubeconfig
            {{- end }}
            {{- with .Values.advertise }}
            - {{ printf "--advertise=%s" . | quote }}
            {{- end }}
            {{- if $proxy.enabled }}
            - --proxy-listen=:6443
            {{- with $proxy.advertise }}
            - {{ printf "--proxy-advertise=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- /* Missing after an upgrade with --reuse-values from a release that lacked it. */}}
            {{- with (.Values.history).bytes }}
            - --history-bytes={{ . }}
            {{- end }}
            {{- with (.Values.history).bytesPerPlacement }}
            - --history-bytes-per-placement={{ . }}
            {{- end }}
            {{- with .Values.recordWorks }}
            - --record-works={{ . }}
            {{- end }}
            {{- with (.Values.tenants).rules }}
            - {{ printf "--tenant-rules=%s" . | quote }}
            {{- end }}
            {{- with (.Values.tenants).namespaceBytes }}
            - --namespace-bytes={{ . }}
            {{- end }}
            {{- with (.Values.tenants).namespaceOverrideBytes }}
            - --namespace-override-bytes={{ . }}
            {{- end }}
            {{- with $parent.address }}
            - {{ printf "--parent=%s" . | quote }}
            - --parent-cluster-name={{ $parent.clusterName }}
            - --parent-token-file=/etc/skein/parent/token
            - --parent-pod-access={{ $parent.podAccess | default "none" }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 8443}
            - {name: metrics, containerPort: 8080}
            {{- if $proxy.enabled }}
            - {name: proxy, containerPort: 6443}
            {{- end }}
          {{- include "skein-hub.probes" (dict "port" "metrics" "live" "/healthz" "ready" "/readyz") | nindent 10 }}
          resources: {{ toJson .Values.resources }}
          {{- include "skein-hub.containerSettings" list | nindent 10 }}
      {{- if $remote }}
          volumeMounts:
            - {name: client, mountPath: /etc/skein/client, readOnly: true}
            {{- if $parent.address }}
            - {name: parent, mountPath: /etc/skein/parent, readOnly: true}
            {{- end }}
      volumes:
        {{- if $parent.address }}
        - name: parent
          secret:
            secretName: {{ $parent.existingTokenSecret | default (printf "%s-parent" $name) | quote }}
            items: [{key: token, path: token}]
            # A region that has joined no longer needs it.
            optional: true
        {{- end }}
        - {name: client, secret: {secretName: {{ quote $hubSecret }}}}
        - {name: installer, secret: {secretName: {{ quote $installerSecret }}}}
        - {name: roles, configMap: {name: {{ $name }}-roles}}
      {{- end }}
---
{{ include "skein-hub.exposedService" (list . "hub" .Values.service "grpc" 8443) }}
{{- if $proxy.enabled }}
---
{{ include "skein-hub.exposedService" (list . "proxy" (merge dict ($proxy.service | default dict) (dict "type" "ClusterIP")) "proxy" 443) }}
{{- end }}
