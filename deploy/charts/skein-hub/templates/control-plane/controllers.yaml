{{- if eq .Values.controlPlane.mode "dedicated" }}
{{- $self := list . "controllers" }}
{{- $manager := .Values.controlPlane.controllerManager }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "skein-hub.selector" $self | nindent 6 }}
  template:
    metadata:
      {{- include "skein-hub.podMetadata" (append $self dict) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "skein-hub.podSettings" $self | nindent 6 }}
      initContainers:
        # The controller manager would give up on a starting API server after ten seconds.
        - name: wait
          {{- include "skein-hub.image" . | nindent 10 }}
          command: [node, /opt/skein/bin/skein-control-plane.js]
          args: [wait, --kubeconfig=/etc/skein/client/kubeconfig]
          resources: {{ toJson $manager.resources }}
          {{- include "skein-hub.containerSettings" list | nindent 10 }}
          volumeMounts:
            - {name: client, mountPath: /etc/skein/client, readOnly: true}
      containers:
        - name: controllers
          image: {{ quote $manager.image }}
          command: [kube-controller-manager]
          args:
            - --kubeconfig=/etc/skein/client/kubeconfig
            - --controllers=namespace-controller,garbage-collector-controller,clusterrole-aggregation-controller
            - --use-service-account-credentials=true
            - --secure-port=10257
            - --profiling=false
            {{- range $manager.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: health, containerPort: 10257}
          {{- include "skein-hub.probes" (dict "port" "health" "scheme" "HTTPS" "live" "/healthz" "ready" "/healthz") | nindent 10 }}
          resources: {{ toJson $manager.resources }}
          {{- include "skein-hub.containerSettings" list | nindent 10 }}
          volumeMounts:
            - {name: client, mountPath: /etc/skein/client, readOnly: true}
      volumes:
        - {name: client, secret: {secretName: {{ include "skein-hub.name" . }}-controllers-client}}
{{- end }}
