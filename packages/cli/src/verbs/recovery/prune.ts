import {
  ANNOTATIONS,
  counted,
  describeObject,
  describePlacement,
  keyOfId,
  listSome,
  MEMBER_CLUSTERS,
  type MemberCluster,
} from '@skein/common';
import { sleep, type KubeClient } from '@skein/kube';
import { directReader } from '../../fleet/reader.ts';
import { readMember } from '../../fleet/records.ts';
import { confirm } from '../../shell/confirm.ts';
import { AnswerIsNo } from '../../shell/exit.ts';
import { note, printTable } from '../../shell/output.ts';
import { warnIfFrozen } from '../clusters/freeze.ts';

export interface PruneOptions {
  clusterName?: string[];
  dryRun?: boolean;
  timeout: number;
  yes?: boolean;
}

function rowsOf({ metadata: { name }, status }: MemberCluster): string[][] {
  const { total = 0, objects = [] } = status?.orphans ?? {};
  const rows = objects.map((id) => [name, describeObject(keyOfId(id)), describePlacement(id.placement)]);
  return total > rows.length ? [...rows, [name, `and ${total - rows.length} more`, '']] : rows;
}

/** The names of the clusters that still have the orphans that were shown. */
async function unpruned(client: KubeClient, shown: MemberCluster[]): Promise<string[]> {
  const digests = new Map(shown.map(({ metadata, status }) => [metadata.name, status?.orphans?.digest]));
  return (await client.list<MemberCluster>(MEMBER_CLUSTERS))
    .filter(({ metadata, status }) => status?.orphans?.total && digests.get(metadata.name) === status.orphans.digest)
    .map(({ metadata }) => metadata.name);
}

/**
 * Asks agents to remove their orphans. The request names the set that was shown, so nothing is removed if the set
 * changes.
 */
export async function prune(client: KubeClient, names: string[], options: PruneOptions): Promise<void> {
  const reader = directReader(client);
  const members = await (names.length > 0
    ? Promise.all([...new Set(names)].map((name) => readMember(reader, name)))
    : reader.list<MemberCluster>(MEMBER_CLUSTERS));
  const clusters = members.filter(({ status }) => status?.orphans?.total);
  if (clusters.length === 0) return note('Nothing to prune: no cluster reports orphans.');
  printTable(['CLUSTER', 'OBJECT', 'CAME FROM'], clusters.flatMap(rowsOf));
  if (options.dryRun) return;

  const total = clusters.reduce((sum, { status }) => sum + (status?.orphans?.total ?? 0), 0);
  note('These will be deleted, except what Skein always keeps, such as namespaces, volumes and adopted objects.');
  for (const cluster of clusters) warnIfFrozen(cluster);
  await confirm(`Prune ${counted(total, 'object')} on ${counted(clusters.length, 'cluster')}?`, options);
  for (const { metadata, status } of clusters) {
    const annotations = { [ANNOTATIONS.prune]: status?.orphans?.digest };
    await client.patch(MEMBER_CLUSTERS, metadata, 'merge', { metadata: { uid: metadata.uid, annotations } });
  }

  const deadline = Date.now() + options.timeout;
  for (let waiting = await unpruned(client, clusters); waiting.length > 0; waiting = await unpruned(client, clusters)) {
    if (Date.now() >= deadline)
      throw new AnswerIsNo(`Still waiting for ${listSome(waiting)}. The request stands until the agent gets it.`);
    await sleep(500);
  }
  note('Done. "kubectl skein prune --dry-run" shows any orphans that have appeared since.');
}
