import { createHash } from 'node:crypto';
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { ManifestState, ObjectReportSchema } from '@skein/common';
import type { Inventory } from '../inventory/inventory.ts';
import type { Owner, Entry } from '../inventory/model.ts';

export type Report = MessageInitShape<typeof ObjectReportSchema>;

/** In these states the live object is someone else's, and its status says nothing about the manifest. */
const FOREIGN: readonly ManifestState[] = ['AlreadyExists', 'Conflict', 'DryRun', 'TypeMissing'];

/** Whether the owner appears in object reports. Orphans do not, since they have a message of their own. */
export function isReported(owner: Owner, inventory: Inventory): boolean {
  return owner.phase !== 'Orphan' && inventory.assignments.get(owner.placement)?.rostered === true;
}

export function reportOf(entry: Entry, owner: Owner): Report {
  const about = { placement: owner.placement, key: entry.key, digest: owner.digest };
  if (owner.phase !== 'Wanted') return { ...about, state: 'Leftover', message: owner.result?.message ?? '' };
  const { state = 'Pending', message = '', drift = [], driftTruncated = false } = owner.result ?? {};
  const observed = FOREIGN.includes(state) ? undefined : (entry.live?.observed ?? entry.record?.finished);
  return {
    ...about,
    state,
    message,
    drift,
    driftTruncated,
    observedJson: Buffer.from(observed ?? ''),
    autoscaled: entry.fieldPolicy?.autoscaled ?? false,
    pods: entry.pods ?? [],
    awaitsConsumer: entry.awaitsConsumer ?? false,
  };
}

export function reportDigest({ observedJson, ...rest }: Report): string {
  return createHash('sha256')
    .update(JSON.stringify(rest))
    .update(observedJson ?? '')
    .digest('base64')
    .slice(0, 12);
}
