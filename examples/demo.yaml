# What "kubectl skein demo" applies to its hub: an ordinary Deployment and ConfigMap, and a Placement for them.
apiVersion: v1
kind: Namespace
metadata:
  name: demo
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: demo
data:
  GREETING: hello
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: demo
spec:
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: nginx:1.27
          envFrom:
            - configMapRef: { name: web }
---
# No clusters are named, so it goes to all of them. The ConfigMap follows, because the Deployment refers to it.
apiVersion: skein.dev/v1alpha1
kind: Placement
metadata:
  name: web
  namespace: demo
spec:
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: web }
