# Generated from packages/common/src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementbindings.skein.dev
spec:
  group: skein.dev
  scope: Namespaced
  names:
    kind: PlacementBinding
    plural: placementbindings
    singular: placementbinding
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
        - name: Revision
          type: integer
          jsonPath: .status.revision
        - name: Selected
          type: integer
          jsonPath: .status.selected
        - name: Synchronized
          type: integer
          jsonPath: .status.synchronized
        - name: Available
          type: integer
          jsonPath: .status.available
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Available")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A Placement or ClusterPlacement on one cluster. The hub writes it.
          properties:
            spec:
              description: What the placement wants on this cluster.
              type: object
              required:
                - clusterName
              properties:
                clusterName:
                  description: The MemberCluster.
                  maxLength: 63
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: clusterName cannot be changed
                  type: string
                snapshotName:
                  description: The revision for this cluster. Absent while it waits for its first. status.moved may name a later one.
                  type: string
                boundAt:
                  description: When that revision was bound, in a rollout. The progress deadline counts from here.
                  format: date-time
                  type: string
                frozenAt:
                  description: Since when the progress deadline has stood still, because the cluster is frozen.
                  format: date-time
                  type: string
                waiting:
                  type: object
                  description: Set until the cluster has that revision's dependencies, and has run the hooks before its objects.
                  properties:
                    snapshotName:
                      description: The revision that it keeps meanwhile. Absent if it has none.
                      type: string
                withdrawn:
                  description: Set it to remove the placement's objects from this cluster, under sync.whenRemoved.
                  type: boolean
                rewindFrom:
                  description: Set it to status.memberRevision to replace what the member holds. "kubectl skein rewind" does.
                  type: string
                replacedBy:
                  description: The cluster is no longer chosen. Its objects stay until they are available on these.
                  type: array
                  items:
                    description: A cluster.
                    type: string
                finishedElsewhere:
                  description: Jobs that finished on a cluster that this one replaced, and a parent hub's hooks that ended before it came.
                    They do not run here.
                  type: array
                  items:
                    description: A Job.
                    type: string
                earlierRuns:
                  description: Jobs and Pods that were created anew on the hub. Each is sent once the cluster has let go of the last.
                  type: array
                  items:
                    description: A Job or Pod.
                    type: string
                removal:
                  type: string
                  description: The hub has decided to take the objects off this cluster, under this policy.
                  enum:
                    - Delete
                    - Keep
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
                lastProcessedSnapshotName:
                  description: The revision that the Works were generated from.
                  type: string
                revision:
                  description: Its number.
                  minimum: 0
                  type: integer
                selected:
                  description: Objects for this cluster.
                  minimum: 0
                  type: integer
                synchronized:
                  description: Those applied.
                  minimum: 0
                  type: integer
                available:
                  description: Those healthy too.
                  minimum: 0
                  type: integer
                drifted:
                  description: Those that differ on the member.
                  minimum: 0
                  type: integer
                failures:
                  description: The first 20 objects with a fault, or that are no longer placed and stay because the cluster needs them.
                  type: array
                  items:
                    description: An object that is not as it should be.
                    type: object
                    required:
                      - group
                      - kind
                      - name
                      - reason
                      - message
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
                      reason:
                        description: The cause, in one word.
                        type: string
                      message:
                        description: The cause, and what to do.
                        type: string
                failuresTruncated:
                  description: There are more.
                  type: boolean
                scheduling:
                  type: object
                  description: Why the cluster has what it has, where room or clusters.prefer decided that.
                  properties:
                    preference:
                      description: Its group in clusters.prefer, from 1. Clusters in no group come after the last.
                      minimum: 0
                      type: integer
                    message:
                      description: "Under clusters.count: the room that it had when it was chosen."
                      type: string
                    workloads:
                      description: The first 200.
                      type: array
                      items:
                        description: The cluster's room for one workload.
                        type: object
                        required:
                          - group
                          - kind
                          - name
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
                          replicas:
                            description: How many it is to run, once none is moving.
                            minimum: 0
                            type: integer
                          fits:
                            description: How many it has room for in all, those that it runs included. Absent when that is not known.
                            minimum: 0
                            type: integer
                          limitedBy:
                            description: What one more would lack. Absent where its scheduler has placed fewer than were estimated.
                            type: string
                          unschedulable:
                            description: How many of its replicas cannot be scheduled.
                            minimum: 0
                            type: integer
                          message:
                            description: Why its room is not known.
                            type: string
                checks:
                  description: The last results of checks on this cluster. They stay until the next round.
                  type: object
                  required:
                    - revision
                    - stage
                    - results
                  properties:
                    revision:
                      description: The revision that was checked.
                      minimum: 0
                      type: integer
                    stage:
                      description: The stage that has the checks.
                      type: string
                    results:
                      description: One for each check.
                      type: array
                      items:
                        description: One check.
                        type: object
                        required:
                          - name
                          - state
                        properties:
                          name:
                            description: The check.
                            type: string
                          state:
                            type: string
                            description: Pending waits for samples of this revision. Unknown had no data, NaN or an error. Passed has held for the
                              whole soak.
                            enum:
                              - Pending
                              - Unknown
                              - Passing
                              - Passed
                              - Failed
                          value:
                            description: Of the last samples, the one that is furthest out of bounds or nearest to them.
                            type: string
                          message:
                            description: Why it does not pass.
                            type: string
                lastContact:
                  description: When the cluster fell silent. Absent while it is Ready.
                  format: date-time
                  type: string
                memberRevision:
                  description: "Under HubBehind: the revision that the member holds."
                  type: string
                moved:
                  description: "Under --record-works failing: a move to a later revision that the spec does not show."
                  type: object
                  required:
                    - from
                    - to
                  properties:
                    from:
                      description: The value of spec.snapshotName that this replaces. With any other value, the spec counts.
                      type: string
                    to:
                      description: The revision for this cluster.
                      type: string
                works:
                  description: "Under --record-works failing: the Works in short, as many as fit."
                  type: array
                  items:
                    description: One shard on this cluster.
                    type: object
                    required:
                      - bucket
                      - shard
                      - objects
                    properties:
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
                      objects:
                        description: Its objects, grouped by what the cluster last reported.
                        type: array
                        items:
                          description: Objects that stand alike.
                          type: object
                          required:
                            - keys
                            - state
                            - health
                          properties:
                            keys:
                              description: The objects.
                              type: array
                              items:
                                description: An object, as group/Kind/namespace/name.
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
                worksSeal:
                  description: Proof that the hub wrote them.
                  type: string
          required:
            - spec
