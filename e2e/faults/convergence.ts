import { CLUSTER_PLACEMENTS, MEMBER_CLUSTERS, PLACEMENTS, type MemberCluster } from '@skein/common';
import { findCondition, jsonEqual, nameKey, sleep, stringifyJson, type KubeObject } from '@skein/kube';
import { countWrites, type Fleet } from '@skein/sandbox';
import {
  copiesOf,
  copyName,
  objectManifest,
  RUN_LABEL,
  selects,
  TYPES,
  versionOf,
  wantsOf,
  type Intent,
} from './intent.ts';
import { readiness, readsAsRolledOut } from './ledger.ts';

const OURS = { labelSelector: RUN_LABEL };

async function memberDifferences({ members }: Fleet, intent: Intent): Promise<string[]> {
  const missing = copiesOf(intent);
  const found: string[] = [];
  for (const { name: cluster, client } of members) {
    for (const live of (await Promise.all(Object.values(TYPES).map((type) => client.list(type, OURS)))).flat()) {
      const object = nameKey(live.metadata);
      const [copy, wanted] = [copyName({ cluster, object }), intent.objects.get(object)];
      const labels = Object.entries(live.metadata.labels ?? {}).filter(([key]) => !key.startsWith('skein.dev/'));
      if (!missing.delete(copy) || !wanted) found.push(`${copy} is still there`);
      else if (versionOf(live) !== wanted.version)
        found.push(`${copy} has version ${versionOf(live)}, not ${wanted.version}`);
      else if (!jsonEqual(Object.fromEntries(labels), objectManifest(wanted).metadata.labels))
        found.push(`${copy} has old labels`);
    }
  }
  return [...found, ...missing.values().map((copy) => `${copy} is missing`)];
}

async function hubDifferences({ hub: { client } }: Fleet, intent: Intent): Promise<string[]> {
  const wants = wantsOf(intent);
  const found: string[] = [];
  for (const live of await client.list(TYPES.Deployment, OURS)) {
    const key = nameKey(live.metadata);
    const selecting = [...intent.placements.values()].filter((at) => selects(at, intent.objects.get(key)));
    // One placement with no cluster keeps it from being done, wherever the others have put it.
    const placed =
      selecting.length > 0 && selecting.every((at) => wants.some(({ placement }) => placement === nameKey(at)));
    if (readsAsRolledOut(live) !== placed)
      found.push(`${key}, ${placed ? '' : 'not '}placed in full, has the status ${stringifyJson(live['status'])}`);
  }
  const placements: KubeObject[] = [
    ...(await client.list(PLACEMENTS, OURS)),
    ...(await client.list(CLUSTER_PLACEMENTS, OURS)),
  ];
  for (const live of placements) {
    const key = nameKey(live.metadata);
    const reasons = wants.some(({ placement }) => placement === key)
      ? ['Ready']
      : ['NothingSelected', 'NoClusterMatches'];
    const { reason = 'behind', message = '' } = readiness(live) ?? {};
    if (!intent.placements.has(key) || !reasons.includes(reason))
      found.push(`placement ${key} is ${reason}: ${message}`);
  }
  for (const { metadata, status } of await client.list<MemberCluster>(MEMBER_CLUSTERS)) {
    if (findCondition(status?.conditions, 'Ready')?.status !== 'True') found.push(`${metadata.name} is not Ready`);
    if (status?.orphans) found.push(`${metadata.name} has orphans: ${stringifyJson(status.orphans.objects)}`);
  }
  return found;
}

/** All that stands between the fleet and what its users asked for, read from the API servers. */
export async function differences(fleet: Fleet, intent: Intent): Promise<string[]> {
  return (await Promise.all([memberDifferences(fleet, intent), hubDifferences(fleet, intent)])).flat();
}

/** What any API server of the fleet is asked to write in this time, leases aside. */
export async function writesWithin({ hub, members }: Fleet, timeMs: number): Promise<string[]> {
  const counters = await Promise.all(
    [hub, ...members].map(async ({ name, client }) => ({ name, since: await countWrites(client) })),
  );
  await sleep(timeMs);
  const writes = counters.map(async ({ name, since }) =>
    Object.entries(await since()).map(([what, count]) => `${name}: ${count} ${what}`),
  );
  return (await Promise.all(writes)).flat();
}
