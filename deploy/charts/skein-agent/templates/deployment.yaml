{{- $name := include "skein-agent.name" . }}
{{- $image := .Values.image }}
{{- $proxy := .Values.proxy }}
{{- $prometheus := .Values.prometheus | default dict }}
{{- $upgrade := .Values.selfUpgrade | default dict }}
{{- $reference := printf "%s:%s" $image.repository ($image.tag | default .Chart.AppVersion | toString) }}
{{- with $image.digest }}{{ $reference = printf "%s@%s" $image.repository . }}{{ end }}
{{- /* While a placement has the Deployment, the image is its to choose. */}}
{{- $live := dict }}
{{- if $upgrade.enabled }}{{ $live = lookup "apps/v1" "Deployment" .Release.Namespace $name }}{{ end }}
{{- if dig "metadata" "labels" "skein.dev/hub" "" $live }}
{{- $reference = (first $live.spec.template.spec.containers).image }}
{{- end }}
{{- $given := dict }}
{{- with .Values.token }}{{ $_ := set $given "token" (trim . | b64enc) }}{{ end }}
{{- with $proxy.url }}{{ $_ := set $given "url" (b64enc .) }}{{ end }}
{{- with $proxy.certificateAuthority }}{{ $_ := set $given "proxy-ca.crt" (b64enc .) }}{{ end }}
{{- with $prometheus.token }}{{ $_ := set $given "prometheus-token" (trim . | b64enc) }}{{ end }}
{{- with $prometheus.certificateAuthority }}{{ $_ := set $given "prometheus-ca.crt" (b64enc .) }}{{ end }}
{{- $prometheusToken := or $prometheus.token $prometheus.existingTokenSecret }}
{{- with $given }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "skein-agent.metadata" (list $ "-values") | nindent 2 }}
data: {{ toJson . }}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skein-agent.metadata" (list . "") | nindent 2 }}
spec:
  replicas: 1
  {{- if $upgrade.enabled }}
  # The old agent stands by until the new one has connected, and stayed up for this long.
  minReadySeconds: {{ $upgrade.minReadySeconds | int }}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  {{- else }}
  # The agent is the only writer, so two never run at once.
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels:
      {{- include "skein-agent.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "skein-agent.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "skein.dev/values" (toJson $given | sha256sum)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: agent
          image: {{ quote $reference }}
          imagePullPolicy: {{ $image.pullPolicy }}
          command: [node, /opt/skein/bin/skein-agent.js]
          args:
            - {{ printf "--hub=%s" .Values.hub.address | quote }}
            - --cluster-name={{ .Values.clusterName }}
            - --namespace={{ .Release.Namespace }}
            - --token-file=/etc/skein/join/token
            - --http-listen=:8080
            - --log-level={{ .Values.logLevel }}
            {{- if has .Values.podAccess (list "logs" "exec") }}
            - --pod-access={{ .Values.podAccess }}
            {{- end }}
            {{- with .Values.defaultServiceAccount }}
            - --default-service-account={{ . }}
            {{- end }}
            {{- with $prometheus.url }}
            - {{ printf "--prometheus-url=%s" . | quote }}
            - --prometheus-tenant-access={{ $prometheus.tenantAccess | default "namespace" }}
            {{- end }}
            {{- if $prometheusToken }}
            - --prometheus-token-file=/etc/skein/prometheus-token/token
            {{- end }}
            {{- if $prometheus.certificateAuthority }}
            - --prometheus-ca-file=/etc/skein/prometheus-ca/ca.crt
            {{- end }}
            {{- if $upgrade.enabled }}
            - --upgrade-deployment={{ $name }}
            - {{ $upgrade.repositories | default (list $image.repository) | join "," | printf "--upgrade-repositories=%s" | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if or $proxy.url $proxy.existingSecret $proxy.certificateAuthority $proxy.noProxy .Values.extraEnv }}
          env:
            {{- if or $proxy.url $proxy.existingSecret }}
            - name: HTTPS_PROXY
              valueFrom:
                secretKeyRef: {name: {{ $proxy.existingSecret | default (printf "%s-values" $name) | quote }}, key: url}
            {{- end }}
            {{- if $proxy.certificateAuthority }}
            - {name: NODE_EXTRA_CA_CERTS, value: /etc/skein/proxy/proxy-ca.crt}
            {{- end }}
            {{- with $proxy.noProxy }}
            - {name: NO_PROXY, value: {{ quote . }}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
          startupProbe: {httpGet: {port: metrics, path: /healthz}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          livenessProbe: {httpGet: {port: metrics, path: /healthz}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {port: metrics, path: /readyz}, periodSeconds: 3, timeoutSeconds: 5}
          resources: {{ toJson .Values.resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: join, mountPath: /etc/skein/join, readOnly: true}
            {{- if $proxy.certificateAuthority }}
            - {name: proxy, mountPath: /etc/skein/proxy, readOnly: true}
            {{- end }}
            {{- if $prometheusToken }}
            - {name: prometheus-token, mountPath: /etc/skein/prometheus-token, readOnly: true}
            {{- end }}
            {{- if $prometheus.certificateAuthority }}
            - {name: prometheus-ca, mountPath: /etc/skein/prometheus-ca, readOnly: true}
            {{- end }}
      volumes:
        {{- if $prometheusToken }}
        - name: prometheus-token
          secret:
            secretName: {{ $prometheus.existingTokenSecret | default (printf "%s-values" $name) | quote }}
            items: [{key: {{ if $prometheus.token }}prometheus-token{{ else }}token{{ end }}, path: token}]
            # Without it only checks fail, and the agent must still start.
            optional: true
        {{- end }}
        {{- if $prometheus.certificateAuthority }}
        - name: prometheus-ca
          secret: {secretName: {{ $name }}-values, items: [{key: prometheus-ca.crt, path: ca.crt}]}
        {{- end }}
        {{- if $proxy.certificateAuthority }}
        - name: proxy
          secret: {secretName: {{ $name }}-values, items: [{key: proxy-ca.crt, path: proxy-ca.crt}]}
        {{- end }}
        - name: join
          secret:
            secretName: {{ .Values.existingTokenSecret | default (printf "%s-values" $name) | quote }}
            items: [{key: token, path: token}]
            # A joined agent no longer needs it.
            optional: true
