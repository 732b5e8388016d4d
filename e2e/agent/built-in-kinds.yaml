# One object of each built-in kind that can be placed, written with what API servers and controllers like to change.
apiVersion: v1
kind: Namespace
metadata: { name: kinds }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: a, namespace: kinds }
data: { empty: '' }
binaryData: { bytes: AAEC }
immutable: true
---
apiVersion: v1
kind: Secret
metadata: { name: a, namespace: kinds }
stringData: { key: value }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: a, namespace: kinds }
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata: { name: token, namespace: kinds, annotations: { kubernetes.io/service-account.name: a } }
---
apiVersion: v1
kind: Service
metadata: { name: balanced, namespace: kinds }
spec: { type: LoadBalancer, externalTrafficPolicy: Local, selector: { app: a }, ports: [{ port: 80 }] }
---
apiVersion: v1
kind: Service
metadata: { name: headless, namespace: kinds }
spec: { clusterIP: None, ports: [{ name: tcp, port: 53 }, { name: udp, port: 53, protocol: UDP }] }
---
apiVersion: v1
kind: Service
metadata: { name: external, namespace: kinds }
spec: { type: ExternalName, externalName: example.com }
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: a, namespace: kinds, labels: { kubernetes.io/service-name: headless } }
addressType: IPv4
endpoints: [{ addresses: [192.0.2.1] }]
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: kinds }
spec:
  { storageClassName: kinds, accessModes: [ReadWriteOnce], capacity: { storage: 1024Mi }, hostPath: { path: /data } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: a, namespace: kinds }
spec: { storageClassName: kinds, accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: v1
kind: LimitRange
metadata: { name: a, namespace: kinds }
spec: { limits: [{ type: Container, default: { cpu: 0.5 } }] }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: a, namespace: kinds }
spec: { hard: { count/leases.coordination.k8s.io: 1000 } }
---
apiVersion: v1
kind: Pod
metadata: { name: a, namespace: kinds }
spec: { serviceAccountName: a, containers: [{ name: app, image: app }] }
---
apiVersion: v1
kind: PodTemplate
metadata: { name: a, namespace: kinds }
template: { spec: { containers: [{ name: app, image: app }] } }
---
apiVersion: v1
kind: ReplicationController
metadata: { name: a, namespace: kinds }
spec: { template: { metadata: { labels: { app: rc } }, spec: { containers: [{ name: app, image: app }] } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: a, namespace: kinds }
spec:
  selector: { matchLabels: { app: a } }
  template:
    metadata: { labels: { app: a } }
    spec:
      containers: [{ name: app, image: app, env: [{ name: A, value: '' }], resources: { limits: { cpu: 1000m } } }]
      volumes: [{ name: scratch, emptyDir: {} }]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: a, namespace: kinds }
spec:
  selector: { matchLabels: { app: rs } }
  template: { metadata: { labels: { app: rs } }, spec: { containers: [{ name: app, image: app }] } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: a, namespace: kinds }
spec:
  serviceName: headless
  selector: { matchLabels: { app: sts } }
  template: { metadata: { labels: { app: sts } }, spec: { containers: [{ name: app, image: app }] } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: a, namespace: kinds }
spec:
  selector: { matchLabels: { app: ds } }
  template: { metadata: { labels: { app: ds } }, spec: { containers: [{ name: app, image: app }] } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: a, namespace: kinds }
spec: { template: { spec: { restartPolicy: Never, containers: [{ name: app, image: app }] } } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: a, namespace: kinds }
spec:
  schedule: '@yearly'
  jobTemplate: { spec: { template: { spec: { restartPolicy: Never, containers: [{ name: app, image: app }] } } } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: a, namespace: kinds }
spec: { scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: a }, maxReplicas: 3, behavior: { scaleUp: {} } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: a, namespace: kinds }
spec: { maxUnavailable: 50%, selector: {} }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: a, namespace: kinds }
spec: { podSelector: {}, ingress: [{ from: [{ podSelector: {} }], ports: [{ port: 80 }] }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: a, namespace: kinds }
spec: { defaultBackend: { service: { name: balanced, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: kinds }
spec: { controller: example.com/ingress }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'system:a b', namespace: kinds }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: a, namespace: kinds }
roleRef: { kind: Role, name: 'system:a b' }
subjects: [{ kind: User, name: pat }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: kinds }
aggregationRule: { clusterRoleSelectors: [{ matchLabels: { rbac.authorization.k8s.io/aggregate-to-view: 'true' } }] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: kinds }
roleRef: { kind: ClusterRole, name: kinds }
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: kinds }
value: 0
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: kinds }
provisioner: example.com/disk
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: kinds }
spec: {}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: { name: kinds }
handler: runc
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: { name: kinds }
spec: { type: Limited, limited: { limitResponse: { type: Reject } } }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: { name: kinds }
spec: { priorityLevelConfiguration: { name: kinds } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: kinds }
webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: { service: { namespace: kinds, name: balanced } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: kinds }
webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: { service: { namespace: kinds, name: balanced } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: kinds }
spec:
  matchConstraints: { resourceRules: [{ apiGroups: [a.example.com], apiVersions: [v1], operations: [CREATE], resources: [as] }] }
  validations: [{ expression: 'true' }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: kinds }
spec: { policyName: kinds, validationActions: [Warn] }
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v1.kinds.example.com }
spec: { group: kinds.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100 }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: kinds.crd.example.com }
spec:
  group: crd.example.com
  scope: Cluster
  names: { kind: Kind, plural: kinds }
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
