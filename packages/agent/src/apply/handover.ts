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
 * Finishes an adoption, after the first apply. The previous installer still shares the applied fields, so a field that
 * the hub later drops would stay. This removes the installer's `managedFields` entries and changes no value.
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

/** Stops managing an object. Only Skein's labels and annotations change, so no pod restarts. */
export async function release(target: Target, live: KubeObject, run: string | undefined): Promise<void> {
  const labels = { [MARKS.hub]: null, [MARKS.releasedBy]: target.hub };
  await patchMetadata(target, live, {
    uid: live.metadata.uid,
    labels,
    ...(run && { annotations: { [MARKS.run]: run } }),
  });
}
