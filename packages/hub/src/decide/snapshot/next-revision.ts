import type { ResourceSnapshot } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import type { Content } from '../../model/revision.ts';

/** The content of the revision to make now, if one is due. `snapshots` is newest first. */
export function nextRevision(snapshots: readonly ResourceSnapshot[], draft: Content): Content | undefined {
  const latest = snapshots[0]?.spec;
  if (!latest || draft.undoneTo !== undefined || draft.digest !== latest.digest) return draft;
  // The end of a pin is stored even if clusters get nothing new. Otherwise what was undone could never be tried again.
  if (draft.pinnedOver !== latest.pinnedOver) return draft;
  // The digest does not cover which clusters get an object. A snapshot that does not say sends all to every cluster.
  const sentElsewhere = latest.clusterDependencies && !jsonEqual(latest.clusterDependencies, draft.clusterDependencies);
  if (sentElsewhere) return draft;
  // Two snapshots with one number need a successor that descends from both.
  if (snapshots[1]?.spec.revision !== latest.revision) return undefined;
  return { ...withPinsOf(latest), undoneTo: latest.undoneTo };
}

/** The snapshot that an undo asks for, until the next revision is made. `snapshots` is newest first. */
export function undoTarget(
  snapshots: readonly ResourceSnapshot[],
  undo: string | undefined,
): ResourceSnapshot | undefined {
  const [from, to] = (undo ?? '').split('/').map(Number);
  const due = from === snapshots[0]?.spec.revision && to !== from;
  return due ? snapshots.find(({ spec }) => spec.revision === to) : undefined;
}

export function contentOf({
  digest,
  objects,
  shards,
  overrides,
  dataSources,
  steps,
  release,
  clusterDependencies,
  usage,
}: Content): Content {
  return { digest, objects, shards, overrides, dataSources, steps, release, clusterDependencies, usage };
}

/** A revision's content, with what its pins follow from. */
export function withPinsOf(content: Content): Content {
  const { pinnedOver, hubObjects, rollback } = content;
  return { ...contentOf(content), pinnedOver, hubObjects, rollback };
}

/** The snapshots to delete: all but the latest, `limit` earlier ones, and those in use. */
export function expiredSnapshots(
  snapshots: readonly ResourceSnapshot[],
  limit: number,
  inUse: ReadonlySet<string | undefined>,
): ResourceSnapshot[] {
  return snapshots
    .toSorted((a, b) => b.spec.revision - a.spec.revision)
    .slice(limit + 1)
    .filter(({ metadata }) => !inUse.has(metadata.name));
}
