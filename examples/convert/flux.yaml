# Health checks as Flux keeps them. `kubectl skein convert -f` turns each into a ResourceInterpreter.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: kitchen
spec:
  interval: 10m
  prune: true
  sourceRef: { kind: GitRepository, name: kitchen }
  healthCheckExprs:
    - apiVersion: kitchen.example.com/v1
      kind: Fridge
      failed: status.degrees > 10
      current: status.degrees <= spec.degrees
