# Generated from packages/common/src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcesnapshots.skein.dev
spec:
  group: skein.dev
  scope: Namespaced
  names:
    kind: ResourceSnapshot
    plural: resourcesnapshots
    singular: resourcesnapshot
    categories:
      - skein
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Placement
          type: string
          jsonPath: .metadata.labels.skein\.dev/placement
        - name: Revision
          type: integer
          jsonPath: .spec.revision
        - name: Objects
          type: integer
          jsonPath: .spec.objects
        - name: Undone-To
          type: integer
          jsonPath: .spec.undoneTo
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: One immutable revision of a Placement or ClusterPlacement. The hub writes it.
          properties:
            spec:
              description: The content of the revision.
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: a ResourceSnapshot cannot be changed
              type: object
              required:
                - format
                - placementUid
                - revision
                - ancestry
                - digest
                - objects
                - shards
              properties:
                format:
                  description: The version of this record.
                  minimum: 0
                  type: integer
                placementUid:
                  description: The placement that it is a revision of.
                  maxLength: 64
                  type: string
                revision:
                  description: Counts up from 1.
                  minimum: 0
                  type: integer
                ancestry:
                  description: The revisions that led here, this one first. An agent that holds another is ahead of the hub.
                  maxItems: 100
                  type: array
                  items:
                    description: The last revision of a timeline.
                    type: object
                    required:
                      - timeline
                      - revision
                    properties:
                      timeline:
                        description: The timeline.
                        maxLength: 32
                        type: string
                      revision:
                        description: The revision.
                        minimum: 0
                        type: integer
                digest:
                  description: Of the shards, overrides, data sources and steps.
                  maxLength: 64
                  type: string
                objects:
                  description: How many objects.
                  minimum: 0
                  type: integer
                shards:
                  description: Where they are, as BUCKET:NAME with spaces between. NAME is the content address of Secrets in skein-system,
                    and BUCKET the hash prefix, in binary, of their objects' keys.
                  maxLength: 524288
                  type: string
                overrides:
                  description: The placement's overrides, as JSON.
                  type: string
                dataSources:
                  description: Where the objects are that overrides take data from, in the form of shards. No cluster is sent them.
                  maxLength: 524288
                  type: string
                steps:
                  description: The content address of its hooks, and of what it knows of its Helm release.
                  maxLength: 64
                  type: string
                release:
                  description: The Helm revision that it holds.
                  type: object
                  required:
                    - name
                    - version
                    - content
                  properties:
                    name:
                      description: The release's name.
                      type: string
                    version:
                      description: Helm's number for the revision.
                      minimum: 0
                      type: integer
                    content:
                      description: A digest of the rendered chart.
                      maxLength: 64
                      type: string
                    rollbackTo:
                      description: The Helm revision that it restores, or 0 if Helm no longer says which.
                      minimum: 0
                      type: integer
                    uninstalled:
                      description: It takes the release off the clusters.
                      type: boolean
                clusterDependencies:
                  description: Dependencies that a cluster is sent only if its objects, after overrides, refer to them.
                  type: array
                  items:
                    description: An object, as group/Kind/namespace/name.
                    maxLength: 1024
                    type: string
                lastCounts:
                  description: Objects that are no longer divided, as they were before this revision. An undo needs them.
                  maxItems: 1000
                  type: array
                  items:
                    description: The replica count of one object.
                    type: object
                    required:
                      - key
                      - replicas
                    properties:
                      key:
                        description: The object, as group/Kind/namespace/name.
                        maxLength: 1024
                        type: string
                      replicas:
                        description: Its total over all clusters.
                        minimum: 0
                        type: integer
                continues:
                  description: "An earlier revision with the same change, whose rollout this one goes on with. It only adds data sources,
                    or differs in dependencies: clusters' own, or those that an earlier release left out."
                  minimum: 0
                  type: integer
                usage:
                  description: What this revision counts towards its namespace's limits. Unset where the hub has no such limits.
                  type: object
                  required:
                    - objectKiB
                    - overrideKiB
                  properties:
                    objectKiB:
                      description: The size of its objects and overrides.
                      minimum: 0
                      type: integer
                    overrideKiB:
                      description: The work of its overrides, for an average cluster.
                      minimum: 0
                      type: integer
                undoneTo:
                  description: The revision whose content this one brought back.
                  minimum: 0
                  type: integer
                pinnedOver:
                  description: "While anything is pinned: the digest that the hub's own content had."
                  maxLength: 64
                  type: string
                hubObjects:
                  description: "With pinnedOver: the revision that the hub's objects would have made. Whatever differs from it is pinned."
                  type: object
                  required:
                    - shards
                  properties:
                    shards:
                      description: As in the revision.
                      maxLength: 524288
                      type: string
                    overrides:
                      description: As in the revision.
                      type: string
                    dataSources:
                      description: As in the revision.
                      maxLength: 524288
                      type: string
                    steps:
                      description: As in the revision.
                      maxLength: 64
                      type: string
                    clusterDependencies:
                      description: As in the revision.
                      type: array
                      items:
                        description: An object, as group/Kind/namespace/name.
                        maxLength: 1024
                        type: string
                    unselected:
                      description: Dependencies that only what is pinned brings with it. They follow later changes on the hub.
                      maxItems: 1000
                      type: array
                      items:
                        description: One dependency.
                        type: object
                        required:
                          - key
                        properties:
                          key:
                            description: An object, as group/Kind/namespace/name.
                            maxLength: 1024
                            type: string
                          digest:
                            description: Of the hub's object, if that was not what the revision has.
                            maxLength: 64
                            type: string
                rollback:
                  description: The failure that onFailure Rollback has taken back, while any of it is pinned.
                  type: object
                  required:
                    - revision
                    - to
                    - stage
                    - reason
                    - clusters
                    - message
                  properties:
                    revision:
                      description: The revision that failed.
                      minimum: 0
                      type: integer
                    to:
                      description: The revision whose content came back.
                      minimum: 0
                      type: integer
                    stage:
                      description: The stage in which it failed.
                      type: string
                    reason:
                      type: string
                      description: How it failed.
                      enum:
                        - Unhealthy
                        - HookFailed
                        - CheckFailed
                        - ProgressDeadlineExceeded
                    clusters:
                      description: Where it failed. At most 100.
                      type: array
                      items:
                        description: A name.
                        type: string
                    message:
                      description: What failed.
                      type: string
          required:
            - spec
