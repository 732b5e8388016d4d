// Works out what the user wants placed, and whether a Placement reaches all of it.
import { CLUSTER_PLACEMENTS, describeObject, GROUP, isSameRelease, releaseOf, type ReleaseName } from '@skein/common';
import { needsServiceAccount, readRecord, recordSecrets, whyNeverPlaced } from '@skein/hub';
import { discover, groupKindOf, groupOf, SECRETS, type KubeObject } from '@skein/kube';
import { directReader } from '../../fleet/reader.ts';
import { readPlacements } from '../../fleet/records.ts';
import { resolveTarget, type ObjectTarget } from '../../fleet/target.ts';
import type { Hub } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { warn } from '../../shell/output.ts';
import type { PlaceOptions, Subject } from './placement.ts';

async function mayCreateClusterPlacements({ client }: Hub): Promise<boolean> {
  const resourceAttributes = { group: GROUP, resource: CLUSTER_PLACEMENTS.plural, verb: 'create' };
  const review = await client.request<{ status: { allowed: boolean } }>(
    'POST',
    '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    { body: { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } } },
  );
  return review.status.allowed;
}

/** Whether the release has anything that a Placement does not reach. `undefined` if it is not installed. */
async function leavesNamespace({ client }: Hub, release: ReleaseName): Promise<boolean | undefined> {
  const secrets = await client.list(SECRETS, { namespace: release.namespace, labelSelector: 'owner=helm' });
  const [secret] = recordSecrets(secrets, release);
  if (!secret) return undefined;
  const discovery = await discover(client);
  const isOutside = (object: KubeObject): boolean =>
    groupOf(object.apiVersion) !== GROUP &&
    (discovery.versions(groupKindOf(object))[0]?.namespaced === false ||
      (object.metadata.namespace || release.namespace) !== release.namespace);
  const record = readRecord(secret);
  if ('unreadable' in record) throw invalid(record.unreadable);
  const { documents, hooks, crds } = record;
  return (
    crds.length > 0 ||
    documents.some(({ head }) => isOutside(head)) ||
    hooks.some(({ object }) => isOutside(object) || needsServiceAccount(object))
  );
}

async function releaseSubject(hub: Hub, name: string, kind: string | undefined): Promise<Subject> {
  const release = { name, namespace: hub.namespace };
  const placements = await readPlacements(directReader(hub.client), { namespace: hub.namespace }, true);
  const existing = placements.find((placement) => isSameRelease(releaseOf(placement), release));
  const leaves = await leavesNamespace(hub, release);
  // Which objects a chart has is known only once it is installed, and its hooks need the placement before that.
  const guess =
    leaves ?? (existing ? existing.kind === CLUSTER_PLACEMENTS.kind : await mayCreateClusterPlacements(hub));
  const clusterWide = kind ? kind === CLUSTER_PLACEMENTS.kind : guess || existing?.kind === CLUSTER_PLACEMENTS.kind;
  if (leaves && !clusterWide)
    warn(`the release has objects or hooks that a Placement cannot place; its status will name them`);
  return {
    name,
    clusterWide,
    resources: [{ helmRelease: clusterWide ? release : { name } }],
    remark: leaves === undefined ? `It takes effect with "helm install ${name} CHART -n ${hub.namespace}".` : undefined,
  };
}

async function objectsSubject(hub: Hub, words: readonly string[], kind: string | undefined): Promise<Subject> {
  const named = words.some((word) => word.includes('/')) ? words.map((word) => [word]) : [words];
  const targets: ObjectTarget[] = [];
  for (const target of await Promise.all(named.map((each) => resolveTarget(hub, each)))) {
    if (target.type !== 'object') throw invalid("Skein's own objects stay on the hub, and cannot be placed");
    const object = await hub.client.get(target.resource, target.at);
    const never = object && whyNeverPlaced(object);
    if (never) throw invalid(`${describeObject(target.key)} cannot be placed, since ${never}`);
    if (!object) warn(`${describeObject(target.key)} is not on the hub yet`);
    targets.push(target);
  }
  const [namespaced, global] = [true, false].map((wanted) =>
    targets.find(({ resource }) => resource.namespaced === wanted),
  );
  const clusterWide = kind ? kind === CLUSTER_PLACEMENTS.kind : global !== undefined;
  if (clusterWide && namespaced)
    throw invalid(
      `a ClusterPlacement would take ${namespaced.resource.kind} ${namespaced.at.name} from every namespace: place it with a command of its own`,
    );
  if (!clusterWide && global) throw invalid(`a Placement cannot reach ${describeObject(global.key)}: leave out --kind`);
  return {
    name: (targets[0]?.at.name ?? '').toLowerCase().replaceAll(/[^a-z0-9.-]/g, '-'),
    clusterWide,
    resources: targets.map(({ resource, at }) => ({
      apiVersion: resource.apiVersion,
      kind: resource.kind,
      name: at.name,
    })),
  };
}

export async function subjectOf(hub: Hub, words: readonly string[], options: PlaceOptions): Promise<Subject> {
  const { helmRelease, all, kind } = options;
  if ([words.length > 0, helmRelease !== undefined, all].filter(Boolean).length !== 1)
    throw invalid('say what to place, in one way: objects such as deploy/web, --helm-release NAME, or --all');
  if (helmRelease !== undefined) return releaseSubject(hub, helmRelease, kind);
  if (!all) return objectsSubject(hub, words, kind);
  if (kind === CLUSTER_PLACEMENTS.kind) return objectsSubject(hub, [`namespace/${hub.namespace}`], kind);
  return { name: hub.namespace, clusterWide: false, resources: undefined };
}
