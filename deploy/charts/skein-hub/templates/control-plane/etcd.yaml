{{- if eq .Values.controlPlane.mode "dedicated" }}
{{- $name := printf "%s-etcd" (include "skein-hub.name" .) }}
{{- $self := list . "etcd" }}
{{- $etcd := .Values.controlPlane.etcd }}
{{- $domain := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $peers := list }}
{{- range until (int $etcd.members) }}
{{- $peers = append $peers (printf "%s-%d=https://%s-%d.%s:2380" $name . $name . $domain) }}
{{- end }}
{{- $claim := dict "accessModes" (list "ReadWriteOnce") "resources" (dict "requests" (dict "storage" $etcd.storage.size)) }}
{{- with $etcd.storage.className }}{{ $_ := set $claim "storageClassName" . }}{{ end }}
apiVersion: v1
kind: Service
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
spec:
  clusterIP: None
  # Members must find each other before any of them is ready.
  publishNotReadyAddresses: true
  selector:
    {{- include "skein-hub.selector" $self | nindent 4 }}
  ports:
    - {name: client, port: 2379}
    - {name: peer, port: 2380}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "skein-hub.metadata" $self | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ $etcd.members }}
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "skein-hub.selector" $self | nindent 6 }}
      # A selector cannot change, so no tool can add empty members that would outvote the one with the data.
      skein.dev/etcd-members: {{ quote $etcd.members }}
  template:
    metadata:
      {{- $metadata := include "skein-hub.podMetadata" (append $self dict) | fromYaml }}
      {{- $_ := set $metadata.labels "skein.dev/etcd-members" (toString $etcd.members) }}
      {{- toYaml $metadata | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "skein-hub.podSettings" $self | nindent 6 }}
      containers:
        - name: etcd
          image: {{ quote $etcd.image }}
          command: [etcd]
          args:
            - --name=$(POD_NAME)
            - --data-dir=/var/lib/etcd/data
            - --listen-client-urls=https://0.0.0.0:2379
            - --listen-peer-urls=https://0.0.0.0:2380
            - --listen-metrics-urls=http://0.0.0.0:2381
            - --advertise-client-urls=https://$(POD_NAME).{{ $domain }}:2379
            - --initial-advertise-peer-urls=https://$(POD_NAME).{{ $domain }}:2380
            - --initial-cluster={{ join "," $peers }}
            - --initial-cluster-token={{ $domain }}
            - --snapshot-count=10000
            {{- range list "" "peer-" }}
            - --{{ . }}client-cert-auth=true
            - --{{ . }}trusted-ca-file=/etc/skein/pki/ca.crt
            - --{{ . }}cert-file=/etc/skein/pki/tls.crt
            - --{{ . }}key-file=/etc/skein/pki/tls.key
            {{- end }}
            {{- range $etcd.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          ports:
            - {name: client, containerPort: 2379}
            - {name: peer, containerPort: 2380}
            - {name: health, containerPort: 2381}
          # /health needs a quorum, which restarting a member does not bring back.
          startupProbe: {tcpSocket: {port: health}, periodSeconds: 2, failureThreshold: 300}
          livenessProbe: {tcpSocket: {port: health}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {port: health, path: /health}, periodSeconds: 3, timeoutSeconds: 5}
          resources: {{ toJson $etcd.resources }}
          {{- include "skein-hub.containerSettings" list | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/etcd}
            - {name: pki, mountPath: /etc/skein/pki, readOnly: true}
      volumes:
        - {name: pki, secret: {secretName: {{ $name }}-of-{{ $etcd.members }}}}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {{ toJson $claim }}
{{- end }}
