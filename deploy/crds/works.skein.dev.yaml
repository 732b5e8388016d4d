# Generated from packages/common/src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: works.skein.dev
spec:
  group: skein.dev
  scope: Namespaced
  names:
    kind: Work
    plural: works
    singular: work
    categories:
      - skein
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Placement
          type: string
          jsonPath: .metadata.labels.skein\.dev/placement
        - name: Cluster
          type: string
          jsonPath: .spec.clusterName
        - name: Objects
          type: integer
          jsonPath: .status.objects
        - name: Synchronized
          type: string
          jsonPath: .status.conditions[?(@.type=="Synchronized")].status
        - name: Available
          type: string
          jsonPath: .status.conditions[?(@.type=="Available")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Available")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: One shard of a placement for one cluster. The hub writes it.
          properties:
            spec:
              description: What the cluster is sent. The hub undoes edits.
              type: object
              required:
                - clusterName
                - bucket
                - shard
                - sync
              properties:
                clusterName:
                  description: The MemberCluster.
                  type: string
                bucket:
                  description: The shard's place in the snapshot.
                  type: string
                shard:
                  description: The shard's content address.
                  type: string
                differences:
                  description: Objects that differ on this cluster.
                  type: array
                  items:
                    description: How this cluster's copy of an object differs from the shard's.
                    type: object
                    required:
                      - key
                      - basis
                    properties:
                      key:
                        description: The object, as group/Kind/namespace/name.
                        type: string
                      basis:
                        description: A digest of all that the difference was made from.
                        type: string
                      omit:
                        description: The cluster does not get it.
                        type: boolean
                      replicas:
                        description: The cluster's share of divided replicas.
                        minimum: 0
                        type: integer
                      of:
                        description: The total that it is a share of.
                        minimum: 0
                        type: integer
                      completions:
                        description: The cluster's share of a divided Job's completions.
                        minimum: 0
                        type: integer
                      counts:
                        description: Counts that are divided with the replicas that they refer to.
                        type: array
                        items:
                          description: The cluster's part of one count.
                          type: object
                          required:
                            - path
                            - value
                            - of
                          properties:
                            path:
                              description: The field, as a JSON Pointer.
                              type: string
                            value:
                              description: The part, before overrides.
                              minimum: 0
                              type: integer
                            of:
                              description: The hub's value.
                              minimum: 0
                              type: integer
                      bounds:
                        description: The cluster's part of the fleet's autoscaler.
                        type: object
                        required:
                          - minReplicas
                          - maxReplicas
                          - replicas
                          - of
                        properties:
                          minReplicas:
                            description: Its minimum.
                            minimum: 0
                            type: integer
                          maxReplicas:
                            description: Its maximum.
                            minimum: 0
                            type: integer
                          replicas:
                            description: The pods that it runs. Targets for a whole fleet are divided in this proportion.
                            minimum: 0
                            type: integer
                          of:
                            description: The pods of the fleet.
                            minimum: 0
                            type: integer
                      dataFrom:
                        description: The object whose data it gets before the patch. That data is in the revision's sources.
                        type: string
                      patch:
                        description: A JSON Patch, with overrides and shares in it.
                        type: string
                sync:
                  type: object
                  description: How members apply the objects. A change takes effect at once, without a revision.
                  properties:
                    whenDrifted:
                      type: string
                      description: What to do when someone changes an object on a member.
                      enum:
                        - Repair
                        - Report
                      default: Repair
                    whenAlreadyExists:
                      type: string
                      description: What to do when a member already has the object.
                      enum:
                        - Refuse
                        - AdoptIfSame
                        - Adopt
                      default: Refuse
                    whenImmutable:
                      type: string
                      description: What to do when a change touches an immutable field.
                      enum:
                        - Report
                        - Recreate
                      default: Report
                    whenTypeMissing:
                      type: string
                      description: Whether a cluster that lacks a selected type can be chosen. One already chosen stays.
                      enum:
                        - Wait
                        - SkipCluster
                      default: Wait
                    whenRemoved:
                      type: string
                      description: What becomes of an object that is no longer placed on a member.
                      enum:
                        - Delete
                        - Keep
                      default: Delete
                    whenConfigChanges:
                      type: string
                      description: "Whether a Deployment, StatefulSet or DaemonSet rolls its pods when the data of a ConfigMap or Secret that
                        they use changes. Default: Ignore."
                      enum:
                        - Ignore
                        - Restart
                    ignoreFields:
                      description: Fields that are set at creation, and then belong to the member.
                      maxItems: 64
                      type: array
                      items:
                        type: object
                        description: Fields of the matching objects.
                        properties:
                          apiVersion:
                            description: Such as apps/v1. It selects the whole group, and is the version that members are sent.
                            pattern: ^([a-z0-9.-]+/)?[a-z][a-z0-9-]*$
                            maxLength: 317
                            type: string
                          kind:
                            description: Such as Deployment.
                            minLength: 1
                            maxLength: 63
                            type: string
                          name:
                            description: The object's name.
                            minLength: 1
                            type: string
                          labelSelector:
                            type: object
                            description: Labels that must all match.
                            properties:
                              matchLabels:
                                type: object
                                description: Exact values.
                                additionalProperties:
                                  type: string
                                  maxLength: 253
                                maxProperties: 64
                              matchExpressions:
                                description: Other tests.
                                maxItems: 16
                                type: array
                                items:
                                  description: A test of one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                                  type: object
                                  required:
                                    - key
                                    - operator
                                  properties:
                                    key:
                                      description: The label.
                                      minLength: 1
                                      maxLength: 317
                                      type: string
                                    operator:
                                      type: string
                                      description: The test.
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      description: For In and NotIn.
                                      maxItems: 1000
                                      type: array
                                      items:
                                        description: A value.
                                        maxLength: 63
                                        type: string
                          paths:
                            description: JSON Pointers, such as /spec/replicas.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              description: A pointer.
                              pattern: ^/.+
                              maxLength: 512
                              type: string
                        required:
                          - paths
                    dryRun:
                      description: Write nothing on members, and report the differences.
                      default: false
                      type: boolean
                    serviceAccountName:
                      description: "In a Placement: write as this service account of its namespace, so that the member's RBAC decides.
                        Default: the agent's --default-service-account, or else the agent's own rights."
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      maxLength: 253
                      type: string
            status:
              type: object
              description: What the cluster last reported.
              properties:
                observedGeneration:
                  description: The generation that this describes.
                  minimum: 0
                  type: integer
                conditions:
                  description: Synchronized and Available.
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
                objects:
                  description: Objects in this Work.
                  minimum: 0
                  type: integer
                manifests:
                  description: Each of them.
                  type: array
                  items:
                    description: One object on the member.
                    type: object
                    required:
                      - group
                      - kind
                      - name
                      - state
                      - health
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
                      state:
                        type: string
                        description: Whether it is applied.
                        enum:
                          - Pending
                          - Applied
                          - Drifted
                          - Held
                          - DryRun
                          - TypeMissing
                          - AlreadyExists
                          - Conflict
                          - ImmutableField
                          - Forbidden
                          - ApplyFailed
                          - Leftover
                      health:
                        type: string
                        description: Whether it works.
                        enum:
                          - Healthy
                          - Progressing
                          - Unhealthy
                          - Unknown
                      healthRule:
                        description: "The rule that judged its health: built-in, catalogue, general or ResourceInterpreter NAME. Unset for a
                          built-in kind that is healthy."
                        type: string
                      healthField:
                        description: The field that decided, where the rule can name one.
                        type: string
                      message:
                        description: Why not, and what to do.
                        type: string
                      drift:
                        description: Fields that differ.
                        type: array
                        items:
                          description: A field that differs on the member.
                          type: object
                          required:
                            - path
                          properties:
                            path:
                              description: A JSON Pointer.
                              type: string
                            wanted:
                              description: The hub's value, as JSON. Secret values are masked.
                              type: string
                            found:
                              description: The member's value.
                              type: string
                            manager:
                              description: The field manager that set it.
                              type: string
                            firstSeen:
                              description: When the agent first saw it.
                              type: string
                      driftTruncated:
                        description: More fields differ.
                        type: boolean
                      pods:
                        description: Up to three failing pods.
                        type: array
                        items:
                          description: A failing pod.
                          type: object
                          required:
                            - name
                            - reason
                            - restarts
                          properties:
                            name:
                              description: The pod.
                              type: string
                            container:
                              description: The container.
                              type: string
                            reason:
                              description: Why it fails.
                              type: string
                            exitCode:
                              description: Its last exit code.
                              minimum: -2147483648
                              type: integer
                            restarts:
                              description: Its restarts.
                              minimum: 0
                              type: integer
                            missing:
                              description: An object that it needs and that does not exist.
                              type: string
                      status:
                        description: "With statusReporting.toWork: the member's status."
                        x-kubernetes-preserve-unknown-fields: true
                truncated:
                  description: Details were left out to keep this object small.
                  type: boolean
          required:
            - spec
