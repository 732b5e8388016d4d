# Generated from packages/common/src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: memberclusters.skein.dev
spec:
  group: skein.dev
  scope: Cluster
  names:
    kind: MemberCluster
    plural: memberclusters
    singular: membercluster
    shortNames:
      - member
      - members
    categories:
      - skein
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Joined
          type: string
          jsonPath: .status.conditions[?(@.type=="Joined")].status
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Frozen
          type: string
          jsonPath: .status.conditions[?(@.type=="Frozen")].status
        - name: Kubernetes
          type: string
          jsonPath: .status.kubernetesVersion
        - name: Nodes
          type: integer
          jsonPath: .status.capacity.nodes
        - name: Agent
          type: string
          jsonPath: .status.agentVersion
          priority: 1
        - name: Leaves
          type: integer
          jsonPath: .status.leaves.total
          priority: 1
        - name: Orphans
          type: integer
          jsonPath: .status.orphans.total
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A cluster that has joined the hub. Deleting it cuts its agent off and leaves its workloads running.
          properties:
            spec:
              type: object
              description: What may be placed here.
              properties:
                taints:
                  description: The cluster's taints.
                  maxItems: 64
                  type: array
                  items:
                    description: Keeps away placements that do not tolerate it.
                    type: object
                    required:
                      - key
                      - effect
                    properties:
                      key:
                        description: The key.
                        minLength: 1
                        maxLength: 317
                        type: string
                      value:
                        description: The value.
                        maxLength: 63
                        type: string
                      effect:
                        type: string
                        description: NoSchedule stops new placements. NoExecute also moves the present ones.
                        enum:
                          - NoSchedule
                          - NoExecute
                allowedNamespaces:
                  description: "Namespaces whose Placements may use this cluster; a trailing * matches a prefix. Default: all. Removing
                    one orphans its objects."
                  maxItems: 5000
                  type: array
                  items:
                    description: A name or prefix.
                    pattern: ^[-a-z0-9]*[-a-z0-9*]$
                    maxLength: 63
                    type: string
                frozen:
                  description: Holds every revision and removal. Drift repair, status and scaling go on. "kubectl skein freeze" sets it.
                  type: boolean
                windows:
                  description: The cluster is frozen outside these. While one of them is not valid, it is always.
                  maxItems: 16
                  type: array
                  items:
                    description: A recurring time in which changes may arrive.
                    type: object
                    required:
                      - schedule
                      - duration
                    properties:
                      schedule:
                        description: When it opens, as five cron fields such as "0 2 * * 1-5".
                        minLength: 1
                        maxLength: 256
                        type: string
                      duration:
                        description: How long it stays open, from 1s to 366d.
                        pattern: ^([0-9]{1,9}(\.[0-9]{1,9})?(ms|s|m|h|d)){1,4}$
                        maxLength: 64
                        type: string
                      timeZone:
                        description: "The schedule's time zone, such as Europe/Berlin. Default: UTC."
                        maxLength: 64
                        type: string
                leaving:
                  type: string
                  description: Withdraws every placement, and keeps or deletes its objects. "kubectl skein leave" sets it.
                  enum:
                    - Keep
                    - Delete
              default: {}
            status:
              type: object
              description: What the agent last reported.
              properties:
                conditions:
                  description: Joined, Ready and Frozen.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    description: One aspect of the state.
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        description: The aspect.
                        type: string
                      status:
                        type: string
                        description: Whether it holds.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        description: Why, in one word.
                        type: string
                      message:
                        description: Why, and what to do.
                        type: string
                      observedGeneration:
                        description: The generation that this describes.
                        minimum: 0
                        type: integer
                      lastTransitionTime:
                        description: When the status last changed.
                        format: date-time
                        type: string
                agentVersion:
                  description: The agent's release.
                  type: string
                agentCapabilities:
                  description: The optional features that the agent has.
                  type: array
                  items:
                    description: A feature.
                    type: string
                kubernetesVersion:
                  description: The version of the member's API server.
                  type: string
                certificateExpiresAt:
                  description: When the agent's certificate expires unless it is renewed.
                  format: date-time
                  type: string
                lastContact:
                  description: When the cluster fell silent. Absent while it is Ready.
                  format: date-time
                  type: string
                capacity:
                  description: What its nodes can allocate.
                  type: object
                  required:
                    - nodes
                    - cpu
                    - memory
                    - pods
                  properties:
                    nodes:
                      description: Nodes.
                      minimum: 0
                      type: integer
                    cpu:
                      description: Cores, as a quantity.
                      type: string
                    memory:
                      description: Memory, as a quantity.
                      type: string
                    pods:
                      description: Pods.
                      minimum: 0
                      type: integer
                leaves:
                  description: "For a region, which is a hub itself: its own members."
                  type: object
                  required:
                    - total
                    - ready
                  properties:
                    total:
                      description: How many it has.
                      minimum: 0
                      type: integer
                    ready:
                      description: How many of them are Ready.
                      minimum: 0
                      type: integer
                orphans:
                  description: Objects that Skein placed and the hub has no record of. They stay until "kubectl skein prune".
                  type: object
                  required:
                    - total
                    - digest
                    - objects
                  properties:
                    total:
                      description: How many. More than are listed when the list was cut.
                      minimum: 0
                      type: integer
                    digest:
                      description: Names this exact set.
                      type: string
                    objects:
                      description: The first 200.
                      type: array
                      items:
                        description: An orphan.
                        type: object
                        required:
                          - group
                          - kind
                          - name
                          - placement
                        properties:
                          group:
                            description: The API group; empty for the core group.
                            type: string
                          kind:
                            description: The kind.
                            type: string
                          namespace:
                            description: The namespace, if it has one.
                            type: string
                          name:
                            description: The name.
                            type: string
                          placement:
                            description: The placement that it came from.
                            type: string
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')
              message: the name must be a DNS label
