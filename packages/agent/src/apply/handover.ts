import { AGENT_MANAGER } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { isMainEntry, overlaps } from '../fields/field-set.ts';
import { MARKS } from '../fields/marks.ts';
import { ownEntries } from '../fields/owned.ts';
import { MARKING_MANAGER, type Target } from './write.ts';

function patchMetadata({ client, resource }: Target, live: KubeObject, metadata: object): Promise<KubeObject> {
  return client.patch(resource, live.metadata, 'merge', { metadata }, { fieldManager: MARKING_MANAGER });
}

/**
 * Finishes taking an object over, after the first apply. Whoever installed it still shares its fields, so one that
 * the hub later drops would stay: their entries are removed, and their other fields are left as they are.
 */
export async function completeTakeover(target: Target, live: KubeObject, adopted: boolean): Promise<KubeObject> {
  const { managedFields = [], labels, resourceVersion } = live.metadata;
  const ours = ownEntries(live);
  const kept = managedFields.filter((entry) => {
    if (!adopted || entry.manager === AGENT_MANAGER || !isMainEntry(entry)) return true;
    return !ours.some(({ fieldsV1 = {} }) => overlaps(fieldsV1, entry.fieldsV1 ?? {}));
  });
  const unmark = { labels: { [MARKS.releasedBy]: null } };
  if (kept.length < managedFields.length) {
    return patchMetadata(target, live, { ...unmark, resourceVersion, managedFields: kept });
  }
  return labels?.[MARKS.releasedBy] === undefined ? live : patchMetadata(target, live, { ...unmark, resourceVersion });
}

/** Lets go of an object. Only its marks change, so nothing restarts. */
export async function release(target: Target, live: KubeObject, run: string | undefined): Promise<void> {
  const labels = { [MARKS.hub]: null, [MARKS.releasedBy]: target.hub };
  await patchMetadata(target, live, {
    uid: live.metadata.uid,
    labels,
    ...(run && { annotations: { [MARKS.run]: run } }),
  });
}
