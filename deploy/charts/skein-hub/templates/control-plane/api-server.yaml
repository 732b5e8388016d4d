{{- define "skein-hub.authentication" -}}
apiVersion: apiserver.config.k8s.io/v1beta1
kind: AuthenticationConfiguration
# Only the probes, whatever a binding that is meant for members grants to anonymous users.
anonymous:
  enabled: true
  conditions: [{path: /livez}, {path: /readyz}, {path: /healthz}]
{{- if .issuerURL }}
jwt:
  - issuer:
      url: {{ quote .issuerURL }}
      audiences: [{{ quote .clientID }}]
      certificateAuthority: {{ quote .certificateAuthority }}
    claimMappings:
      username: {claim: {{ quote .usernameClaim }}, prefix: {{ quote .usernamePrefix }}}
      {{- if .groupsClaim }}
      groups: {claim: {{ quote .groupsClaim }}, prefix: {{ quote .groupsPrefix }}}
      {{- end }}
{{- end }}
{{- end }}
{{- if eq .Values.controlPlane.mode "dedicated" }}
{{- $name := include "skein-hub.name" . }}
{{- $self := list . "api-server" }}
{{- $api := .Values.controlPlane.apiServer }}
{{- /* Flags for authorization contradict a file for it, so whoever gives some goes without the authorizer. */}}
{{- $authorizer := not (contains "--authorization-" (join " " $api.extraArgs)) }}
{{- $etcdServers := list }}
{{- range until (int .Values.controlPlane.etcd.members) }}
{{- $etcdServers = append $etcdServers (printf "https://%s-etcd-%d.%s-etcd.%s.svc:2379" $name . $name $.Release.Namespace) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
data:
  # The API server takes up a change to this without a restart.
  authentication.yaml: |
    {{- include "skein-hub.authentication" $api.oidc | nindent 4 }}
  {{- if $authorizer }}
  authorization.yaml: |
    apiVersion: apiserver.config.k8s.io/v1beta1
    kind: AuthorizationConfiguration
    authorizers:
      - type: Webhook
        name: service-accounts
        webhook:
          connectionInfo: {type: KubeConfigFile, kubeConfigFile: /etc/skein/config/authorizer.kubeconfig}
          subjectAccessReviewVersion: v1
          matchConditionSubjectAccessReviewVersion: v1
          timeout: 5s
          authorizedTTL: 5s
          unauthorizedTTL: 5s
          failurePolicy: Deny
          # People, the hub and the control plane's own controllers never wait for it.
          matchConditions:
            - expression: request.user.startsWith('system:serviceaccount:')
            {{- range list "namespace-controller" "generic-garbage-collector" "clusterrole-aggregation-controller" }}
            - expression: request.user != 'system:serviceaccount:kube-system:{{ . }}'
            {{- end }}
      - {type: RBAC, name: rbac}
  authorizer.kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters: [{name: authorizer, cluster: {server: "http://127.0.0.1:8081"}}]
    contexts: [{name: authorizer, context: {cluster: authorizer}}]
    current-context: authorizer
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
spec:
  replicas: {{ $api.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "skein-hub.selector" $self | nindent 6 }}
  template:
    metadata:
      {{- include "skein-hub.podMetadata" (append $self dict) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "skein-hub.podSettings" $self | nindent 6 }}
      containers:
        - name: api-server
          image: {{ quote $api.image }}
          command: [kube-apiserver]
          args:
            - --secure-port=6443
            - --tls-cert-file=/etc/skein/pki/tls.crt
            - --tls-private-key-file=/etc/skein/pki/tls.key
            - --client-ca-file=/etc/skein/pki/ca.crt
            - --authentication-config=/etc/skein/config/authentication.yaml
            {{- if $authorizer }}
            - --authorization-config=/etc/skein/config/authorization.yaml
            {{- else }}
            - --authorization-mode=RBAC
            {{- end }}
            - --etcd-servers={{ join "," $etcdServers }}
            - --etcd-cafile=/etc/skein/pki/etcd-ca.crt
            - --etcd-certfile=/etc/skein/pki/etcd-client.crt
            - --etcd-keyfile=/etc/skein/pki/etcd-client.key
            - --encryption-provider-config=/etc/skein/pki/encryption.json
            - --service-account-issuer=https://skein-api-server
            - --service-account-key-file=/etc/skein/pki/service-account.pub
            - --service-account-signing-key-file=/etc/skein/pki/service-account.key
            # No pod runs in this control plane, so nothing uses its own "kubernetes" Service.
            - --advertise-address=127.0.0.1
            - --endpoint-reconciler-type=none
            # What is allowed is for each member to say.
            - --allow-privileged=true
            - --service-node-port-range=1-65535
            - --service-cluster-ip-range={{ $api.serviceCIDR }}
            - --disable-admission-plugins={{ join "," $api.disabledAdmissionPlugins }}
            - --profiling=false
            - --shutdown-delay-duration=5s
            - --shutdown-watch-termination-grace-period=2s
            {{- range $api.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: https, containerPort: 6443}
          {{- include "skein-hub.probes" (dict "port" "https" "scheme" "HTTPS" "live" "/livez?exclude=etcd" "ready" "/readyz") | nindent 10 }}
          resources: {{ toJson $api.resources }}
          # The upstream binary carries this capability, and cannot be executed without it.
          {{- include "skein-hub.containerSettings" (list "NET_BIND_SERVICE") | nindent 10 }}
          volumeMounts:
            - {name: pki, mountPath: /etc/skein/pki, readOnly: true}
            - {name: config, mountPath: /etc/skein/config, readOnly: true}
        {{- if $authorizer }}
        - name: authorizer
          {{- include "skein-hub.image" . | nindent 10 }}
          command: [node, /opt/skein/bin/skein-control-plane.js]
          args:
            - authorizer
            - --kubeconfig=/etc/skein/client/kubeconfig
            - --listen=127.0.0.1:8081
            - --http-listen=:8080
            - --log-level={{ .Values.logLevel }}
          ports:
            - {name: authorizer, containerPort: 8081}
            - {name: health, containerPort: 8080}
          {{- include "skein-hub.probes" (dict "port" "health" "live" "/healthz" "ready" "/readyz") | nindent 10 }}
          resources: {{ toJson .Values.controlPlane.certificates.resources }}
          {{- include "skein-hub.containerSettings" list | nindent 10 }}
          volumeMounts:
            - {name: client, mountPath: /etc/skein/client, readOnly: true}
        {{- end }}
      volumes:
        {{- if $authorizer }}
        - {name: client, secret: {secretName: {{ $name }}-authorizer-client}}
        {{- end }}
        - {name: pki, secret: {secretName: {{ $name }}-api-server}}
        - {name: config, configMap: {name: {{ $name }}-api-server}}
---
{{ include "skein-hub.exposedService" (list . "api-server" $api.service "https" 443) }}
{{- end }}
