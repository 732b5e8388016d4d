import {
  CLUSTER_PLACEMENTS,
  counted,
  isSameRelease,
  listSome,
  MEMBER_CLUSTERS,
  objectKey,
  owningRelease,
  objectShards,
  PLACEMENT_BINDINGS,
  PLACEMENTS,
  releaseOf,
  RESOURCE_INTERPRETERS,
  RESOURCE_SNAPSHOTS,
  SkeinError,
  type Placement,
  type PlacementBinding,
  type ResourceSnapshot,
} from '@skein/common';
import { controllerOf, isPlaceableType, isRecordOf } from '@skein/hub';
import { identitySecret } from '@skein/hub/installation';
import { discover, ignoreCodes, messageOf, type KubeClient, type KubeObject, type ResourceRef } from '@skein/kube';
import { Shards } from '../../fleet/shards.ts';
import { invalid } from '../../shell/exit.ts';
import { note, warn } from '../../shell/output.ts';
import { readIdentity } from '../ca/stored-identity.ts';
import { writeArchive } from './archive.ts';
import { isUsersObject, savedBinding, savedObject, savedRecord } from './saved-form.ts';

/** Lists one type. Any failure ends the backup, since a missing type would be noticed only during a restore. */
async function listAll<T extends KubeObject>(client: KubeClient, resource: ResourceRef): Promise<T[]> {
  try {
    const objects = await client.list<T>(resource).catch(ignoreCodes(404));
    return objects?.filter(({ metadata }) => !metadata.deletionTimestamp) ?? [];
  } catch (cause) {
    throw invalid(`no backup was made: cannot list ${resource.plural}: ${messageOf(cause)}`, cause);
  }
}

/** The keys of the objects in each placement's latest revision. */
async function placedKeys(client: KubeClient, triesLeft: number = 3): Promise<Set<string>> {
  const snapshots = await listAll<ResourceSnapshot>(client, RESOURCE_SNAPSHOTS);
  const oldestFirst = snapshots.map(({ spec }) => spec).sort((a, b) => a.revision - b.revision);
  const latest = new Map(oldestFirst.map((spec) => [spec.placementUid, spec]));
  const shards = new Shards(client);
  const keys = new Set<string>();
  for (const { name } of latest.values().flatMap(objectShards)) {
    try {
      for (const object of await shards.objects(name)) keys.add(objectKey(object));
    } catch (error) {
      if (!(error instanceof SkeinError)) throw error;
      // A busy placement may have replaced its revision since the list, and dropped the content.
      if (triesLeft > 1) return placedKeys(client, triesLeft - 1);
      // A revision that has lost content is a reason to take a backup, and must not prevent one.
      warn(`${error.message}, so the backup may lack placed objects that a controller owns`);
    }
  }
  return keys;
}

async function collect(client: KubeClient): Promise<KubeObject[]> {
  const { identity } = await readIdentity(client);
  const kinds = [RESOURCE_INTERPRETERS, MEMBER_CLUSTERS, PLACEMENTS, CLUSTER_PLACEMENTS];
  const records = (await Promise.all(kinds.map((kind) => listAll(client, kind)))).flat();
  const bindings = await listAll<PlacementBinding>(client, PLACEMENT_BINDINGS);
  const saved = [[identitySecret(identity)], records.map(savedRecord), bindings.flatMap(savedBinding)];

  const discovery = await discover(client);
  if (discovery.failed.length > 0)
    warn(`the hub cannot serve ${listSome(discovery.failed)}, so the backup has no objects of that API`);
  const withPlacements = new Set(records.map(({ metadata }) => metadata.namespace));
  // A ClusterPlacement reaches kube-* for a release, so that release's objects and records there are saved too.
  const releases = records.flatMap(
    (record) => (record.kind === CLUSTER_PLACEMENTS.kind && releaseOf(record as Placement)) || [],
  );
  const isOfRelease = (object: KubeObject): boolean =>
    !object.metadata.deletionTimestamp &&
    releases.some((release) => isSameRelease(release, owningRelease(object)) || isRecordOf(object, release));
  let placed: Set<string> | undefined;
  for (const type of discovery.preferred().filter(isPlaceableType)) {
    const objects = (await listAll(client, type)).filter(
      (object) => isUsersObject(object, withPlacements) || isOfRelease(object),
    );
    // Objects that a controller owns are saved only if placed. The controller would recreate them, but a restored
    // placement must not lack one meanwhile.
    if (objects.some(controllerOf)) placed ??= await placedKeys(client);
    saved.push(objects.filter((object) => !controllerOf(object) || placed?.has(objectKey(object))).map(savedObject));
  }
  return saved.flat();
}

export async function backup(client: KubeClient, path: string): Promise<void> {
  if (path === '-' && process.stdout.isTTY)
    throw invalid('a backup holds keys and Secrets, so it is not printed on a terminal: name a file');
  const objects = await collect(client);
  await writeArchive(path, objects);
  note(`Saved ${counted(objects.length, 'object')}. The backup holds the hub's CA key and all Secrets: keep it safe.`);
}
