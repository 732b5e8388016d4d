import {
  CAPABILITIES,
  CLUSTER_PLACEMENTS,
  GROUP,
  hasTenantRule,
  HUB_IDENTITY_SECRET,
  HUB_NAMESPACE,
  listSome,
  MEMBER_CLUSTERS,
  readHubInfo,
  releaseOf,
  serviceAccountUser,
  TENANT_RULES,
  type MemberCluster,
  type Placement,
} from '@skein/common';
import type { KubeClient, KubeObject, ResourceRef } from '@skein/kube';
import pLimit from 'p-limit';
import { ifPermitted } from '../../fleet/records.ts';
import { pass, warning, type Check } from './result.ts';

export const checkTenantRules: Check = async (client) => {
  const [info, clusters = []] = await Promise.all([
    readHubInfo(client),
    client.list<MemberCluster>(MEMBER_CLUSTERS).catch(ifPermitted),
  ]);
  const off = TENANT_RULES.filter((rule) => !hasTenantRule(info, rule));
  if (off.length > 0) {
    return warning(
      `Off: ${off.join(', ')}. If teams share this hub, see what each takes away in the manual's "Share a hub", and set the chart's tenants.rules=all.`,
    );
  }
  const old = clusters.filter(
    ({ status }) => status?.agentVersion && !status.agentCapabilities?.includes(CAPABILITIES.tenancy),
  );
  if (old.length === 0) return pass('All are on.');
  return warning(
    `The agents on ${listSome(old.map(({ metadata }) => metadata.name))} are too old to let ClusterPlacements win and to label namespaces. Upgrade them.`,
  );
};

interface Subject {
  kind: 'ServiceAccount' | 'User' | 'Group';
  name: string;
  namespace?: string;
}

function bindingType(kind: string, namespaced: boolean): ResourceRef {
  return { apiVersion: 'rbac.authorization.k8s.io/v1', kind, plural: `${kind.toLowerCase()}s`, namespaced };
}

/** The chart's bindings for the hub and for its administrators. */
const OWN_BINDINGS = ['skein-hub', 'skein-admins'];
const REVIEWS_AT_ONCE = 8;
const READS = [{ verb: 'get', name: HUB_IDENTITY_SECRET }, { verb: 'list' }, { verb: 'watch' }];
const WRITES = [{ verb: 'create' }, { verb: 'update' }, { verb: 'patch' }];
const ADMINISTERS = [{ group: GROUP, resource: CLUSTER_PLACEMENTS.plural, verb: 'create' }];

/** The resource attributes of a SubjectAccessReview. */
type Action = Partial<Record<'group' | 'resource' | 'namespace' | 'name' | 'verb', string>>;

function onSecrets(namespace: string, actions: Action[]): Action[] {
  return actions.map((action) => ({ namespace, resource: 'secrets', ...action }));
}

/** Leaves out the hub, its administrators and the parts of Kubernetes' own control plane. */
function subjectsOf({ metadata, subjects = [] }: KubeObject): Subject[] {
  if (OWN_BINDINGS.includes(metadata.name)) return [];
  const isBuiltIn = ({ namespace, name }: Subject): boolean =>
    namespace === 'kube-system' || /^system:(masters$|kube-|node)/.test(name);
  return (subjects as Subject[])
    .filter((subject) => !metadata.labels?.['kubernetes.io/bootstrapping'] || !isBuiltIn(subject))
    .map((subject) => (subject.kind === 'ServiceAccount' ? { namespace: metadata.namespace, ...subject } : subject));
}

/** Asks the API server, so that aggregated roles and a dedicated hub's authorizer count. */
async function mayDoAny(
  client: KubeClient,
  { kind, namespace = '', name }: Subject,
  actions: Action[],
): Promise<boolean> {
  const who = {
    Group: { groups: [name] },
    User: { user: name },
    ServiceAccount: { user: serviceAccountUser(namespace, name) },
  };
  for (const resourceAttributes of actions) {
    const spec = { ...who[kind], resourceAttributes };
    const { status } = await client.request<{ status: { allowed: boolean } }>(
      'POST',
      '/apis/authorization.k8s.io/v1/subjectaccessreviews',
      { body: { spec } },
    );
    if (status.allowed) return true;
  }
  return false;
}

/** Describes each subject that has a binding which counts in the namespace, and that passes the test. */
async function subjectsIn(
  client: KubeClient,
  where: string,
  test: (subject: Subject) => Promise<boolean>,
): Promise<string[]> {
  const bindings = await Promise.all([
    client.list(bindingType('ClusterRoleBinding', false)),
    client.list(bindingType('RoleBinding', true), { namespace: where }),
  ]);
  const describe = ({ kind, namespace, name }: Subject): string =>
    `${kind} ${kind === 'ServiceAccount' ? `${namespace}/` : ''}${name}`;
  const subjects = new Map(
    bindings
      .flat()
      .flatMap(subjectsOf)
      .map((subject) => [describe(subject), subject]),
  );
  const found = await pLimit(REVIEWS_AT_ONCE).map(subjects, async ([text, subject]) =>
    (await test(subject)) ? [text] : [],
  );
  return found.flat().sort();
}

/** Whoever reads the hub's Secrets commands the fleet, and whoever edits a namespace can act as its service accounts. */
export const checkHubSecrets: Check = async (client) => {
  const readers = await subjectsIn(client, HUB_NAMESPACE, (subject) =>
    mayDoAny(client, subject, onSecrets(HUB_NAMESPACE, READS)),
  );
  if (readers.length === 0)
    return pass(`Only the hub, its administrators and Kubernetes read the Secrets in ${HUB_NAMESPACE}.`);
  const listed = `These read the Secrets in ${HUB_NAMESPACE}, and so command the fleet: ${readers.join(', ')}.`;
  if (!readers.some((reader) => /^(ServiceAccount |\w+ system:)/.test(reader))) return pass(listed);
  return warning(`${listed} So does whoever may edit such an account's namespace.`);
};

/** Helm's record is a Secret, and agents run its hooks. Whoever may create ClusterPlacements gains nothing by that. */
export const checkHelmRecords: Check = async (client) => {
  const placements = await client.list<Placement>(CLUSTER_PLACEMENTS);
  const namespaces = new Set(placements.flatMap((placement) => releaseOf(placement)?.namespace ?? []));
  if (namespaces.size === 0) return pass('No ClusterPlacement names a Helm release.');
  const findings: string[] = [];
  for (const namespace of [...namespaces].sort()) {
    const writers = await subjectsIn(
      client,
      namespace,
      async (subject) =>
        (await mayDoAny(client, subject, onSecrets(namespace, WRITES))) &&
        !(await mayDoAny(client, subject, ADMINISTERS)),
    );
    if (writers.length > 0) findings.push(`In ${namespace}: ${writers.join(', ')}.`);
  }
  if (findings.length === 0)
    return pass('Only administrators write Secrets beside the Helm releases of ClusterPlacements.');
  return warning(
    `These write Secrets beside a ClusterPlacement's Helm release, and so can run anything on its clusters as a hook. ${findings.join(' ')} Take that right away, or give the release a namespace of its own.`,
  );
};
