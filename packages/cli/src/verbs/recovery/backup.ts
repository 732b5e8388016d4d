import {
  CLUSTER_PLACEMENTS,
  counted,
  listSome,
  MEMBER_CLUSTERS,
  PLACEMENT_BINDINGS,
  PLACEMENTS,
  RESOURCE_INTERPRETERS,
  type PlacementBinding,
} from '@skein/common';
import { identitySecret, isPlaceableType } from '@skein/hub';
import { discover, ignoreCodes, messageOf, type KubeClient, type KubeObject, type ResourceRef } from '@skein/kube';
import { invalid } from '../../shell/exit.ts';
import { note, warn } from '../../shell/output.ts';
import { readIdentity } from '../ca/stored-identity.ts';
import { writeArchive } from './archive.ts';
import { isUsersObject, savedBinding, savedObject, savedRecord } from './saved-form.ts';

/** A backup with a type missing would be found out on the worst day, so any failure ends it. */
async function listAll<T extends KubeObject>(client: KubeClient, resource: ResourceRef): Promise<T[]> {
  try {
    const objects = await client.list<T>(resource).catch(ignoreCodes(404));
    return objects?.filter(({ metadata }) => !metadata.deletionTimestamp) ?? [];
  } catch (cause) {
    throw invalid(`no backup was made: cannot list ${resource.plural}: ${messageOf(cause)}`, cause);
  }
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
  for (const type of discovery.preferred().filter(isPlaceableType)) {
    const objects = await listAll(client, type);
    saved.push(objects.filter((object) => isUsersObject(object, withPlacements)).map(savedObject));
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
