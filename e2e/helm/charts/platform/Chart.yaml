apiVersion: v2
name: platform
description: A chart with a CRD, cluster-scoped objects, a Role in kube-system and an APIService.
version: 1.0.0
