{{- define "shop.job" -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .name }}
  annotations:
    helm.sh/hook: {{ .events }}
    {{- with .policy }}
    helm.sh/hook-delete-policy: {{ . }}
    {{- end }}
spec:
  backoffLimit: 0
  {{- if .vanishes }}
  ttlSecondsAfterFinished: 0
  {{- end }}
  template:
    spec:
      restartPolicy: Never
      {{- with .account }}
      serviceAccountName: {{ . }}
      {{- end }}
      containers:
        - name: hook
          image: example.com/{{ .name }}:{{ .tag }}
{{- end }}
