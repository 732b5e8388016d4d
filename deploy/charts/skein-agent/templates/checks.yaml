{{- /* Renders nothing: it refuses values that are missing or contradict each other. */ -}}
{{- with .Values }}
{{- $_ := required "hub.address is required: the hub's gRPC port, as HOST:PORT" .hub.address }}
{{- $_ = required "clusterName is required: the name of this cluster in the fleet" .clusterName }}
{{- if and .token .existingTokenSecret }}
{{- fail "set token or existingTokenSecret, not both" }}
{{- end }}
{{- if and $.Release.IsInstall (not .token) (not .existingTokenSecret) }}
{{- $_ = required "token or existingTokenSecret is required: make one with \"kubectl skein token create\"" "" }}
{{- end }}
{{- if and .proxy.url .proxy.existingSecret }}
{{- fail "set proxy.url or proxy.existingSecret, not both" }}
{{- end }}
{{- with .prometheus }}
{{- if and .token .existingTokenSecret }}
{{- fail "set prometheus.token or prometheus.existingTokenSecret, not both" }}
{{- end }}
{{- if and (not .url) (or .token .existingTokenSecret .certificateAuthority) }}
{{- fail "prometheus has a token or a CA, but no address: set prometheus.url" }}
{{- end }}
{{- end }}
{{- if and .rbac.clusterKinds (not .rbac.namespaces) }}
{{- fail "rbac.clusterKinds goes with rbac.namespaces: without those, list every kind under rbac.kinds" }}
{{- end }}
{{- if has $.Release.Namespace .rbac.namespaces }}
{{- fail "rbac.namespaces has the agent's own namespace, where nothing is ever placed" }}
{{- end }}
{{- if and (not .networkPolicy.enabled) (or .networkPolicy.metricsFrom .networkPolicy.egress) }}
{{- fail "networkPolicy has rules, but would allow everything: set networkPolicy.enabled" }}
{{- end }}
{{- end }}
