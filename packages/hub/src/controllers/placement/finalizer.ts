import { FINALIZER, GROUP, type Placement } from '@skein/common';
import { CRDS, ignoreCodes, type Cache, type KubeClient, type KubeObject, type ResourceRef } from '@skein/kube';
import { writeAll } from '../../state/cache/write-all.ts';
import { PLACEMENT_TABLES } from '../../state/intent-store.ts';
import type { Stores } from '../../state/stores.ts';

export function hasFinalizer({ metadata }: KubeObject): boolean {
  return metadata.finalizers?.includes(FINALIZER) ?? false;
}

export function setFinalizer<T extends KubeObject>(cache: Cache<T>, object: T, present: boolean): Promise<T> {
  const { finalizers = [], resourceVersion } = object.metadata;
  const others = finalizers.filter((name) => name !== FINALIZER);
  return cache.mergePatch(object.metadata, {
    metadata: { resourceVersion, finalizers: present ? [...others, FINALIZER] : others },
  });
}

/** Deletes a snapshot, binding or Work. That removes nothing from any member. */
export async function deleteRecord<T extends KubeObject>(cache: Cache<T>, record: T): Promise<void> {
  const freed = hasFinalizer(record) ? await setFinalizer(cache, record, false).catch(ignoreCodes(404)) : record;
  if (freed && !freed.metadata.deletionTimestamp) await cache.delete(freed);
}

export async function deleteRecords(stores: Stores, key: string): Promise<void> {
  for (const kind of PLACEMENT_TABLES) await stores.intents.write(kind, key, new Map());
  await writeAll(stores.works.indexed(key), (work) => deleteRecord(stores.works, work));
  await writeAll(stores.bindings.indexed(key), (binding) => deleteRecord(stores.bindings, binding));
  await writeAll(stores.snapshots.indexed(key), (snapshot) => deleteRecord(stores.snapshots, snapshot));
}

/** Whether a placement is being deleted only because its CRD is. That is no request to remove anything from members. */
export async function isDeletedWithItsKind(
  client: KubeClient,
  kind: ResourceRef,
  placement: Placement,
): Promise<boolean> {
  const crd = await client.get(CRDS, { name: `${kind.plural}.${GROUP}` });
  const kindDeletedAt = crd?.metadata.deletionTimestamp;
  return !crd || (kindDeletedAt !== undefined && kindDeletedAt <= (placement.metadata.deletionTimestamp ?? ''));
}
