import { ANNOTATIONS, type Placement, type PlacementBinding, type ResourceSnapshot } from '@skein/common';
import type { Digester } from '../../model/digester.ts';
import { asBound } from '../../model/inline-works.ts';
import { sentSnapshot, type Plan } from '../../model/plan.ts';
import { undoTarget } from './next-revision.ts';

export interface InUseInput {
  placement: Placement | undefined;
  /** The stored snapshots and bindings under the placement's name. */
  snapshots: readonly ResourceSnapshot[];
  bindings: readonly PlacementBinding[];
  plan: Plan | undefined;
  digester: Digester;
}

/**
 * The names of a placement's snapshots that no limit may drop: the latest, the stable one, those that clusters are bound
 * to, and those that an undo needs. What is stored counts as well as the plan, which may be missing or behind.
 */
export function snapshotsInUse({
  placement,
  snapshots,
  bindings,
  plan,
  digester,
}: InUseInput): Set<string | undefined> {
  // The records of a missing placement wait for it, since a restore may bring it after them.
  if (!placement) return new Set(snapshots.map(({ metadata }) => metadata.name));
  const own = snapshots
    .filter((snapshot) => snapshot.spec.placementUid === placement.metadata.uid && digester.isSealed(snapshot))
    .sort((a, b) => b.spec.revision - a.spec.revision);
  const latest = own.filter(({ spec }) => spec.revision === own[0]?.spec.revision);
  const askedFor = undoTarget(own, placement.metadata.annotations?.[ANNOTATIONS.undo]);
  // The pins of an undo that an earlier release stored follow from the undone revision. A later revision of the same
  // change is an undo too.
  const undone = own.find(({ spec }) => spec.digest === own[0]?.spec.pinnedOver);
  const continuedUndo = own.find(({ spec }) => spec.revision === own[0]?.spec.continues && spec.undoneTo);
  return new Set([
    ...[...latest, plan?.latest, askedFor, undone, continuedUndo].map((snapshot) => snapshot?.metadata.name),
    placement.status?.rollout?.stableSnapshotName,
    plan?.rollout?.status.stableSnapshotName,
    ...[...(plan?.targets.values() ?? []), ...bindings.map(asBound)].flatMap(({ spec }) => [
      spec.snapshotName,
      sentSnapshot(spec),
    ]),
  ]);
}
