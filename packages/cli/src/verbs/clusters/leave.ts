import {
  describeObject,
  describePlacement,
  keyOfId,
  LABELS,
  listSome,
  MEMBER_CLUSTERS,
  objectKey,
  parseShards,
  RESOURCE_SNAPSHOTS,
  WORKS,
  type PlacementBinding,
  type ResourceSnapshot,
  type Work,
} from '@skein/common';
import { asBound, sentSnapshot } from '@skein/hub';
import { editMember } from '../../fleet/edit.ts';
import { memberStatus } from '../../fleet/fleet-view.ts';
import { directReader } from '../../fleet/reader.ts';
import { ownerOf, readMember } from '../../fleet/records.ts';
import { Shards } from '../../fleet/shards.ts';
import { allWorks } from '../../fleet/works.ts';
import { confirm } from '../../shell/confirm.ts';
import type { Hub } from '../../shell/connection.ts';
import { AnswerIsNo, invalid } from '../../shell/exit.ts';
import { note, noteLines, print, warn } from '../../shell/output.ts';
import { table } from '../../shell/table.ts';
import { holdsObjects, readClusterBindings, waitUntilGone } from './bindings.ts';
import { warnIfFrozen } from './freeze.ts';

export interface LeaveOptions {
  deleteWorkloads?: boolean;
  force?: boolean;
  yes?: boolean;
  timeout: number;
}

/** The keys of a binding's objects. A binding that is being withdrawn has no Works, so its snapshot is read instead. */
async function objectKeys(
  { client }: Hub,
  shards: Shards,
  binding: PlacementBinding,
  works: readonly Work[],
): Promise<string[]> {
  const reported = allWorks(works, [binding], undefined).flatMap(({ status }) => status?.manifests?.map(keyOfId) ?? []);
  const name = sentSnapshot(asBound(binding).spec);
  if (reported.length > 0 || !name) return reported;
  const snapshot = await client.get<ResourceSnapshot>(RESOURCE_SNAPSHOTS, {
    namespace: binding.metadata.namespace,
    name,
  });
  const contents = await Promise.all(parseShards(snapshot?.spec.shards).map((shard) => shards.objects(shard.name)));
  return contents.flat().map(objectKey);
}

/** A row for each object on the cluster: its placement, and its name. */
async function readPlacedObjects(hub: Hub, cluster: string): Promise<string[][]> {
  const reader = directReader(hub.client);
  const [bindings, works] = await Promise.all([
    readClusterBindings(reader, cluster),
    reader.list<Work>(WORKS, { labelSelector: `${LABELS.cluster}=${cluster}` }),
  ]);
  const [shards, owned] = [new Shards(hub.client), Map.groupBy(works, ownerOf)];
  const rows: string[][] = [];
  for (const binding of bindings.filter(holdsObjects)) {
    // A list that cannot be read must not keep a dead cluster in the fleet.
    const keys = await objectKeys(hub, shards, binding, owned.get(ownerOf(binding)) ?? []).catch(() => []);
    const objects = keys.length > 0 ? keys.map(describeObject).sort() : ['whatever it has placed'];
    for (const object of objects) rows.push([describePlacement(ownerOf(binding)), object]);
  }
  return rows;
}

function describeEffect(name: string, { force, deleteWorkloads }: LeaveOptions): string {
  if (force) return `These stay behind on ${name}, and nothing will update or remove them:`;
  if (!deleteWorkloads) return `These keep running on ${name}, and Skein stops managing them:`;
  return `These are deleted from ${name}, except namespaces, CRDs, volumes, claims and what was adopted or marked Keep:`;
}

export async function leave(hub: Hub, name: string, options: LeaveOptions): Promise<void> {
  if (options.force && options.deleteWorkloads) {
    throw invalid('--force does not wait for the cluster, so it cannot delete workloads: give only one of the two');
  }
  const reader = directReader(hub.client);
  const [member, objects] = await Promise.all([readMember(reader, name), readPlacedObjects(hub, name)]);
  note(objects.length > 0 ? describeEffect(name, options) : `Nothing is placed on ${name}.`);
  if (objects.length > 0) noteLines(table(['PLACEMENT', 'OBJECT'], objects));
  if (!options.force && objects.length > 0 && memberStatus(member).severity !== 'good') {
    warn(`${name} is unreachable, and cannot leave until it is back. --force gives up on it.`);
  }
  if (options.deleteWorkloads && objects.length > 0) warnIfFrozen(member);
  await confirm(`Take ${name} out of the fleet?`, options);

  if (!options.force) {
    const leaving = options.deleteWorkloads ? 'Delete' : 'Keep';
    await editMember(hub.client, name, () => ({ spec: { leaving } }));
    const remaining = await waitUntilGone(hub, name, options.timeout);
    if (remaining.length > 0) {
      throw new AnswerIsNo(
        `Timed out: ${name} is still leaving, and has ${listSome(remaining)}. Run this again, or give up on it with --force.`,
      );
    }
  }
  await hub.client.delete(MEMBER_CLUSTERS, { name }, { preconditions: { uid: member.metadata.uid } });
  print(`cluster ${name} left the fleet`);
  note('Its agent is cut off, and can be uninstalled.');
}
