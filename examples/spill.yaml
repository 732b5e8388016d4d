# What "kubectl skein demo --show spill" applies to its hub: one autoscaler that fills east, and then spills into west.
apiVersion: v1
kind: Namespace
metadata:
  name: demo
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  namespace: demo
spec:
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      containers:
        - name: shop
          image: example.com/shop:1.0
          resources:
            requests: { cpu: 500m }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: shop
  namespace: demo
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 50 }
  behavior:
    # This and returnAfter are 5 minutes by default, which suits a real load.
    scaleDown: { stabilizationWindowSeconds: 10 }
---
apiVersion: skein.dev/v1alpha1
kind: Placement
metadata:
  name: shop
  namespace: demo
spec:
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: shop }
  includeRelated: [HorizontalPodAutoscaler]
  clusters:
    prefer:
      - names: [east]
      - names: [west]
    returnAfter: 10s
  replicas:
    mode: Divide
