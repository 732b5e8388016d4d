# values.schema.json is generated from this file. A comment describes its value, and "@schema" narrows it.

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

# The image pull secrets of every pod, as in a pod spec.
imagePullSecrets: []

# What the names of objects start with. Empty derives it from the name of the release.
# @schema {pattern: "^([a-z]([-a-z0-9]{0,38}[a-z0-9])?)?$"}
fullnameOverride: ""

# How much to log.
# @schema {enum: [error, warn, info, debug]}
logLevel: info

# Where agents reach the hub, as HOST:PORT. It goes into the commands that "token create" prints, and into no
# certificate, so you can set or change it at any time.
# @schema {pattern: "^((\\[[0-9a-fA-F:.]+\\]|[A-Za-z0-9.-]+):[0-9]{1,5})?$"}
advertise: ""

# How many replicas of skein-hub run. One leads. The others stand by, and pass agents' connections to it.
# @schema {minimum: 0}
replicas: 2

# The hub's requests and limits, as in a container.
# @schema {open: true}
resources:
  requests: {cpu: 100m, memory: 256Mi}

# Which Works are stored: all or failing. Under failing, a healthy Work is only listed in its binding's status, which
# halves the writes of a large fleet. Empty means the hub's default, which is all.
# @schema {enum: ["", all, failing]}
recordWorks: ""

# How much the hub stores in etcd beyond the revisions in use. Past either size, the oldest revisions are dropped.
history:
  # For all Placements together. Keep it well below etcd's quota.
  # @schema {pattern: "^[0-9]{1,12}([KMG]i|[kMG])?$"}
  bytes: 256Mi
  # For any one Placement.
  # @schema {pattern: "^[0-9]{1,12}([KMG]i|[kMG])?$"}
  bytesPerPlacement: 32Mi

# How teams that share the hub are kept apart.
tenants:
  # all, none, or some of precedence, pod-security, service-accounts and limits, with commas between them. Empty means
  # all, except on a hub that was first installed from a release without these rules, where it means none.
  # @schema {pattern: "^(all|none|((precedence|pod-security|service-accounts|limits)(, *|$))*)$"}
  rules: ""
  # Under the rule limits: the most that the Placements of one namespace may place together.
  # @schema {pattern: "^[0-9]{1,12}([KMG]i|[kMG])?$"}
  namespaceBytes: 128Mi
  # Under the rule limits: the most bytes that their overrides may process, for an average cluster.
  # @schema {pattern: "^[0-9]{1,12}([KMG]i|[kMG])?$"}
  namespaceOverrideBytes: 64Mi

# More flags for skein-hub, which come last.
# @schema {items: {type: string}}
extraArgs: []

# More environment variables for the hub, as in a container.
extraEnv: []

# The Service for agents: gRPC over mutual TLS on port 8443, which nothing in between may terminate.
service:
  # How it is exposed.
  # @schema {enum: [ClusterIP, NodePort, LoadBalancer]}
  type: ClusterIP
  # The node port, for a NodePort or LoadBalancer. 0 lets the cluster choose.
  # @schema {minimum: 0, maximum: 65535}
  nodePort: 0
  # Annotations, such as those for your load balancer's controller.
  # @schema {additionalProperties: {type: string}}
  annotations: {}
  # CIDRs that a LoadBalancer admits. Empty admits all.
  # @schema {items: {type: string}}
  loadBalancerSourceRanges: []

# A Kubernetes endpoint that passes requests to the hub's API server, and adds members' pods, logs and Events.
apiProxy:
  # Whether to serve it. A member shows nothing until its own chart sets podAccess.
  enabled: false
  # Where people reach it, as HOST:PORT. The plugin's logs, events, why and "kubeconfig --proxy" use it.
  # @schema {pattern: "^((\\[[0-9a-fA-F:.]+\\]|[A-Za-z0-9.-]+):[0-9]{1,5})?$"}
  advertise: ""
  # Lets the hub impersonate any user, which it needs for callers who have a client certificate. Tokens work without.
  clientCertificates: true
  # Its Service: TLS on port 443, which nothing in between may terminate.
  service:
    # How it is exposed.
    # @schema {enum: [ClusterIP, NodePort, LoadBalancer]}
    type: ClusterIP
    # The node port, for a NodePort or LoadBalancer. 0 lets the cluster choose.
    # @schema {minimum: 0, maximum: 65535}
    nodePort: 0
    # Annotations, such as those for your load balancer's controller.
    # @schema {additionalProperties: {type: string}}
    annotations: {}
    # CIDRs that a LoadBalancer admits. Empty admits all.
    # @schema {items: {type: string}}
    loadBalancerSourceRanges: []

# Makes this hub a region: a member of another hub. The hub is then given all rights on its own API server.
parent:
  # The other hub's gRPC port, as HOST:PORT. Empty means that there is none.
  # @schema {pattern: "^((\\[[0-9a-fA-F:.]+\\]|[A-Za-z0-9.-]+):[0-9]{1,5})?$"}
  address: ""
  # The name of this region there.
  # @schema {pattern: "^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$"}
  clusterName: ""
  # A token from "kubectl skein token create" on the other hub. Give this or existingTokenSecret, until it has joined.
  token: ""
  # A Secret in this namespace with the token under the key "token".
  existingTokenSecret: ""
  # logs lets the other hub's users see the pods of what it places, with their logs and Events.
  # @schema {enum: [none, logs]}
  podAccess: none

# The API server that holds the hub's objects.
controlPlane:
  # dedicated: the chart runs etcd, an API server and a few controllers. external: one that you run elsewhere.
  # host: that of this cluster, which then also runs every workload that you apply to the hub.
  # @schema {enum: [dedicated, external, host]}
  mode: dedicated

  # How the hub signs in to the API server, in external mode.
  external:
    # An existing Secret whose key "kubeconfig" the hub signs in with. Its other keys are files beside that one.
    kubeconfigSecret: ""
    # Another such Secret, used only to install the roles. Empty uses the first, which then needs cluster-admin.
    adminKubeconfigSecret: ""
    # The user that kubeconfigSecret signs in as, who is given the hub's role.
    # @schema {minLength: 1}
    hubUser: skein:hub

  # The etcd of dedicated mode.
  etcd:
    # Image of etcd.
    image: registry.k8s.io/etcd:3.6.5-0
    # How many members etcd has. Three survive the loss of a node. It cannot be changed after the first install.
    # @schema {enum: [1, 3]}
    members: 1
    # The volume of each member, which outlives the release. Neither can change after the first install.
    storage:
      # How much to claim.
      size: 8Gi
      # Empty means the cluster's default class.
      className: ""
    # Its requests and limits, as in a container.
    # @schema {open: true}
    resources:
      requests: {cpu: 100m, memory: 256Mi}
    # More flags, which come last.
    # @schema {items: {type: string}}
    extraArgs: []

  # The API server of dedicated mode.
  apiServer:
    # Image of kube-apiserver, 1.32 or later. Run a version as new as that of your newest member.
    image: registry.k8s.io/kube-apiserver:v1.34.3
    # How many API servers run. Use 2 or more with three etcd members.
    # @schema {minimum: 0}
    replicas: 1
    # Where people reach it, as HOST:PORT. It goes into kubeconfigs and the certificate, and can be set at any time.
    # @schema {pattern: "^((\\[[0-9a-fA-F:.]+\\]|[A-Za-z0-9.-]+):[0-9]{1,5})?$"}
    address: ""
    # More DNS names and IP addresses for its certificate.
    # @schema {items: {type: string, pattern: "^[A-Za-z0-9*:.-]+$"}}
    extraSANs: []
    # The Service for people and pipelines, on port 443.
    service:
      # How it is exposed.
      # @schema {enum: [ClusterIP, NodePort, LoadBalancer]}
      type: ClusterIP
      # The node port, for a NodePort or LoadBalancer. 0 lets the cluster choose.
      # @schema {minimum: 0, maximum: 65535}
      nodePort: 0
      # Annotations, such as those for your load balancer's controller.
      # @schema {additionalProperties: {type: string}}
      annotations: {}
      # CIDRs that a LoadBalancer admits. Empty admits all.
      # @schema {items: {type: string}}
      loadBalancerSourceRanges: []
    # Signing in through an OpenID Connect provider.
    oidc:
      # The provider. Empty turns this off.
      # @schema {pattern: "^(https://.+)?$"}
      issuerURL: ""
      # The audience that tokens must have.
      clientID: ""
      # The provider's CA in PEM, if it is not a public one.
      certificateAuthority: ""
      # The claim with the user's name.
      usernameClaim: email
      # Put before that name, so that no token can name one of Kubernetes' or Skein's own users.
      # @schema {minLength: 1}
      usernamePrefix: "oidc:"
      # The claim with the user's groups.
      groupsClaim: groups
      # Put before each group, for the same reason.
      # @schema {minLength: 1}
      groupsPrefix: "oidc:"
    # The hub allocates cluster IPs that nothing uses. A Service that names its own must fall in this range;
    # a dual-stack Service needs an IPv6 range too, after a comma.
    serviceCIDR: 10.96.0.0/12
    # Admission plugins that are off, since they would change or refuse an object by the hub's classes, quotas and
    # policies. Each member applies its own.
    # @schema {items: {type: string}}
    disabledAdmissionPlugins:
      - MutatingAdmissionWebhook
      - ValidatingAdmissionWebhook
      - MutatingAdmissionPolicy
      - ValidatingAdmissionPolicy
      - DefaultIngressClass
      - DefaultStorageClass
      - DefaultTolerationSeconds
      - LimitRanger
      - PersistentVolumeClaimResize
      - PodSecurity
      - Priority
      - ResourceQuota
      - RuntimeClass
      - ServiceAccount
      - StorageObjectInUseProtection
    # Its requests and limits, as in a container.
    # @schema {open: true}
    resources:
      requests: {cpu: 250m, memory: 512Mi}
    # More flags, which come last.
    # @schema {items: {type: string}}
    extraArgs: []

  # The controllers of dedicated mode. They empty deleted namespaces, collect garbage and aggregate roles.
  controllerManager:
    # Image of kube-controller-manager, of the same version as the API server.
    image: registry.k8s.io/kube-controller-manager:v1.34.3
    # Its requests and limits, as in a container.
    # @schema {open: true}
    resources:
      requests: {cpu: 50m, memory: 128Mi}
    # More flags, which come last.
    # @schema {items: {type: string}}
    extraArgs: []

  # In dedicated mode, a small Deployment that makes the control plane's keys and renews its certificates.
  certificates:
    # How long a certificate lasts. Each is renewed after a third of this.
    # @schema {pattern: "^[1-9][0-9]{0,3}(h|d)$"}
    lifetime: 365d
    # Its requests and limits. The authorizer beside each API server, which is the same program, gets these too.
    # @schema {open: true}
    resources:
      requests: {cpu: 10m, memory: 96Mi}

# Roles in the hub's API server, in every mode.
rbac:
  # Adds skein-viewer to Kubernetes' view role, and skein-editor to edit and admin.
  aggregateToDefaultRoles: true
  # The kinds that the hub may patch whole. It needs that to write the status of a kind without a status subresource,
  # and to set the finalizer that "helm uninstall --wait" waits for.
  # @schema {items: {type: object, required: [apiGroups, resources]}}
  patchableKinds:
    - {apiGroups: ["*"], resources: ["*"]}

# Budgets that let a node's drain evict one pod at a time from each component that has several.
podDisruptionBudget:
  # Whether to make the budgets.
  enabled: true

# Limits who can connect to the pods. Only the API server can reach etcd.
networkPolicy:
  # Whether to make the policies. They need a network plugin that enforces them.
  enabled: false
  # Who may reach the gRPC port, as NetworkPolicy peers. Empty admits all.
  agentsFrom: []
  # Who may reach the dedicated API server, besides the release's own pods. Empty admits all.
  apiServerFrom: []
  # Who may reach the API proxy. Empty admits all.
  apiProxyFrom: []
  # Who may read metrics. Empty admits all.
  metricsFrom: []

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
