# What "kubectl skein demo --show rollback" applies to its hub: a canary that must keep its error rate low, or go back.
apiVersion: v1
kind: Namespace
metadata:
  name: demo
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: demo
spec:
  replicas: 2
  selector:
    matchLabels: { app: checkout }
  template:
    metadata:
      labels: { app: checkout }
    spec:
      containers:
        - name: checkout
          image: example.com/checkout:1.0
---
apiVersion: skein.dev/v1alpha1
kind: Placement
metadata:
  name: checkout
  namespace: demo
spec:
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: checkout }
  rollout:
    onFailure: Rollback
    stages:
      - name: canary
        clusters:
          selector:
            matchLabels: { env: staging }
        soak: 20s
        checks:
          - name: errors
            promql: sum(rate(http_requests_total{code="500"}[4s])) / sum(rate(http_requests_total[4s]))
            max: "0.05"
            interval: 1s
      - name: production
        clusters:
          selector:
            matchLabels: { env: prod }
