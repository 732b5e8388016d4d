# Generated from packages/common/src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placements.skein.dev
spec:
  group: skein.dev
  scope: Namespaced
  names:
    kind: Placement
    plural: placements
    singular: placement
    categories:
      - skein
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Revision
          type: integer
          jsonPath: .status.revision
        - name: Objects
          type: integer
          jsonPath: .status.objects
        - name: Clusters
          type: integer
          jsonPath: .status.scheduledClusters
        - name: Available
          type: integer
          jsonPath: .status.availableClusters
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
          description: Places objects of its own namespace on member clusters.
          properties:
            spec:
              type: object
              description: What goes where, and how.
              properties:
                resources:
                  description: "What to place. Default, in a Placement: the whole namespace."
                  minItems: 1
                  maxItems: 500
                  x-kubernetes-validations:
                    - rule: self.filter(r, has(r.helmRelease)).size() <= 1
                      message: a placement names at most one helmRelease
                  type: array
                  items:
                    type: object
                    description: Objects that match every part given.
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
                      namespaceOnly:
                        description: "In a ClusterPlacement: place a selected Namespace without its contents."
                        type: boolean
                      helmRelease:
                        description: "A Helm release on the hub: its objects, its CRDs and its hooks. It takes no other part."
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            description: The release's name.
                            minLength: 1
                            maxLength: 53
                            type: string
                          namespace:
                            description: "In a ClusterPlacement: the release's namespace."
                            minLength: 1
                            maxLength: 63
                            type: string
                    x-kubernetes-validations:
                      - rule: "!has(self.helmRelease) || !(has(self.apiVersion) || has(self.kind) || has(self.name) || has(self.labelSelector)
                          || has(self.namespaceOnly))"
                        message: helmRelease needs an entry of its own
                includeDependencies:
                  description: Also place the ConfigMaps, Secrets, claims and accounts that these objects refer to.
                  default: true
                  type: boolean
                includeRelated:
                  description: Also place the objects of these kinds that scale or protect a placed workload.
                  minItems: 1
                  maxItems: 2
                  x-kubernetes-list-type: set
                  type: array
                  items:
                    type: string
                    description: A kind.
                    enum:
                      - HorizontalPodAutoscaler
                      - PodDisruptionBudget
                clusters:
                  type: object
                  description: "Where the objects go. Default: every cluster."
                  properties:
                    names:
                      description: Names of MemberClusters.
                      minItems: 1
                      maxItems: 5000
                      type: array
                      items:
                        description: A name.
                        minLength: 1
                        maxLength: 63
                        type: string
                    selector:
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
                    count:
                      description: How many of the matching clusters to choose. The choice is sticky.
                      minimum: 1
                      type: integer
                    spreadBy:
                      description: A cluster label. Choices are spread evenly over its values.
                      minLength: 1
                      maxLength: 317
                      type: string
                    prefer:
                      description: Groups of clusters, in order. Each fills before the next, and other matching clusters come last.
                      minItems: 1
                      maxItems: 16
                      type: array
                      items:
                        type: object
                        description: "Clusters that match every part given. Default: all."
                        properties:
                          names:
                            description: Names of MemberClusters.
                            minItems: 1
                            maxItems: 5000
                            type: array
                            items:
                              description: A name.
                              minLength: 1
                              maxLength: 63
                              type: string
                          selector:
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
                    returnAfter:
                      description: How long a preferred cluster must be well, with room, before replicas come back. Default 5m.
                      pattern: ^([0-9]{1,9}(\.[0-9]{1,9})?(ms|s|m|h|d)){1,4}$
                      maxLength: 64
                      type: string
                    tolerations:
                      description: Taints that do not keep this placement away.
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        description: Tolerates a cluster's taints, as a pod does a node's.
                        properties:
                          key:
                            description: Empty, with Exists, for every taint.
                            maxLength: 317
                            type: string
                          operator:
                            type: string
                            description: Default Equal.
                            enum:
                              - Equal
                              - Exists
                          value:
                            description: For Equal.
                            maxLength: 63
                            type: string
                          effect:
                            type: string
                            description: "Default: both."
                            enum:
                              - NoSchedule
                              - NoExecute
                        x-kubernetes-validations:
                          - rule: (has(self.key) && self.key != '') || (has(self.operator) && self.operator == 'Exists')
                            message: a toleration without a key needs operator Exists
                  x-kubernetes-validations:
                    - rule: "!has(self.spreadBy) || has(self.count)"
                      message: spreadBy needs count
                    - rule: "!has(self.returnAfter) || has(self.prefer)"
                      message: returnAfter needs prefer
                replicas:
                  type: object
                  description: How replicas are shared out. Shares change at once, without a revision.
                  properties:
                    mode:
                      type: string
                      description: Duplicate runs all replicas on each cluster. Divide shares them out.
                      enum:
                        - Duplicate
                        - Divide
                      default: Duplicate
                    weights:
                      description: The first entry that matches a cluster holds. Unlisted clusters weigh 1.
                      maxItems: 100
                      type: array
                      items:
                        description: The weight of some clusters.
                        type: object
                        required:
                          - clusters
                          - weight
                        properties:
                          clusters:
                            type: object
                            description: "Clusters that match every part given. Default: all."
                            properties:
                              names:
                                description: Names of MemberClusters.
                                minItems: 1
                                maxItems: 5000
                                type: array
                                items:
                                  description: A name.
                                  minLength: 1
                                  maxLength: 63
                                  type: string
                              selector:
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
                          weight:
                            description: Relative to the others.
                            minimum: 0
                            maximum: 1000000
                            type: integer
                    weightBy:
                      type: string
                      description: Capacity weighs each cluster by the replicas that it has room for. Default Weights.
                      enum:
                        - Weights
                        - Capacity
                    whenUnschedulable:
                      type: string
                      description: Move sends replicas that find no node to clusters with room. Default Wait.
                      enum:
                        - Wait
                        - Move
                    moveAfter:
                      description: How long replicas must have been unschedulable before they move. Default 2m.
                      pattern: ^([0-9]{1,9}(\.[0-9]{1,9})?(ms|s|m|h|d)){1,4}$
                      maxLength: 64
                      type: string
                  x-kubernetes-validations:
                    - rule: "!has(self.weights) || self.mode == 'Divide'"
                      message: weights need mode Divide
                    - rule: "!has(self.weightBy) || self.weightBy != 'Capacity' || (self.mode == 'Divide' && !has(self.weights))"
                      message: weightBy Capacity needs mode Divide, and takes no weights
                    - rule: "!has(self.moveAfter) || (has(self.whenUnschedulable) && self.whenUnschedulable == 'Move')"
                      message: moveAfter needs whenUnschedulable Move
                overrides:
                  description: Applied in order.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    description: A change to some objects on some clusters. ${cluster.name}, ${cluster.labels.KEY} and
                      ${cluster.annotations.KEY} work in its strings. ${cluster.annotations.KEY|number:-3} gives a
                      number, and 3 where the key is missing.
                    properties:
                      clusters:
                        type: object
                        description: "Clusters that match every part given. Default: all."
                        properties:
                          names:
                            description: Names of MemberClusters.
                            minItems: 1
                            maxItems: 5000
                            type: array
                            items:
                              description: A name.
                              minLength: 1
                              maxLength: 63
                              type: string
                          selector:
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
                      resources:
                        description: "Default: all objects."
                        minItems: 1
                        maxItems: 32
                        type: array
                        items:
                          type: object
                          description: Objects that match every part given.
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
                      patch:
                        description: A strategic merge patch, as in kustomize.
                        x-kubernetes-preserve-unknown-fields: true
                        type: object
                      jsonPatch:
                        description: A JSON Patch.
                        minItems: 1
                        maxItems: 100
                        type: array
                        items:
                          description: An RFC 6902 operation.
                          x-kubernetes-validations:
                            - rule: (self.op == 'move' || self.op == 'copy') == has(self.from)
                              message: move and copy need from, and no other operation takes it
                          type: object
                          required:
                            - op
                            - path
                          properties:
                            op:
                              type: string
                              description: The operation.
                              enum:
                                - add
                                - remove
                                - replace
                                - move
                                - copy
                                - test
                            path:
                              description: A JSON Pointer.
                              pattern: ^/
                              maxLength: 1024
                              type: string
                            from:
                              description: For move and copy.
                              pattern: ^/
                              maxLength: 1024
                              type: string
                            value:
                              description: For add, replace and test.
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                      omit:
                        description: Leave the objects out.
                        type: boolean
                      dataFrom:
                        description: Gives Secrets or ConfigMaps the data of another object of their kind and namespace. Objects whose names fit
                          are not placed themselves.
                        x-kubernetes-validations:
                          - rule: "!self.name.matches('^([$][{][^}]*[}]|[-.])*$')"
                            message: dataFrom.name needs fixed text besides its variables, such as db-, which tells sources from other objects
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            description: Such as db-${cluster.name}.
                            minLength: 1
                            maxLength: 1024
                            type: string
                    x-kubernetes-validations:
                      - rule: "(has(self.patch) ? 1 : 0) + (has(self.jsonPatch) ? 1 : 0) + (has(self.omit) && self.omit ? 1 : 0) +
                          (has(self.dataFrom) ? 1 : 0) == 1"
                        message: an override needs exactly one of patch, jsonPatch, omit and dataFrom
                      - rule: "!has(self.dataFrom) || (has(self.resources) && self.resources.all(r, has(r.name) && has(r.kind) && r.kind in
                          ['Secret', 'ConfigMap']))"
                        message: dataFrom needs resources, each with a name and the kind Secret or ConfigMap
                hooks:
                  description: "The first rule that matches a hook holds. Default: each cluster runs every hook."
                  maxItems: 32
                  type: array
                  items:
                    description: How often some hooks run.
                    type: object
                    required:
                      - run
                    properties:
                      resources:
                        description: "Default: all hooks."
                        minItems: 1
                        maxItems: 32
                        type: array
                        items:
                          type: object
                          description: Objects that match every part given.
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
                      run:
                        type: string
                        description: Once runs them on the first cluster to reach them, as a shared database needs.
                        enum:
                          - EachCluster
                          - Once
                          - Never
                dependsOn:
                  description: On each cluster, these are available before this one changes, and are removed after it.
                  maxItems: 32
                  type: array
                  items:
                    description: Another placement.
                    type: object
                    required:
                      - name
                    properties:
                      kind:
                        type: string
                        description: "Default: the kind of this placement. A Placement is one of the same namespace."
                        enum:
                          - Placement
                          - ClusterPlacement
                      name:
                        description: Its name.
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        maxLength: 253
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
                statusReporting:
                  type: object
                  description: How member status comes back. A change takes effect at once, without a revision.
                  properties:
                    toOriginal:
                      type: string
                      description: What to write to each hub object's status. Mirror needs exactly one cluster.
                      enum:
                        - Aggregate
                        - Mirror
                        - None
                      default: Aggregate
                    replicaCounts:
                      type: string
                      description: Total sums workload counters. Scaled scales them to spec.replicas. Auto scales for objects that Helm or
                        Flux applied or a member autoscales.
                      enum:
                        - Auto
                        - Total
                        - Scaled
                      default: Auto
                    toWork:
                      description: Also keep each member's raw status in its Work.
                      default: false
                      type: boolean
                rollout:
                  type: object
                  description: "How a new revision spreads. Omitted: to all clusters at once."
                  properties:
                    maxUnavailable:
                      description: "How many of a stage's clusters may be unavailable at once: a number, or a percentage rounded up."
                      x-kubernetes-int-or-string: true
                      default: 25%
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 1 : self.matches('^(100|[1-9][0-9]?)%$')"
                          message: must be at least 1, or from 1% to 100%
                    stages:
                      description: In order. A cluster is in the first that matches it; clusters in none go last.
                      maxItems: 32
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                        - rule: self.all(a, self.exists_one(b, a.name == b.name))
                          message: stage names must differ
                      type: array
                      items:
                        description: Clusters that change together.
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            description: The stage's name.
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            maxLength: 63
                            type: string
                          clusters:
                            type: object
                            description: "Clusters that match every part given. Default: all."
                            properties:
                              names:
                                description: Names of MemberClusters.
                                minItems: 1
                                maxItems: 5000
                                type: array
                                items:
                                  description: A name.
                                  minLength: 1
                                  maxLength: 63
                                  type: string
                              selector:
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
                          soak:
                            description: How long the stage must stay available before the next begins.
                            pattern: ^([0-9]{1,9}(\.[0-9]{1,9})?(ms|s|m|h|d)){1,4}$
                            maxLength: 64
                            type: string
                          checks:
                            description: Conditions that must hold throughout the soak. One that fails halts the rollout.
                            maxItems: 10
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys:
                              - name
                            type: array
                            items:
                              description: A condition that each cluster of the stage asks its own Prometheus. It holds while the query returns
                                samples and all are within the bounds.
                              x-kubernetes-validations:
                                - rule: has(self.min) || has(self.max)
                                  message: a check needs min, max or both
                                - rule: "!has(self.min) || !has(self.max) || double(self.min) <= double(self.max)"
                                  message: min cannot be above max
                              type: object
                              required:
                                - name
                                - promql
                              properties:
                                name:
                                  description: The check's name.
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  maxLength: 63
                                  type: string
                                promql:
                                  description: An instant query. ${cluster.name} and ${cluster.labels.KEY} work in its strings.
                                  minLength: 1
                                  maxLength: 4096
                                  type: string
                                min:
                                  description: 'The lowest value that passes. Quote a fraction: "0.99".'
                                  x-kubernetes-int-or-string: true
                                  pattern: ^-?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?$
                                  maxLength: 32
                                max:
                                  description: 'The highest value that passes. Quote a fraction: "0.01".'
                                  x-kubernetes-int-or-string: true
                                  pattern: ^-?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?$
                                  maxLength: 32
                                interval:
                                  description: The time between queries. Less than 1s counts as 1s.
                                  pattern: ^([0-9]{1,9}(\.[0-9]{1,9})?(ms|s|m|h|d)){1,4}$
                                  maxLength: 64
                                  default: 30s
                                  type: string
                          approval:
                            type: string
                            description: "Manual: each revision needs approval to leave this stage."
                            enum:
                              - None
                              - Manual
                            default: None
                    onFailure:
                      type: string
                      description: "Halt: a revision that fails waits for a person. Rollback: its clusters return to the last revision that
                        passed every stage."
                      enum:
                        - Halt
                        - Rollback
                      default: Halt
                    progressDeadline:
                      description: The rollout halts when an updated cluster is not available after this long.
                      pattern: ^([0-9]{1,9}(\.[0-9]{1,9})?(ms|s|m|h|d)){1,4}$
                      maxLength: 64
                      default: 10m
                      type: string
                failover:
                  description: "When to replace an unreachable cluster. Omitted: never."
                  type: object
                  required:
                    - after
                  properties:
                    after:
                      description: How long it must have been unreachable.
                      pattern: ^([0-9]{1,9}(\.[0-9]{1,9})?(ms|s|m|h|d)){1,4}$
                      maxLength: 64
                      type: string
                revisionHistoryLimit:
                  description: How many earlier revisions to keep for undo.
                  minimum: 0
                  default: 10
                  maximum: 100
                  type: integer
                paused:
                  description: Members keep the revision that they have. Status still flows.
                  default: false
                  type: boolean
              default: {}
              x-kubernetes-validations:
                - rule: "!has(self.statusReporting) || self.statusReporting.toOriginal != 'Mirror' || (has(self.clusters) &&
                    ((has(self.clusters.count) && self.clusters.count == 1) || (has(self.clusters.names) &&
                    size(self.clusters.names) == 1)))"
                  message: "statusReporting.toOriginal Mirror needs exactly one cluster: give one name in clusters.names, or set
                    clusters.count to 1"
                - rule: "!has(self.clusters) || !has(self.clusters.prefer) || (has(self.clusters) && has(self.clusters.count)) ||
                    (has(self.replicas) && self.replicas.mode == 'Divide')"
                  message: clusters.prefer needs clusters.count, or replicas.mode Divide
                - rule: "!has(self.replicas) || !has(self.replicas.whenUnschedulable) || self.replicas.whenUnschedulable != 'Move' ||
                    (has(self.clusters) && has(self.clusters.count)) || (has(self.replicas) && self.replicas.mode ==
                    'Divide')"
                  message: replicas.whenUnschedulable Move needs clusters.count, or replicas.mode Divide
                - rule: "!has(self.resources) || self.resources.all(r, !has(r.namespaceOnly))"
                  message: namespaceOnly is for a ClusterPlacement
                - rule: "!has(self.resources) || self.resources.all(r, !has(r.helmRelease) || !has(r.helmRelease.__namespace__))"
                  message: helmRelease.namespace is for a ClusterPlacement
            status:
              type: object
              description: What the hub last saw.
              properties:
                observedGeneration:
                  description: The generation that this describes.
                  minimum: -1
                  type: integer
                conditions:
                  description: Scheduled, Synchronized, Available, Ready, Reconciling, Stalled and StatusReported.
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
                revision:
                  description: The latest revision.
                  minimum: 0
                  type: integer
                snapshotName:
                  description: Its ResourceSnapshot.
                  type: string
                objects:
                  description: Objects in it.
                  minimum: 0
                  type: integer
                scheduledClusters:
                  description: Clusters chosen.
                  minimum: 0
                  type: integer
                synchronizedClusters:
                  description: Those that have applied the latest revision.
                  minimum: 0
                  type: integer
                availableClusters:
                  description: Those on which it is healthy too.
                  minimum: 0
                  type: integer
                rejections:
                  description: Why each other cluster was not chosen.
                  type: array
                  items:
                    description: Clusters that were not chosen, for one cause.
                    type: object
                    required:
                      - reason
                      - message
                      - count
                      - clusters
                    properties:
                      reason:
                        type: string
                        description: The cause, in one word.
                        enum:
                          - NotMatched
                          - NamespaceNotAllowed
                          - Tainted
                          - TypeMissing
                          - CountReached
                          - NoRoom
                          - NotPreferred
                          - ClusterUnreachable
                          - Withdrawn
                          - Leaving
                      message:
                        description: The cause.
                        type: string
                      count:
                        description: How many clusters. More than are listed when the list was cut.
                        minimum: 0
                        type: integer
                      clusters:
                        description: Their names.
                        type: array
                        items:
                          description: A name.
                          type: string
                rejectionsTruncated:
                  description: Not every cause or cluster is listed.
                  type: boolean
                autoscalers:
                  description: The first 100 autoscalers of divided workloads.
                  type: array
                  items:
                    description: The autoscaler of a divided workload.
                    type: object
                    required:
                      - key
                      - target
                      - replicas
                      - minReplicas
                      - maxReplicas
                      - clusters
                      - runningClusters
                    properties:
                      key:
                        description: The autoscaler, as group/Kind/namespace/name.
                        type: string
                      target:
                        description: The workload, in the same form.
                        type: string
                      replicas:
                        description: The fleet's count.
                        minimum: 0
                        type: integer
                      minReplicas:
                        description: The fleet's minimum.
                        minimum: 0
                        type: integer
                      maxReplicas:
                        description: The fleet's maximum.
                        minimum: 0
                        type: integer
                      limit:
                        description: What keeps the count from following the load.
                        type: string
                      clusters:
                        description: The 20 clusters that run the most pods.
                        type: array
                        items:
                          description: One cluster's part.
                          type: object
                          required:
                            - name
                            - replicas
                            - minReplicas
                            - maxReplicas
                          properties:
                            name:
                              description: The cluster.
                              type: string
                            replicas:
                              description: Its pods.
                              minimum: 0
                              type: integer
                            minReplicas:
                              description: Its minimum. 0 while its pods move away.
                              minimum: 0
                              type: integer
                            maxReplicas:
                              description: Its maximum. 0 while its pods move away.
                              minimum: 0
                              type: integer
                      runningClusters:
                        description: How many clusters run any.
                        minimum: 0
                        type: integer
                rollout:
                  description: The progress of the latest revision.
                  type: object
                  required:
                    - snapshotName
                    - stages
                  properties:
                    snapshotName:
                      description: The revision that is rolling out.
                      type: string
                    stableSnapshotName:
                      description: The last revision that passed every stage. A new cluster in a waiting stage gets it.
                      type: string
                    stages:
                      description: In order.
                      type: array
                      items:
                        description: One stage of the rollout.
                        type: object
                        required:
                          - name
                          - phase
                          - clusters
                          - updated
                          - available
                        properties:
                          name:
                            description: The name in the spec, or (rest) for clusters in no stage.
                            type: string
                          phase:
                            type: string
                            description: Where the stage stands.
                            enum:
                              - Waiting
                              - Progressing
                              - Halted
                              - Soaking
                              - AwaitingApproval
                              - Complete
                          reason:
                            type: string
                            description: "NoEvidence: it awaits approval because the change did not run in it, and would run later. Unhealthy: it is
                              halted, before any deadline, because an object has failed. CheckFailed: it is halted
                              because a check was out of bounds. Frozen: it waits for a frozen cluster."
                            enum:
                              - NoEvidence
                              - Unhealthy
                              - CheckFailed
                              - Frozen
                          message:
                            description: Why it is halted or is no evidence, or what it waits for.
                            type: string
                          passed:
                            description: "While the rollout lasts: it has been complete, so it needs no evidence if it opens again."
                            type: boolean
                          clusters:
                            description: Clusters in the stage.
                            minimum: 0
                            type: integer
                          updated:
                            description: Those bound to this revision.
                            minimum: 0
                            type: integer
                          available:
                            description: Those available at this revision.
                            minimum: 0
                            type: integer
                          soakStartedAt:
                            description: Since when all have been available.
                            format: date-time
                            type: string
                          checks:
                            description: The present round of the stage's checks. Each binding has its cluster's results.
                            type: object
                            required:
                              - digest
                              - startedAt
                            properties:
                              digest:
                                description: Of the checks as they were when the round began. Other checks begin a new round.
                                type: string
                              startedAt:
                                description: When the round began. No earlier sample counts.
                                format: date-time
                                type: string
                              unknownSince:
                                description: Since when some query has given no result. The progress deadline counts from here.
                                format: date-time
                                type: string
                              overdue:
                                description: Clusters on which a check has had no result by the deadline. At most 100.
                                type: array
                                items:
                                  description: A name.
                                  type: string
                              passed:
                                description: Every check has held on every cluster for the whole soak.
                                type: boolean
                          unavailableSince:
                            description: "Of a complete stage: since when some cluster has not been available."
                            format: date-time
                            type: string
                    awaitingFix:
                      description: Clusters on an unfinished revision that have not been available since this one was made. Once one has
                        failed, it gets this revision out of turn.
                      type: array
                      items:
                        description: A name.
                        type: string
                    alreadyFailing:
                      description: "With onFailure Rollback: clusters that failed with the stable revision, and have not been available since.
                        A failed object there causes a rollback only at the progress deadline."
                      type: array
                      items:
                        description: A name.
                        type: string
                halt:
                  description: What has halted the rollout. No change to the set of clusters lifts a halt.
                  type: object
                  required:
                    - revision
                    - clusters
                  properties:
                    revision:
                      description: The revision that brought the change.
                      minimum: 0
                      type: integer
                    approval:
                      description: "Once a cluster has left: REVISION/ and this, added to skein.dev/approved, lets the rollout go on without
                        it."
                      type: string
                    clusters:
                      description: At most 100.
                      type: array
                      items:
                        description: A cluster that was given the revision, and has failed a check or not been available since.
                        type: object
                        required:
                          - name
                          - stage
                        properties:
                          name:
                            description: The cluster.
                            type: string
                          stage:
                            description: The stage that it was in.
                            type: string
                          unhealthy:
                            description: An object has failed there.
                            type: boolean
                          check:
                            description: A check that has failed there. It stays failed until the checks change or are retried.
                            type: object
                            required:
                              - name
                              - message
                              - digest
                            properties:
                              name:
                                description: The check.
                                type: string
                              message:
                                description: Its value, and the bound that this broke.
                                type: string
                              digest:
                                description: Of the stage's checks as they were.
                                type: string
                          left:
                            description: It is no longer chosen, is in another stage, or no longer runs what it failed with.
                            type: boolean
                          overrides:
                            description: A digest of the overrides that it had. Under others it cannot recover.
                            type: string
                          objects:
                            description: Divided objects that failed there. Without replicas of each it cannot recover.
                            type: array
                            items:
                              description: An object.
                              type: string
                timeline:
                  description: The latest steps of rollouts, oldest first.
                  type: array
                  items:
                    description: One step of a rollout.
                    type: object
                    required:
                      - time
                      - revision
                      - step
                    properties:
                      time:
                        description: When the hub recorded it.
                        format: date-time
                        type: string
                      revision:
                        description: The revision that was rolling out.
                        minimum: 0
                        type: integer
                      step:
                        type: string
                        description: What happened.
                        enum:
                          - RolloutStarted
                          - StageStarted
                          - StageFrozen
                          - StageSoaking
                          - ChecksPassed
                          - StageAwaitingApproval
                          - StageApproved
                          - StagePassed
                          - RolloutHalted
                          - RolloutResumed
                          - RolloutCompleted
                          - RolloutRolledBack
                      stage:
                        description: The stage that it happened in.
                        type: string
                      message:
                        description: The details.
                        type: string
                      claimedBy:
                        description: "For an approval: the user that the annotation skein.dev/approved-by named. The hub cannot verify it."
                        type: string
                pinned:
                  description: What an undo or a rollback still keeps from following the hub's objects.
                  type: object
                  required:
                    - count
                    - objects
                  properties:
                    count:
                      description: How many objects and hooks. More than are listed when the list was cut.
                      minimum: 0
                      type: integer
                    objects:
                      description: At most 100. Each stays as it is until it changes on the hub.
                      type: array
                      items:
                        description: An object, as group/Kind/namespace/name.
                        maxLength: 1024
                        type: string
                    overrides:
                      description: Earlier overrides hold until spec.overrides changes.
                      type: boolean
                    helmRelease:
                      description: This release's objects and hooks stay until Helm makes its next revision.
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
              default:
                observedGeneration: -1
