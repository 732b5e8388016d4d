# A Database keeps its status in .state. No code is needed to say how it adds up.
apiVersion: skein.dev/v1alpha1
kind: ResourceInterpreter
metadata:
  name: databases
spec:
  target: { apiVersion: example.com/v1, kind: Database }
  statusPaths: [/state]
  rules:
    status:
      - { path: /state/readyShards, merge: Sum }
      - { path: /state/endpoints, merge: Union }
      - { path: /state/lastBackup, merge: Latest }
      - { path: /state/phase, merge: Worst, worstFirst: [Failed, Starting, Serving] }
    health: { path: /state/phase, healthy: [Serving], failed: [Failed] }
    replicasPath: /spec/shards
    dependencies:
      - { apiVersion: v1, kind: Secret, namePath: /spec/passwordSecret }
