import type { ResourceSnapshot } from '@skein/common';

export type Ancestry = ResourceSnapshot['spec']['ancestry'];

/** An agent that was away for more timelines than this is treated as ahead of the hub, so it keeps what it has. */
const TIMELINES_KEPT = 100;

/**
 * The ancestry of a new revision. It stays on its parent's timeline only if this process made the parent and nothing
 * since. Otherwise the store may have been restored, and agents may hold later revisions of that timeline which are not ours.
 */
export function extendAncestry(parent: Ancestry, revision: number, madeParent: boolean, newTimeline: string): Ancestry {
  const [own, ...earlier] = parent;
  if (own && madeParent) return [{ timeline: own.timeline, revision }, ...earlier];
  return [{ timeline: newTimeline, revision }, ...parent].slice(0, TIMELINES_KEPT);
}

/**
 * The last revision of each timeline in any of these. A write that seemed to fail can land after its retry, which leaves
 * two snapshots with one number, and agents may hold either.
 */
export function mergeAncestries(ancestries: readonly Ancestry[]): Ancestry {
  const byTimeline = Map.groupBy(ancestries.flat(), ({ timeline }) => timeline);
  const merged = Array.from(byTimeline, ([timeline, all]) => ({
    timeline,
    revision: Math.max(...all.map(({ revision }) => revision)),
  }));
  return merged.sort((a, b) => b.revision - a.revision);
}
