// The defaults of built-in kinds that need a rule: those that differ between clusters, those that follow from another
// field, and those of fields so recent that a member may lack them. The rest are the same everywhere.
import { getAt, groupKindOf, type KubeObject } from '@skein/kube';
import { toRules, type Rule, type Rules } from './rules.ts';

type Entry = readonly [pattern: string, rule: Rule];
type Fields = Record<string, unknown>;

const ADMITTED: Rule = { by: 'Admission' };
const LIMIT_RANGED: Rule = {
  by: 'Admission',
  when: ({ metadata }) => metadata.annotations?.['kubernetes.io/limit-ranger'] !== undefined,
};

function always(value: unknown): Rule {
  return { by: 'Kubernetes', value: () => value };
}

function follows(from: string, value: (sibling: unknown) => unknown): Rule {
  return { by: 'Kubernetes', from, value: (parent) => value(parent[from]) };
}

/** A default that some of its siblings' values rule out. */
function refused(value: unknown, refusedIn: (parent: Fields) => boolean): Rule {
  return { by: 'Kubernetes', value: () => value, refusedIn };
}

const isNotRolling = ({ type = 'RollingUpdate' }: Fields): boolean => type !== 'RollingUpdate';
const hasItems = (list: unknown): boolean => Array.isArray(list) && list.length > 0;

function isInternal({ type = 'ClusterIP', externalIPs }: Fields): boolean {
  return type === 'ExternalName' || (type === 'ClusterIP' && !hasItems(externalIPs));
}

function pullPolicy(image: unknown): string {
  const [name = '', digest] = String(image).split('@');
  const tag = /:([^:/]+)$/.exec(name)?.[1];
  return tag === 'latest' || (tag === undefined && digest === undefined) ? 'Always' : 'IfNotPresent';
}

function inContainers(podSpec: string, entries: readonly Entry[]): Entry[] {
  return ['containers', 'initContainers'].flatMap((list) =>
    entries.map(([path, rule]): Entry => [`${podSpec}/${list}/*${path}`, rule]),
  );
}

function podSpecAt(podSpec: string): Entry[] {
  return [
    ...inContainers(podSpec, [['/imagePullPolicy', follows('image', pullPolicy)]]),
    [`${podSpec}/volumes/*/image/pullPolicy`, follows('reference', pullPolicy)],
    [`${podSpec}/serviceAccount`, follows('serviceAccountName', (name) => name)],
  ];
}

const TEMPLATE = podSpecAt('/spec/template/spec');

const SUBJECTS: Entry[] = [
  ['/subjects/*/apiGroup', refused('rbac.authorization.k8s.io', ({ kind }) => kind === 'ServiceAccount')],
];

const ENTRIES: Record<string, Entry[]> = {
  '/Pod': [
    ['/spec/priorityClassName', ADMITTED],
    ['/spec/imagePullSecrets', ADMITTED],
    ['/spec/tolerations', ADMITTED],
    ['/spec/nodeSelector', { by: 'Admission', when: (pod) => getAt(pod, '/spec/runtimeClassName') !== undefined }],
    ...podSpecAt('/spec'),
    ...inContainers('/spec', [
      ['/resources/limits', LIMIT_RANGED],
      ['/resources/requests', LIMIT_RANGED],
      ['/resources/limits/*', LIMIT_RANGED],
      ['/resources/requests/*', LIMIT_RANGED],
      ['/resources/requests', follows('limits', (limits) => limits)],
    ]),
  ],
  '/PersistentVolumeClaim': [['/spec/storageClassName', ADMITTED]],
  '/PodTemplate': podSpecAt('/template/spec'),
  '/ReplicationController': TEMPLATE,
  '/Service': [
    ['/spec/ports/*/targetPort', follows('port', (port) => port)],
    ['/spec/externalTrafficPolicy', refused('Cluster', isInternal)],
    ['/spec/allocateLoadBalancerNodePorts', refused(true, ({ type }) => type !== 'LoadBalancer')],
    ['/spec/internalTrafficPolicy', follows('type', (type) => (type === 'ExternalName' ? undefined : 'Cluster'))],
    ['/spec/ipFamilyPolicy', refused('SingleStack', ({ type }) => type === 'ExternalName')],
    // For a headless Service without a selector.
    ['/spec/ipFamilyPolicy', refused('RequireDualStack', ({ type }) => type === 'ExternalName')],
  ],
  'apps/Deployment': [
    ...TEMPLATE,
    ['/spec/strategy/rollingUpdate', refused({ maxSurge: '25%', maxUnavailable: '25%' }, isNotRolling)],
  ],
  'apps/ReplicaSet': TEMPLATE,
  'apps/StatefulSet': [
    ...TEMPLATE,
    ['/spec/updateStrategy/rollingUpdate', refused({ partition: 0 }, isNotRolling)],
    ['/spec/updateStrategy/rollingUpdate', refused({ partition: 0, maxUnavailable: 1 }, isNotRolling)],
    ['/spec/updateStrategy/rollingUpdate/maxUnavailable', always(1)],
    ['/spec/persistentVolumeClaimRetentionPolicy', always({ whenDeleted: 'Retain', whenScaled: 'Retain' })],
  ],
  'apps/DaemonSet': [
    ...TEMPLATE,
    [
      '/spec/updateStrategy/rollingUpdate',
      follows('type', (type) => (type === 'OnDelete' ? undefined : { maxSurge: 0, maxUnavailable: 1 })),
    ],
  ],
  'batch/Job': [
    ...TEMPLATE,
    ['/spec/completions', follows('parallelism', (parallelism = 1) => (parallelism === 1 ? 1 : undefined))],
    ['/spec/backoffLimit', follows('backoffLimitPerIndex', (perIndex) => (perIndex === undefined ? 6 : 2 ** 31 - 1))],
    ['/spec/podReplacementPolicy', refused('TerminatingOrFailed', ({ podFailurePolicy }) => Boolean(podFailurePolicy))],
    ['/spec/podReplacementPolicy', follows('podFailurePolicy', (policy) => policy && 'Failed')],
  ],
  'batch/CronJob': podSpecAt('/spec/jobTemplate/spec/template/spec'),
  'networking.k8s.io/Ingress': [['/spec/ingressClassName', ADMITTED]],
  'networking.k8s.io/NetworkPolicy': [
    ['/spec/policyTypes', follows('egress', (egress) => (hasItems(egress) ? ['Ingress', 'Egress'] : ['Ingress']))],
  ],
  'rbac.authorization.k8s.io/RoleBinding': SUBJECTS,
  'rbac.authorization.k8s.io/ClusterRoleBinding': SUBJECTS,
  'storage.k8s.io/CSIDriver': [['/spec/seLinuxMount', always(false)]],
};

const RULES = new Map(Object.entries(ENTRIES).map(([groupKind, entries]) => [groupKind, toRules(entries)]));

export function builtInRules(object: KubeObject): Rules | undefined {
  return RULES.get(groupKindOf(object));
}
