apiVersion: v2
name: skein-hub
description: The Skein hub, where you apply objects that run on many clusters.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.29.0-0'
keywords: [multi-cluster, fleet]
