{{- /* Renders nothing: it refuses values that contradict each other. */ -}}
{{- $plane := .Values.controlPlane }}
{{- $api := $plane.apiServer }}
{{- if and (eq $plane.mode "external") (not $plane.external.kubeconfigSecret) }}
{{- fail "controlPlane.mode external needs controlPlane.external.kubeconfigSecret" }}
{{- end }}
{{- if and (ne $plane.mode "external") (or $plane.external.kubeconfigSecret $plane.external.adminKubeconfigSecret) }}
{{- fail (printf "controlPlane.external is set, but controlPlane.mode is %s: set it to external" $plane.mode) }}
{{- end }}
{{- if and (ne $plane.mode "dedicated") (or $api.address $api.extraSANs $api.oidc.issuerURL (ne $api.service.type "ClusterIP") (ne (int $plane.etcd.members) 1)) }}
{{- fail (printf "controlPlane.apiServer and controlPlane.etcd are for dedicated mode, but controlPlane.mode is %s" $plane.mode) }}
{{- end }}
{{- if ne (empty $api.oidc.issuerURL) (empty $api.oidc.clientID) }}
{{- fail "controlPlane.apiServer.oidc needs both issuerURL and clientID" }}
{{- end }}
{{- if and (.Values.apiProxy).advertise (not (.Values.apiProxy).enabled) }}
{{- fail "apiProxy.advertise is set, but nothing would answer there: set apiProxy.enabled" }}
{{- end }}
{{- with .Values.parent }}
{{- if or (ne (empty .address) (empty .clusterName)) (and (not .address) (or .token .existingTokenSecret)) }}
{{- fail "parent needs both address and clusterName" }}
{{- end }}
{{- if and .token .existingTokenSecret }}
{{- fail "set parent.token or parent.existingTokenSecret, not both" }}
{{- end }}
{{- if and .address (eq $plane.mode "host") }}
{{- fail "parent needs a control plane that runs no workloads, but controlPlane.mode is host" }}
{{- end }}
{{- end }}
{{- with .Values.networkPolicy }}
{{- if and (not .enabled) (or .agentsFrom .apiProxyFrom .apiServerFrom .metricsFrom) }}
{{- fail "networkPolicy lists peers, but would admit everyone: set networkPolicy.enabled" }}
{{- end }}
{{- end }}
{{- $etcd := lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-etcd" (include "skein-hub.name" .)) }}
{{- if and $etcd (eq $plane.mode "dedicated") }}
{{- $members := get $etcd.spec.selector.matchLabels "skein.dev/etcd-members" }}
{{- if ne $members (toString $plane.etcd.members) }}
{{- fail (printf "controlPlane.etcd.members must stay %s: to change it, restore a backup into a new release" $members) }}
{{- end }}
{{- else if $etcd }}
{{- fail "this release has a dedicated control plane: to change controlPlane.mode, restore a backup into a new release" }}
{{- end }}
