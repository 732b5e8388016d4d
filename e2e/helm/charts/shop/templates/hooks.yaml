{{- $tag := toString .Values.tag }}
apiVersion: v1
kind: Secret
metadata:
  name: certificate
  annotations: {helm.sh/hook: pre-install}
stringData: {key: made-by-a-hook}
---
# Its name sorts after the Job's, so only its weight puts it first.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: migrator
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
---
{{ include "shop.job" (dict "name" "migrate" "events" "pre-install,pre-upgrade" "account" "migrator" "tag" (printf "%s-%s" $tag .Values.migration)) }}
---
{{ include "shop.job" (dict "name" "seed" "events" "post-install" "tag" $tag "vanishes" true) }}
---
{{ include "shop.job" (dict "name" "smoke" "events" "post-upgrade" "policy" "before-hook-creation,hook-succeeded" "tag" (printf "%s-%s" $tag .Values.smoke)) }}
---
{{ include "shop.job" (dict "name" "revert" "events" "pre-rollback" "tag" $tag) }}
---
{{ include "shop.job" (dict "name" "drain" "events" "pre-delete" "policy" "hook-succeeded" "tag" $tag) }}
---
{{ include "shop.job" (dict "name" "sweep" "events" "post-delete" "policy" "hook-succeeded" "tag" $tag) }}
---
apiVersion: v1
kind: Pod
metadata:
  name: probe
  annotations: {helm.sh/hook: test}
spec:
  restartPolicy: Never
  containers:
    - {name: probe, image: "example.com/probe:{{ .Values.test }}"}
