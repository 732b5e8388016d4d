# values.schema.json is generated from this file. A comment describes its value, and "@schema" narrows it.

# The hub to join.
hub:
  # Required: its gRPC port, as HOST:PORT.
  # @schema {pattern: "^((\\[[0-9a-fA-F:.]+\\]|[A-Za-z0-9.-]+):[0-9]{1,5})?$"}
  address: ""

# Required: the name of this cluster in the fleet.
# @schema {pattern: "^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$"}
clusterName: ""

# A token from "kubectl skein token create". Give this or existingTokenSecret.
token: ""

# A Secret in this namespace with the token under the key "token". It may be deleted once the cluster has joined.
existingTokenSecret: ""

# No image is published: build the Dockerfile and push it to a registry that this cluster can pull from.
image:
  # Registry and name, without a tag.
  # @schema {minLength: 1}
  repository: skein
  # The image's tag. Empty means the version of the chart.
  tag: ""
  # The image's digest, which takes the place of the tag.
  # @schema {pattern: "^(sha256:[0-9a-f]{64})?$"}
  digest: ""
  # When the kubelet pulls the image.
  # @schema {enum: [Always, IfNotPresent, Never]}
  pullPolicy: IfNotPresent

# Lets a ClusterPlacement change the agent's image. While one does, "helm upgrade" keeps the image that runs.
selfUpgrade:
  # If true, whoever may write ClusterPlacements can run any image of these repositories with the agent's rights.
  enabled: false
  # Where the image may come from, each without a tag. Empty means image.repository.
  # @schema {uniqueItems: true, items: {type: string, pattern: "^[^ ,@]+$"}}
  repositories: []
  # How long a new agent must stay up after it has connected, before the old one goes.
  # @schema {minimum: 0, maximum: 500}
  minReadySeconds: 20

# The image pull secrets of every pod, as in a pod spec.
imagePullSecrets: []

# What the names of objects start with. Empty derives it from the name of the release.
# @schema {pattern: "^([a-z]([-a-z0-9]{0,38}[a-z0-9])?)?$"}
fullnameOverride: ""

# How much to log.
# @schema {enum: [error, warn, info, debug]}
logLevel: info

# A proxy between the agent and the hub.
proxy:
  # Its URL, which starts with http://, https:// or socks5://.
  # @schema {pattern: "^((https?|socks5)://.+)?$"}
  url: ""
  # In place of url, for one with a password: a Secret in this namespace that has it under the key "url".
  existingSecret: ""
  # The CA of an https:// proxy, as PEM, if it is not a public one.
  certificateAuthority: ""
  # Hosts to reach directly, separated by commas. The cluster's own API server always is.
  noProxy: ""

# The Prometheus that the checks of a rollout ask about this cluster. The agent asks no other address.
prometheus:
  # Its URL, such as http://prometheus-operated.monitoring:9090. Empty means that no check passes here.
  # @schema {pattern: "^(https?://.+)?$"}
  url: ""
  # A bearer token for it. Give this, existingTokenSecret or neither.
  token: ""
  # A Secret in this namespace with that token under the key "token".
  existingTokenSecret: ""
  # The CA of an https:// address, as PEM, if it is not a public one.
  certificateAuthority: ""
  # Which series a Placement's checks may read: none, those of its own namespace, or all. A ClusterPlacement reads all.
  # @schema {enum: [none, namespace, all]}
  tenantAccess: namespace

# What the hub's users may do with placed pods here, if the hub's RBAC lets them. With logs, they see the pods, their
# logs and their Events. With exec, they can also use exec, attach, cp and port-forward, and delete pods.
# @schema {enum: [none, logs, exec]}
podAccess: none

# Every Placement writes as this service account of its own namespace, unless it names another. Empty means as the agent.
# @schema {pattern: "^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$"}
defaultServiceAccount: ""

# What the agent may do on this cluster. By default that is everything. What it may not do shows on the hub as Forbidden.
rbac:
  # The only namespaces that it may write to, which must exist. Empty means all.
  # @schema {uniqueItems: true, items: {type: string, minLength: 1}}
  namespaces: []
  # The only kinds that it may write, such as {apiGroups: [apps], resources: [deployments]}. Empty means all.
  # @schema {items: {type: object, required: [apiGroups, resources], properties: {apiGroups: {type: array}, resources: {type: array}}, additionalProperties: false}}
  kinds: []
  # With namespaces: the cluster-scoped kinds that it may write as well, in the same form. Empty means none.
  # @schema {items: {type: object, required: [apiGroups, resources], properties: {apiGroups: {type: array}, resources: {type: array}}, additionalProperties: false}}
  clusterKinds: []
  # With namespaces or kinds: the service accounts that Placements may name, besides defaultServiceAccount.
  # @schema {uniqueItems: true, items: {type: string, minLength: 1}}
  serviceAccounts: []
  # With namespaces: whether it may read the pods, quotas and LimitRanges of all namespaces, to estimate the cluster's room.
  capacity: false

# The agent's requests and limits, as in a container.
# @schema {open: true}
resources:
  requests: {cpu: 50m, memory: 128Mi}

# More flags for skein-agent, which come last.
# @schema {items: {type: string}}
extraArgs: []

# More environment variables, as in a container.
extraEnv: []

# There is one agent, so its budget lets it be evicted: workloads run on while it moves.
podDisruptionBudget:
  # Whether to make the budget.
  enabled: true
  # With 0, a node's drain waits until you move the agent yourself.
  # @schema {enum: [0, 1]}
  maxUnavailable: 1

# Limits who can connect to the agent, which serves only probes and metrics.
networkPolicy:
  # Whether to make the policies. They need a network plugin that enforces them.
  enabled: false
  # Who may read metrics, as NetworkPolicy peers. Empty admits all.
  metricsFrom: []
  # Where the agent may connect, as NetworkPolicy egress rules: list DNS, the API server, the hub and any Prometheus.
  # Empty allows all.
  egress: []

# The security context of every pod, as in a pod spec. Set the three ids to null where the platform assigns them.
# @schema {open: true}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

# More labels for every pod.
# @schema {additionalProperties: {type: string}}
podLabels: {}

# Annotations for every pod.
# @schema {additionalProperties: {type: string}}
podAnnotations: {}

# The node selector of every pod, as in a pod spec.
# @schema {additionalProperties: {type: string}}
nodeSelector: {}

# The tolerations of every pod, as in a pod spec.
tolerations: []

# The affinity of every pod, as in a pod spec.
affinity: {}

# The priority class of every pod.
priorityClassName: ""

# A ServiceMonitor, for the Prometheus operator.
serviceMonitor:
  # Whether to make it. It needs the CRD of that operator.
  enabled: false
  # Labels by which your Prometheus selects it.
  # @schema {additionalProperties: {type: string}}
  labels: {}
  # How often to scrape.
  # @schema {pattern: "^[0-9]+(s|m)$"}
  interval: 30s
