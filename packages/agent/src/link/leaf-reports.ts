import type { Entry, Owner } from '../inventory/model.ts';
import { observedJson } from '../observe/live.ts';
import type { LeafView, Region, Write } from '../region/region.ts';
import type { Report } from './report.ts';

const WAITING = {
  state: 'Pending',
  message: "waiting for the region's clusters to apply it",
  leaves: { reason: 'Pending', health: 'Unknown' },
};

/**
 * The version at which each owner's manifest was first seen written, and what the object showed then. It stays while the
 * region's status moves the version on, so that a summary which covers the write goes on covering it.
 */
const writes = new WeakMap<Owner, Write & { observed: string }>();

/** A finished Job that was deleted in the region is not created again, and its last status stands. */
function dependsOnLeaves({ live, record }: Entry, { phase, result }: Owner): boolean {
  if (!live && record?.finished !== undefined) return false;
  return phase === 'Wanted' && (result?.state === 'Applied' || result?.state === 'Drifted');
}

function viewOf(region: Region, { key, live, version, record }: Entry, owner: Owner): LeafView | undefined {
  if (live && version && writes.get(owner)?.uid !== live.uid)
    writes.set(owner, { uid: live.uid, version, observed: live.observed });
  const write = writes.get(owner);
  return write && write.uid === record?.uid ? region.view(key, write) : undefined;
}

/** Whether the manifest is written, and nothing is known yet of the leaves. */
export function awaitsLeaves(region: Region, entry: Entry, owner: Owner): boolean {
  return dependsOnLeaves(entry, owner) && !viewOf(region, entry, owner);
}

/** A region's report. What is written to its API server counts only as far as the leaves have it. */
export function withLeaves(region: Region, entry: Entry, owner: Owner, report: Report): Report {
  if (!dependsOnLeaves(entry, owner)) return report;
  const view = viewOf(region, entry, owner);
  const { object, state, message, leaves, pods = [], drift = [] } = view ?? (WAITING as LeafView);
  const observed = object && entry.fieldPolicy ? observedJson(object, entry.fieldPolicy) : writes.get(owner)?.observed;
  const common = { ...report, leaves, pods, observedJson: Buffer.from(observed ?? '') } as Report;
  if (!leaves.reason) return common;
  // The leaves have the region's copy, so they differ from the manifest where that does.
  if (state === 'Applied') return { ...common, message } as Report;
  return { ...common, state, message, drift, driftTruncated: false } as Report;
}
