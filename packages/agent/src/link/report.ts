import { createHash } from 'node:crypto';
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { ManifestState, ObjectReportSchema } from '@skein/common';
import type { Inventory } from '../inventory/inventory.ts';
import type { Claim, Entry } from '../inventory/model.ts';

export type Report = MessageInitShape<typeof ObjectReportSchema>;

/** In these states the live object is someone else's, and its status says nothing about the manifest. */
const FOREIGN: readonly ManifestState[] = ['AlreadyExists', 'Conflict', 'DryRun', 'TypeMissing'];

/** Orphans are listed apart. */
export function isReported(claim: Claim, inventory: Inventory): boolean {
  return claim.standing !== 'Orphan' && inventory.holdings.get(claim.placement)?.rostered === true;
}

export function reportOf(entry: Entry, claim: Claim): Report {
  const about = { placement: claim.placement, key: entry.key, digest: claim.digest };
  if (claim.standing !== 'Wanted') return { ...about, state: 'Leftover', message: claim.result?.message ?? '' };
  const { state = 'Pending', message = '', drift = [], driftTruncated = false } = claim.result ?? {};
  const observed = FOREIGN.includes(state) ? undefined : (entry.live?.observed ?? entry.record?.finished);
  return {
    ...about,
    state,
    message,
    drift,
    driftTruncated,
    observedJson: Buffer.from(observed ?? ''),
    autoscaled: entry.lens?.autoscaled ?? false,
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
