# One copy, on any cluster. Another takes over when that one has been unreachable for five minutes.
apiVersion: skein.dev/v1alpha1
kind: Placement
metadata: {name: web}
spec:
  resources:
    - {apiVersion: apps/v1, kind: Deployment, name: web}
  clusters:
    count: 1
  failover:
    after: 5m
