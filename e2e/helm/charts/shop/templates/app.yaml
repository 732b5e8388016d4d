apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {tag: {{ toString .Values.tag | quote }}}
---
{{- if .Values.legacy }}
apiVersion: v1
kind: ConfigMap
metadata: {name: legacy}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: archive
  annotations: {helm.sh/resource-policy: keep}
---
{{- end }}
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  selector: {app: web}
  ports:
    - port: 80
      {{- with .Values.nodePort }}
      nodePort: {{ . }}
      {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: example.com/app:{{ .Values.tag }}
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: certificate}
