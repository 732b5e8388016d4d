# Apply this to a region's hub. It sends all that the parent places there on to every cluster of the region.
apiVersion: skein.dev/v1alpha1
kind: ClusterPlacement
metadata:
  name: from-parent
spec:
  resources:
    # What the parent manages.
    - labelSelector:
        matchExpressions: [{ key: skein.dev/hub, operator: Exists }]
      namespaceOnly: true
    # Its hooks, and what it has let go of and kept. Without this entry, Keep at the top would delete from the clusters.
    - labelSelector:
        matchExpressions: [{ key: skein.dev/released-by, operator: Exists }]
      namespaceOnly: true
