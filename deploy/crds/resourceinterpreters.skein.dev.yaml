# Generated from packages/common/src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceinterpreters.skein.dev
spec:
  group: skein.dev
  scope: Cluster
  names:
    kind: ResourceInterpreter
    plural: resourceinterpreters
    singular: resourceinterpreter
    categories:
      - skein
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Kind
          type: string
          jsonPath: .spec.target.kind
        - name: API version
          type: string
          jsonPath: .spec.target.apiVersion
        - name: Valid
          type: string
          jsonPath: .status.conditions[?(@.type=="Valid")].status
        - name: Failing
          type: string
          jsonPath: .status.conditions[?(@.type=="Failing")].status
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Failing")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: "What a kind means: its health, status, replicas and dependencies."
          properties:
            spec:
              description: Each operation may be given in one form only.
              type: object
              required:
                - target
              properties:
                target:
                  description: The kind that this describes. It also serves versions of the kind that have no interpreter of their own. An
                    exact kind wins over a wildcard.
                  x-kubernetes-validations:
                    - rule: self.apiVersion != 'v1' || self.kind != 'Secret'
                      message: Secrets are never shown to interpreters
                  type: object
                  required:
                    - apiVersion
                    - kind
                  properties:
                    apiVersion:
                      description: Such as example.com/v1. A * in the group stands for any characters, and the version may be *.
                      pattern: ^(([a-z0-9.*-]+/)?[a-z][a-z0-9-]*|[a-z0-9.*-]+/[*])$
                      maxLength: 317
                      type: string
                    kind:
                      description: Such as Database. A * stands for any characters.
                      minLength: 1
                      maxLength: 63
                      type: string
                statusPaths:
                  description: Where the kind keeps its status. Only these are written, and none is placed. Default /status.
                  minItems: 1
                  maxItems: 8
                  type: array
                  items:
                    description: A JSON Pointer.
                    pattern: ^(/[^/]+)+$
                    maxLength: 256
                    x-kubernetes-validations:
                      - rule: "!self.matches('^/((apiVersion|kind|metadata)(/.*)?|spec)$')"
                        message: a status path cannot be /spec, nor lie in apiVersion, kind or metadata
                    type: string
                rules:
                  type: object
                  description: Interpretation with no code.
                  properties:
                    status:
                      description: Fields that no rule names are merged as for any kind.
                      minItems: 1
                      maxItems: 64
                      type: array
                      items:
                        description: How one field of the members' statuses becomes the hub's.
                        x-kubernetes-validations:
                          - rule: (self.merge == 'Worst') == has(self.worstFirst)
                            message: "worstFirst goes with merge: Worst, and Worst needs it"
                        type: object
                        required:
                          - path
                          - merge
                        properties:
                          path:
                            description: The field, such as /status/readyShards. A JSON Pointer.
                            pattern: ^(/[^/]+)+$
                            maxLength: 256
                            type: string
                          merge:
                            type: string
                            description: Latest is for times, Union for lists.
                            enum:
                              - Sum
                              - Min
                              - Max
                              - Union
                              - Latest
                              - Worst
                          worstFirst:
                            description: "For Worst: the values in order. One not listed is worse than all."
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              description: A value.
                              maxLength: 256
                              type: string
                    health:
                      type: object
                      description: When the object is healthy on a member.
                      properties:
                        condition:
                          description: The type of a condition that must be True.
                          minLength: 1
                          maxLength: 316
                          type: string
                        path:
                          description: "Instead of a condition: a field. A JSON Pointer."
                          pattern: ^(/[^/]+)+$
                          maxLength: 256
                          type: string
                        healthy:
                          description: The values of that field that are healthy.
                          minItems: 1
                          maxItems: 64
                          type: array
                          items:
                            description: A value.
                            maxLength: 256
                            type: string
                        failed:
                          description: The values of that field that mean it has failed. Any other is progressing.
                          minItems: 1
                          maxItems: 64
                          type: array
                          items:
                            description: A value.
                            maxLength: 256
                            type: string
                        statusOptional:
                          description: An object with no status is healthy. Given alone, it leaves any other object to the usual rule.
                          type: boolean
                      x-kubernetes-validations:
                        - rule: "has(self.condition) ? !has(self.path) : has(self.path) || has(self.statusOptional)"
                          message: give either condition or path, or only statusOptional
                        - rule: has(self.path) == has(self.healthy)
                          message: path and healthy go together
                        - rule: has(self.path) || !has(self.failed)
                          message: failed needs path
                    replicasPath:
                      description: Where the number of replicas is. A JSON Pointer.
                      pattern: ^(/[^/]+)+$
                      maxLength: 256
                      type: string
                    counts:
                      description: Counts that are divided with the replicas.
                      minItems: 1
                      maxItems: 16
                      type: array
                      items:
                        description: A field that counts some of the object's replicas. A percentage in it is left as it is.
                        type: object
                        required:
                          - path
                          - type
                        properties:
                          path:
                            description: The field, such as /spec/maxUnavailable. A JSON Pointer.
                            pattern: ^(/[^/]+)+$
                            maxLength: 256
                            type: string
                          type:
                            type: string
                            description: "Partition: the first so many are not updated. Maximum: each cluster is allowed at least 1. Minimum: so
                              many must stay, and each cluster can spare one if the whole can."
                            enum:
                              - Partition
                              - Maximum
                              - Minimum
                    podTemplatePath:
                      description: A pod template, whose ConfigMaps, Secrets, account and claims are dependencies. A JSON Pointer.
                      pattern: ^(/[^/]+)+$
                      maxLength: 256
                      type: string
                    dependencies:
                      description: Other dependencies.
                      minItems: 1
                      maxItems: 64
                      type: array
                      items:
                        description: An object in the same namespace that a field names.
                        type: object
                        required:
                          - apiVersion
                          - kind
                          - namePath
                        properties:
                          apiVersion:
                            description: Such as example.com/v1.
                            pattern: ^([a-z0-9.-]+/)?[a-z][a-z0-9-]*$
                            maxLength: 317
                            type: string
                          kind:
                            description: Such as Database.
                            minLength: 1
                            maxLength: 63
                            type: string
                          namePath:
                            description: The field that holds its name. A JSON Pointer.
                            pattern: ^(/[^/]+)+$
                            maxLength: 256
                            type: string
                lua:
                  type: object
                  description: A Lua 5.1 script for each operation.
                  properties:
                    interpretStatus:
                      description: Defines ReflectStatus(object), which returns a table.
                      minLength: 1
                      maxLength: 262144
                      type: string
                    interpretHealth:
                      description: Defines InterpretHealth(object), which returns a boolean, or a table of health and message.
                      minLength: 1
                      maxLength: 262144
                      type: string
                    aggregateStatus:
                      description: Defines AggregateStatus(object, items), which returns the object.
                      minLength: 1
                      maxLength: 262144
                      type: string
                    interpretReplica:
                      description: Defines GetReplicas(object), which returns a number, and requirements or nil.
                      minLength: 1
                      maxLength: 262144
                      type: string
                    reviseReplica:
                      description: Defines ReviseReplica(object, replicas), which returns the object.
                      minLength: 1
                      maxLength: 262144
                      type: string
                    interpretDependency:
                      description: Defines GetDependencies(object), which returns a list.
                      minLength: 1
                      maxLength: 262144
                      type: string
                argoCD:
                  description: A check in the form that Argo CD has.
                  type: object
                  required:
                    - health
                  properties:
                    health:
                      description: A Lua script that reads the global obj, and returns a table of status and message.
                      minLength: 1
                      maxLength: 262144
                      type: string
                cel:
                  description: Interpretation in the Common Expression Language.
                  type: object
                  required:
                    - health
                  properties:
                    health:
                      description: Expressions over the object's top-level fields, as in Flux's healthCheckExprs.
                      type: object
                      required:
                        - current
                      properties:
                        inProgress:
                          description: Tried first. While it is true, the object is progressing.
                          minLength: 1
                          maxLength: 16384
                          type: string
                        failed:
                          description: Tried second. When it is true, the object has failed.
                          minLength: 1
                          maxLength: 16384
                          type: string
                        current:
                          description: Tried last. When it is true, the object is healthy. Otherwise it is progressing.
                          minLength: 1
                          maxLength: 16384
                          type: string
                webhook:
                  description: A server that answers over HTTPS.
                  type: object
                  required:
                    - clientConfig
                    - operations
                  properties:
                    clientConfig:
                      type: object
                      description: How to reach it.
                      properties:
                        url:
                          description: An https URL.
                          pattern: ^https://
                          maxLength: 2048
                          type: string
                        service:
                          description: A Service of the cluster in which skein-hub runs.
                          type: object
                          required:
                            - namespace
                            - name
                          properties:
                            namespace:
                              description: Its namespace.
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              maxLength: 63
                              type: string
                            name:
                              description: Its name.
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              maxLength: 63
                              type: string
                            port:
                              description: Default 443.
                              minimum: 1
                              maximum: 65535
                              type: integer
                            path:
                              description: The path of the URL.
                              pattern: ^/
                              maxLength: 2048
                              type: string
                        caBundle:
                          description: "The PEM certificates to trust, in base64. Default: the usual public ones."
                          format: byte
                          type: string
                      x-kubernetes-validations:
                        - rule: has(self.url) != has(self.service)
                          message: give either url or service
                    operations:
                      description: What it is asked.
                      minItems: 1
                      maxItems: 6
                      type: array
                      items:
                        type: string
                        description: An operation.
                        enum:
                          - InterpretStatus
                          - InterpretHealth
                          - AggregateStatus
                          - InterpretReplica
                          - ReviseReplica
                          - InterpretDependency
                    timeoutSeconds:
                      description: How long it may take.
                      minimum: 1
                      maximum: 30
                      default: 10
                      type: integer
            status:
              type: object
              description: Whether it works.
              properties:
                observedGeneration:
                  description: The generation that this describes.
                  minimum: 0
                  type: integer
                conditions:
                  description: Valid, and Failing while a script or webhook fails.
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
          required:
            - spec
