# The roles of the people who use a hub. The chart installs them, with rbac.aggregateToDefaultRoles in place of the
# labels' values. The demo applies this file as it is, and so can you where the hub runs without the chart.
apiVersion: v1
kind: List
items:
  # The hub's version, address, CA and leader, which the plugin shows to anyone who can sign in.
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: skein-hub-info, namespace: skein-system}
    rules:
      - {apiGroups: [""], resources: [configmaps], resourceNames: [skein-hub-info], verbs: [get]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: skein-hub-info, namespace: skein-system}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: skein-hub-info}
    subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}]

  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: skein-viewer
      labels:
        rbac.authorization.k8s.io/aggregate-to-view: "true"
    rules:
      - {apiGroups: [skein.dev], resources: ["*"], verbs: [get, list, watch]}
  # Nothing cluster-scoped: who can write a ClusterPlacement or a MemberCluster commands the whole fleet.
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: skein-editor
      labels:
        rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rules:
      - {apiGroups: [skein.dev], resources: ["*"], verbs: [get, list, watch]}
      - {apiGroups: [skein.dev], resources: [placements], verbs: [create, update, patch, delete, deletecollection]}
      - {apiGroups: [skein.dev], resources: [placementbindings], verbs: [update, patch]}
