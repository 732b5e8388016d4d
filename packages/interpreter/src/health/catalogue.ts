// The kinds that the general rule gets wrong, as data. Each entry states facts of its project's API.
// docs/reference/health.md lists every project here.

/** A test of one condition or field. A field is a path with dots, in which `[]` stands for each item of a list.
 * Its values match in any letter case, and may have `*`. A condition `is` a status, or `Absent`. */
export type Test =
  | { condition: string; is: string; reasons?: string[]; in?: string }
  | { field: string; is: (string | boolean)[] }
  | { field: string; set: boolean };

export interface Entry {
  /** `group/Kind`, where `*` stands for any text. The first entry that matches a kind is its entry. */
  kinds: string[];
  /** The first whose tests all pass answers. `Resting` is at rest by design. */
  checks?: [answer: 'Failed' | 'Progressing' | 'Resting' | 'Healthy', ...tests: Test[]][];
  /** If no check answers, the object is progressing until these pass. Then the general rule decides. */
  awaits?: Test[];
  /** The operator may never write a status. */
  statusOptional?: true;
  /** Its `status.parents` may still list parents that `spec.parentRefs` no longer names. */
  keepsFormerParents?: true;
}

const isTrue = (condition: string, ...reasons: string[]): Test & { condition: string } => ({
  condition,
  is: 'True',
  reasons,
});
const isFalse = (condition: string, ...reasons: string[]): Test & { condition: string } => ({
  condition,
  is: 'False',
  reasons,
});
const phase = (...is: string[]): Test => ({ field: 'status.phase', is });
const isOn = (field: string): Test => ({ field, is: [true] });
const under = (group: string, ...kinds: string[]): string[] => kinds.map((kind) => `${group}/${kind}`);

/** For projects in which `Ready` is Unknown while work goes on, and False only after a failure. */
const READY_OR_FAILED: Pick<Entry, 'checks' | 'awaits'> = {
  checks: [['Failed', isFalse('Ready')]],
  awaits: [isTrue('Ready')],
};

const GATEWAY = 'gateway.networking.*k8s.io';
const [PARENTS, LISTENERS, ANCESTORS] = ['status.parents[]', 'status.listeners[]', 'status.ancestors[]'];

export const CATALOGUE: Readonly<Record<string, Entry[]>> = {
  'Argo Rollouts': [
    {
      kinds: ['argoproj.io/Rollout'],
      checks: [
        ['Failed', phase('Degraded')],
        ['Failed', isTrue('InvalidSpec')],
        ['Failed', isFalse('Progressing', 'ProgressDeadlineExceeded', 'RolloutAborted')],
        // A canary that is paused at a step has not finished, so it is not at rest.
        ['Progressing', phase('Progressing', 'Paused')],
        ['Progressing', { field: 'status.pauseConditions', set: true }],
        ['Progressing', isTrue('Progressing', 'ReplicaSetUpdated')],
        ['Healthy', phase('Healthy')],
      ],
      awaits: [isTrue('Available')],
    },
    {
      kinds: under('argoproj.io', 'AnalysisRun', 'Experiment'),
      checks: [
        ['Failed', phase('Failed', 'Error', 'Inconclusive')],
        ['Healthy', phase('Successful')],
      ],
      awaits: [phase('Successful')],
    },
    { kinds: ['argoproj.io/*Template'], statusOptional: true },
  ],

  'cert-manager': [
    {
      kinds: ['cert-manager.io/Certificate'],
      checks: [
        ['Failed', isFalse('Ready'), isFalse('Issuing', 'Failed')],
        ['Progressing', isFalse('Ready'), isTrue('Issuing')],
        ['Failed', isFalse('Ready', 'Expired')],
      ],
      awaits: [isTrue('Ready')],
    },
    {
      kinds: ['cert-manager.io/CertificateRequest'],
      checks: [['Failed', isTrue('InvalidRequest')]],
      awaits: [isTrue('Ready')],
    },
    { kinds: under('cert-manager.io', 'Issuer', 'ClusterIssuer'), ...READY_OR_FAILED },
    {
      // In ACME, "ready" means that an order has yet to be finalized.
      kinds: ['acme.cert-manager.io/*'],
      checks: [['Failed', { field: 'status.state', is: ['invalid', 'expired', 'errored'] }]],
      awaits: [{ field: 'status.state', is: ['valid'] }],
    },
  ],

  CloudNativePG: [
    {
      kinds: ['postgresql.cnpg.io/Cluster'],
      checks: [
        ['Resting', isTrue('cnpg.io/hibernation')],
        ['Progressing', phase('Failing over')],
        [
          'Failed',
          phase(
            'Unable to create required cluster objects',
            'Cluster cannot proceed to reconciliation due to an unknown plugin being required',
            'Cluster cannot execute instance online upgrade due to missing architecture binary',
          ),
        ],
        ['Failed', { field: 'status.phase', is: ['*unrecoverable*', '*invalid*', '*error*'] }],
      ],
      awaits: [phase('Cluster in healthy state')],
    },
    {
      kinds: under('postgresql.cnpg.io', 'Database', 'Publication', 'Subscription'),
      checks: [['Failed', { field: 'status.applied', is: [false] }]],
      awaits: [isOn('status.applied')],
    },
    { kinds: ['postgresql.cnpg.io/Backup'], checks: [['Failed', phase('failed')]], awaits: [phase('completed')] },
    { kinds: under('postgresql.cnpg.io', 'ScheduledBackup', '*ImageCatalog'), statusOptional: true },
  ],

  'Cluster API': [
    { kinds: ['*cluster.x-k8s.io/*Template', '*cluster.x-k8s.io/*Identity'], statusOptional: true },
    {
      kinds: ['cluster.x-k8s.io/MachineHealthCheck'],
      checks: [['Failed', isFalse('RemediationAllowed')]],
    },
    {
      kinds: ['cluster.x-k8s.io/Machine'],
      checks: [
        ['Failed', phase('Failed')],
        ['Failed', { field: 'status.failureMessage', set: true }],
      ],
      // A machine that is Provisioned has not yet become a node.
      awaits: [phase('Running')],
    },
    {
      kinds: ['*cluster.x-k8s.io/*'],
      checks: [
        ['Resting', isOn('spec.paused')],
        ['Failed', { field: 'status.failureMessage', set: true }],
      ],
    },
  ],

  Crossplane: [
    {
      kinds: [
        ...under('*.crossplane.io', '*ProviderConfig', '*ProviderConfigUsage', 'StoreConfig'),
        ...under('*.upbound.io', '*ProviderConfig', '*ProviderConfigUsage', 'StoreConfig'),
        ...under('apiextensions.crossplane.io', 'Composition', 'CompositionRevision', 'EnvironmentConfig'),
        ...under('pkg.crossplane.io', '*Config', 'Lock'),
      ],
      statusOptional: true,
    },
    {
      kinds: under('pkg.crossplane.io', 'Provider', 'Configuration', 'Function'),
      // A package is also "unhealthy" while its Deployment starts.
      checks: [['Progressing', isFalse('Healthy')]],
      awaits: [isTrue('Installed'), isTrue('Healthy')],
    },
    { kinds: ['apiextensions.crossplane.io/CompositeResourceDefinition'], awaits: [isTrue('Established')] },
    { kinds: ['apiextensions.crossplane.io/*', 'pkg.crossplane.io/*', 'ops.crossplane.io/*'] },
    {
      kinds: ['*.crossplane.io/*', '*.upbound.io/*'],
      checks: [
        ['Resting', isFalse('Synced', 'ReconcilePaused')],
        ['Failed', isFalse('LastAsyncOperation')],
        // A managed resource is Synced before it is Ready.
        ['Progressing', isTrue('Synced'), { condition: 'Ready', is: 'Absent' }],
      ],
    },
  ],

  'External Secrets': [
    {
      kinds: under('external-secrets.io', 'ExternalSecret', 'PushSecret', 'SecretStore', 'ClusterSecretStore'),
      ...READY_OR_FAILED,
    },
    {
      kinds: under('external-secrets.io', 'ClusterExternalSecret', 'ClusterPushSecret'),
      checks: [['Failed', { field: 'status.failedNamespaces', set: true }]],
      awaits: [isTrue('Ready')],
    },
    { kinds: ['generators.external-secrets.io/*'], statusOptional: true },
  ],

  Flux: [
    { kinds: under('notification.toolkit.fluxcd.io', 'Alert', 'Provider'), statusOptional: true },
    {
      kinds: ['*.toolkit.fluxcd.io/*'],
      checks: [
        ['Resting', isOn('spec.suspend')],
        // A HelmRepository of this type is only data.
        ['Healthy', { field: 'spec.type', is: ['oci'] }],
        ['Progressing', isFalse('Ready', 'DependencyNotReady', 'SourceNotReady', 'Progressing')],
        ['Failed', isFalse('Ready')],
      ],
      awaits: [isTrue('Ready')],
    },
  ],

  'Gateway API': [
    { kinds: [`${GATEWAY}/ReferenceGrant`], statusOptional: true },
    {
      kinds: [`${GATEWAY}/GatewayClass`],
      checks: [
        ['Progressing', isFalse('Accepted', 'Pending', 'Waiting')],
        ['Failed', isFalse('Accepted')],
      ],
      awaits: [isTrue('Accepted')],
    },
    {
      kinds: under(GATEWAY, 'Gateway', '*ListenerSet'),
      checks: [
        ['Progressing', isFalse('Accepted', 'Pending', 'NotReconciled')],
        ['Failed', isFalse('Accepted')],
        ['Failed', isFalse('Programmed', 'Invalid', 'AddressNotUsable')],
        ['Failed', isFalse('ResolvedRefs')],
        ['Progressing', { ...isFalse('Accepted', 'Pending'), in: LISTENERS }],
        ['Failed', { ...isFalse('Accepted'), in: LISTENERS }],
        ['Failed', { ...isFalse('ResolvedRefs'), in: LISTENERS }],
        ['Failed', { ...isTrue('Conflicted'), in: LISTENERS }],
      ],
      awaits: [isTrue('Programmed')],
    },
    {
      kinds: [`${GATEWAY}/*Route`],
      checks: [
        ['Progressing', { ...isFalse('Accepted', 'Pending'), in: PARENTS }],
        ['Failed', { ...isFalse('Accepted'), in: PARENTS }],
        ['Failed', { ...isFalse('ResolvedRefs'), in: PARENTS }],
        ['Resting', { field: 'spec.parentRefs', set: false }, { field: 'status.parents', set: false }],
      ],
      awaits: [{ ...isTrue('Accepted'), in: PARENTS }],
      keepsFormerParents: true,
    },
    {
      // A policy gets a status only once a Gateway uses its target.
      kinds: [`${GATEWAY}/*Policy`],
      checks: [['Failed', { ...isFalse('Accepted'), in: ANCESTORS }]],
      statusOptional: true,
    },
  ],

  Istio: [
    {
      // istiod writes a status only if it is told to.
      kinds: ['networking.istio.io/*', 'security.istio.io/*', 'telemetry.istio.io/*', 'extensions.istio.io/*'],
      checks: [['Failed', { field: 'status.validationMessages[].level', is: ['Error'] }]],
      statusOptional: true,
    },
  ],

  KEDA: [
    {
      kinds: under('keda.sh', 'ScaledObject', 'ScaledJob'),
      checks: [
        ['Resting', isTrue('Paused')],
        ['Failed', isFalse('Ready')],
        ['Failed', isTrue('Fallback')],
      ],
      awaits: [isTrue('Ready')],
    },
    { kinds: ['keda.sh/*TriggerAuthentication'], statusOptional: true },
  ],

  Knative: [
    {
      kinds: [
        'serving.knative.dev/*',
        'eventing.knative.dev/*',
        'messaging.knative.dev/*',
        'sources.knative.dev/*',
        'flows.knative.dev/*',
      ],
      checks: [
        ['Failed', isFalse('Ready')],
        // A revision that is scaled to zero has no ready replicas.
        ['Healthy', isTrue('Ready')],
      ],
      awaits: [isTrue('Ready')],
    },
  ],

  Kubeflow: [
    {
      // Like a Job, a training job is healthy once it has succeeded.
      kinds: ['kubeflow.org/*Job', ...under('kubeflow.org', 'Experiment', 'Trial')],
      checks: [
        ['Failed', isTrue('Failed')],
        ['Healthy', isTrue('Succeeded')],
        ['Resting', isOn('spec.runPolicy.suspend'), isTrue('Suspended')],
      ],
      awaits: [isTrue('Succeeded')],
    },
    {
      kinds: ['trainer.kubeflow.org/TrainJob'],
      checks: [
        ['Failed', isTrue('Failed')],
        ['Healthy', isTrue('Complete')],
        ['Resting', isOn('spec.suspend'), isTrue('Suspended')],
      ],
      awaits: [isTrue('Complete')],
    },
    { kinds: ['trainer.kubeflow.org/*TrainingRuntime', 'kubeflow.org/PodDefault'], statusOptional: true },
  ],

  'Prometheus Operator': [
    {
      kinds: under('monitoring.coreos.com', 'Prometheus', 'PrometheusAgent', 'Alertmanager', 'ThanosRuler'),
      checks: [
        ['Resting', isOn('spec.paused')],
        ['Failed', isFalse('Reconciled')],
      ],
      awaits: [isTrue('Available')],
    },
    // Monitors, probes, rules and configurations get a status only behind a feature gate.
    { kinds: ['monitoring.coreos.com/*'], statusOptional: true },
  ],

  Strimzi: [
    { kinds: ['kafka.strimzi.io/KafkaNodePool'] },
    {
      kinds: ['kafka.strimzi.io/*'],
      checks: [
        ['Resting', isTrue('ReconciliationPaused')],
        // A rebalance waits here for someone to approve it.
        ['Resting', isTrue('ProposalReady')],
        ['Progressing', isTrue('NotReady', 'Creating')],
        ['Failed', isTrue('NotReady')],
        ['Failed', isFalse('Ready', 'KafkaError', 'InternalError', 'NotSupported', 'ResourceConflict')],
      ],
      awaits: [isTrue('Ready')],
    },
  ],

  // These have a status subresource, and often or always stay without a status.
  Cilium: [{ kinds: ['cilium.io/*NetworkPolicy'], statusOptional: true }],
  'Envoy Gateway': [{ kinds: ['gateway.envoyproxy.io/*'], statusOptional: true }],
  'Google Kubernetes Engine': [
    { kinds: ['cloud.google.com/BackendConfig', 'networking.gke.io/FrontendConfig'], statusOptional: true },
  ],
  MetalLB: [{ kinds: ['metallb.io/*'], statusOptional: true }],
  'Secrets Store CSI Driver': [{ kinds: ['secrets-store.csi.x-k8s.io/SecretProviderClass'], statusOptional: true }],
};
