# Generated from packages/common/src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcetypes.skein.dev
spec:
  group: skein.dev
  scope: Cluster
  names:
    kind: ResourceType
    plural: resourcetypes
    singular: resourcetype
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
          jsonPath: .status.kind
        - name: Hub
          type: string
          jsonPath: .status.hub
        - name: Overall
          type: string
          jsonPath: .status.overall
        - name: Clusters
          type: string
          jsonPath: .status.summary
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Where a type that some placement selects is served. The hub writes it.
          properties:
            status:
              description: Where the type is served.
              type: object
              required:
                - group
                - kind
                - versions
                - overall
                - hub
                - summary
                - clusters
              properties:
                group:
                  description: The API group; empty for the core group.
                  type: string
                kind:
                  description: The kind.
                  type: string
                versions:
                  description: The versions that placements send.
                  type: array
                  items:
                    description: A version.
                    type: string
                overall:
                  type: string
                  description: Over all member clusters.
                  enum:
                    - PresentInAllClusters
                    - NotPresentInAllClusters
                    - Unknown
                hub:
                  type: string
                  description: On the hub.
                  enum:
                    - Present
                    - NotPresent
                    - VersionNotServed
                    - Unknown
                summary:
                  description: The clusters that lack it, in brief.
                  type: string
                clusters:
                  description: Up to 1,000 clusters by name. When there are more, those with a problem are kept.
                  type: array
                  items:
                    description: The type on one cluster.
                    type: object
                    required:
                      - name
                      - state
                    properties:
                      name:
                        description: The MemberCluster.
                        type: string
                      state:
                        type: string
                        description: Unknown means that the cluster is offline or its discovery fails.
                        enum:
                          - Present
                          - NotPresent
                          - VersionNotServed
                          - Unknown
                      versions:
                        description: The versions that it serves.
                        type: array
                        items:
                          description: A version.
                          type: string
                truncated:
                  description: Not every cluster is listed.
                  type: boolean
