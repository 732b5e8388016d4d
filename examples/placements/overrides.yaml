# Every cluster learns its own name and region. Production runs more replicas.
apiVersion: skein.dev/v1alpha1
kind: Placement
metadata: {name: web}
spec:
  resources:
    - {apiVersion: apps/v1, kind: Deployment, name: web}
  overrides:
    - resources: [{kind: Deployment}]
      patch:
        spec:
          template:
            spec:
              containers:
                - name: app
                  env:
                    - {name: CLUSTER, value: "${cluster.name}"}
                    - {name: REGION, value: "${cluster.labels.region}"}
    - clusters:
        selector:
          matchLabels: {env: prod}
      resources: [{kind: Deployment}]
      jsonPatch:
        - {op: replace, path: /spec/replicas, value: 5}
