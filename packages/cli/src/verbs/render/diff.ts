import {
  compareText,
  describeObject,
  keyOfId,
  listSome,
  parseShards,
  RESOURCE_SNAPSHOTS,
  type ResourceSnapshot,
  type Work,
} from '@skein/common';
import { asBound, sentSnapshot } from '@skein/hub';
import type { KubeClient, KubeObject } from '@skein/kube';
import { objectViews } from '../../fleet/object-view.ts';
import { bindingView } from '../../fleet/placement-view.ts';
import { ifPermitted } from '../../fleet/records.ts';
import { Shards } from '../../fleet/shards.ts';
import type { Hub } from '../../shell/connection.ts';
import { EXIT } from '../../shell/exit.ts';
import { printLines, warn } from '../../shell/output.ts';
import type { Line } from '../../shell/table.ts';
import { paint, type Tone } from '../../shell/terminal.ts';
import { contentHunks, memberHunks } from './hunks.ts';
import { withDifferences, type Recorded } from './plan.ts';
import type { Preview, Previewed, PreviewOptions } from './preview.ts';

type Objects = Map<string, KubeObject>;

const TONES: Record<string, Tone> = { '-': 'bad', '+': 'good', '@': 'faint' };

/** The data sources of the revision that one cluster's Works are of, if they use any. */
async function dataSourcesOf(
  client: KubeClient,
  shards: Shards,
  { bindings }: Recorded,
  works: readonly Work[],
): Promise<KubeObject[]> {
  const user = works.find(({ spec }) => spec.differences?.some(({ dataFrom }) => dataFrom));
  const binding = bindings.find(({ spec }) => spec.clusterName === user?.spec.clusterName);
  const name = binding && sentSnapshot(asBound(binding).spec);
  if (!name) return [];
  const snapshot = await client.get<ResourceSnapshot>(RESOURCE_SNAPSHOTS, {
    namespace: binding.metadata.namespace,
    name,
  });
  return (await Promise.all(parseShards(snapshot?.spec.dataSources).map((shard) => shards.objects(shard.name)))).flat();
}

async function sentObjects(
  client: KubeClient,
  shards: Shards,
  recorded: Recorded,
  works: readonly Work[],
): Promise<Objects> {
  const contents = await Promise.all(works.map(({ spec }) => shards.objects(spec.shard)));
  return withDifferences(contents.flat(), works, await dataSourcesOf(client, shards, recorded, works));
}

/** Gives, for a cluster, what it was sent of one placement. A tenant may not read that, and gets the hub's present objects. */
async function baseline(
  client: KubeClient,
  shards: Shards,
  { recorded, planWithoutFiles }: Previewed,
): Promise<(cluster: string) => Promise<Objects>> {
  const readable = await sentObjects(client, shards, recorded, recorded.works.slice(0, 1)).catch(ifPermitted);
  if (readable)
    return (cluster) =>
      sentObjects(
        client,
        shards,
        recorded,
        recorded.works.filter(({ spec }) => spec.clusterName === cluster),
      );
  warn("you may not read stored revisions, so this compares with the hub's present objects");
  const plan = await planWithoutFiles();
  return async (cluster) => plan?.objectsOn(cluster) ?? new Map();
}

/** By object key: where the member is not at what it was sent. */
function memberDifferences(
  { recorded: { bindings, works, stored } }: Previewed,
  cluster: string,
): [string, string[]][] {
  const binding = bindings.find(({ spec }) => spec.clusterName === cluster);
  if (!binding || !stored) return [];
  const view = bindingView(binding, stored, new Map());
  const own = works.filter(({ spec }) => spec.clusterName === cluster);
  const keys = own.flatMap(({ status }) => status?.manifests?.map(keyOfId) ?? []);
  return objectViews(own, view).map((object, i) => [keys[i] ?? '', memberHunks(object)]);
}

export async function diff({ placements, covers }: Preview, options: PreviewOptions, hub: Hub): Promise<void> {
  const shards = new Shards(hub.client);
  const baselines = await Promise.all(placements.map((placed) => baseline(hub.client, shards, placed)));
  const everywhere = placements.flatMap(({ plan, recorded }) => [
    ...plan.clusters,
    ...recorded.bindings.map(({ spec }) => spec.clusterName),
  ]);

  // Clusters with the same difference share one block.
  const blocks = new Map<string, { key: string; hunks: string[]; clusters: string[] }>();
  for (const cluster of options.clusterName ? [options.clusterName] : [...new Set(everywhere)].sort()) {
    const before = new Map(
      (await Promise.all(baselines.map((sent) => sent(cluster)))).flatMap((objects) => [...objects]),
    );
    const after = new Map(placements.flatMap(({ plan }) => [...plan.objectsOn(cluster)]));
    const onMember = new Map(placements.flatMap((placed) => memberDifferences(placed, cluster)));
    for (const key of new Set([...before.keys(), ...after.keys()].filter(covers))) {
      const unreported = before.has(key) && !onMember.has(key) ? ['@@ Pending: the member has not reported it @@'] : [];
      const hunks = [...contentHunks(before.get(key), after.get(key)), ...(onMember.get(key) ?? unreported)];
      const id = [key, ...hunks].join('\n');
      if (hunks.length > 0) blocks.set(id, { key, hunks, clusters: [...(blocks.get(id)?.clusters ?? []), cluster] });
    }
  }

  for (const { key, hunks, clusters } of [...blocks.values()].sort((a, b) => compareText(a.key, b.key))) {
    const title = `${describeObject(key)} on ${listSome(clusters)}`;
    const body = hunks.map((line): Line => [
      TONES[line.charAt(0)] ? paint(TONES[line.charAt(0)] ?? 'faint', line) : line,
    ]);
    printLines([[paint('strong', `--- ${title}, now`)], [paint('strong', `+++ ${title}, wanted`)], ...body]);
  }
  if (blocks.size > 0) process.exitCode = EXIT.no;
}
