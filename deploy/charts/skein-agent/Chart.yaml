apiVersion: v2
name: skein-agent
description: The Skein agent, which joins a cluster to a hub and applies what is placed there.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.29.0-0'
keywords: [multi-cluster, fleet]
