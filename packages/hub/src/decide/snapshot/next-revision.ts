import type { ResourceSnapshot } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import type { Content } from '../../model/revision.ts';

/**
 * The content of the revision to make now, if one is due. `snapshots` is newest first, and `undo` is the placement's
 * `FROM/TO` annotation. An undo is a new revision with old content, which holds until the hub's content changes.
 */
export function nextRevision(
  snapshots: readonly ResourceSnapshot[],
  draft: Content,
  undo: string | undefined,
): Content | undefined {
  const latest = snapshots[0]?.spec;
  if (!latest) return draft;
  const earlier = undoTarget(snapshots, undo)?.spec;
  if (earlier) {
    const pinnedOver = earlier.digest === draft.digest ? undefined : draft.digest;
    return { ...contentOf(earlier), undoneTo: earlier.revision, pinnedOver };
  }
  if (draft.digest !== latest.digest && draft.digest !== latest.pinnedOver) return draft;
  // The hub's objects now match the undo, which ends it. Otherwise the undone content could never be tried again.
  if (latest.pinnedOver && draft.digest === latest.digest) return draft;
  // The digest does not cover which clusters get an object. A snapshot that does not say sends all to every cluster.
  const sentElsewhere = latest.clusterDependencies && !jsonEqual(latest.clusterDependencies, draft.clusterDependencies);
  if (draft.digest === latest.digest && sentElsewhere) return draft;
  // Two snapshots with one number need a successor that descends from both.
  if (snapshots[1]?.spec.revision !== latest.revision) return undefined;
  return { ...contentOf(latest), undoneTo: latest.undoneTo, pinnedOver: latest.pinnedOver };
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
  steps,
  release,
  clusterDependencies,
  usage,
}: Content): Content {
  return { digest, objects, shards, overrides, steps, release, clusterDependencies, usage };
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
