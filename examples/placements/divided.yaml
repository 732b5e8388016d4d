# east runs two replicas for each one on west.
apiVersion: skein.dev/v1alpha1
kind: Placement
metadata: {name: web}
spec:
  resources:
    - {apiVersion: apps/v1, kind: Deployment, name: web}
  clusters:
    names: [east, west]
  replicas:
    mode: Divide
    weights:
      - {clusters: {names: [east]}, weight: 2}
