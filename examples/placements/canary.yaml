# Each revision goes to east first, and to the rest, one at a time, once it has soaked there and someone approves.
apiVersion: skein.dev/v1alpha1
kind: Placement
metadata: {name: web}
spec:
  resources:
    - {apiVersion: apps/v1, kind: Deployment, name: web}
  rollout:
    maxUnavailable: 1
    progressDeadline: 10m
    stages:
      - name: canary
        clusters: {names: [east]}
        soak: 3s # Minutes, in earnest.
        approval: Manual
