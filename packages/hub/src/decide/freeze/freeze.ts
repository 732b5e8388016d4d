// Whether a cluster takes changes now. The plan, pruning and the sender each ask for themselves, so that a plan which
// is late or cannot be made lets nothing through.
import { ANNOTATIONS, type MemberCluster, type ResourceSnapshot } from '@skein/common';
import type { Freeze } from '../../model/freeze.ts';
import { roleOf, type Target } from '../../model/plan.ts';
import { FREEZES } from '../../model/timing.ts';
import { windowsState, type FreezeState } from './windows.ts';

const OPEN: FreezeState = { changesAtMs: Infinity };

export function freezeState(cluster: MemberCluster | undefined, nowMs: number): FreezeState {
  const { frozen, windows } = cluster?.spec ?? {};
  const { freeze, changesAtMs } = windows?.length ? windowsState(windows, nowMs) : OPEN;
  if (frozen)
    return { freeze: freeze?.cause === 'InvalidWindow' ? freeze : { cause: 'Frozen' }, changesAtMs: Infinity };
  return changesAtMs === Infinity ? { freeze, changesAtMs } : { freeze, changesAtMs: nextLookMs(changesAtMs, nowMs) };
}

function nextLookMs(changesAtMs: number, nowMs: number): number {
  return Math.min(changesAtMs, nowMs + FREEZES.recheckMs);
}

/** The entry of `skein.dev/allow-revision` for one revision of one placement. */
export function allowance(placementKey: string, revision: number | string): string {
  return `${placementKey.replace(/^\//, '')}/${revision}`;
}

/** The numbers under which a revision may be let through. A rollback passes where the revision that it takes back may. */
export function numbersOf(snapshot: ResourceSnapshot | undefined): number[] {
  if (!snapshot) return [];
  const { revision, rollback, undoneTo } = snapshot.spec;
  return rollback && undoneTo ? [revision, rollback.revision] : [revision];
}

/** The freeze that holds a revision back from a cluster. Without a revision, the one that holds a removal back. */
export function freezeOn(
  cluster: MemberCluster | undefined,
  nowMs: number,
  wanted?: { placement: string; numbers: readonly number[] },
): Freeze | undefined {
  const { freeze } = freezeState(cluster, nowMs);
  if (!freeze || !wanted?.numbers.length) return freeze;
  const allowed = cluster?.metadata.annotations?.[ANNOTATIONS.allowRevision]?.split(/[\s,]+/);
  return wanted.numbers.some((each) => allowed?.includes(allowance(wanted.placement, each))) ? undefined : freeze;
}

/** The freeze that holds back what a target is sent, and the removal of its leftovers. */
export function freezeOnTarget(
  cluster: MemberCluster | undefined,
  nowMs: number,
  placement: string,
  { spec, revision }: Pick<Target, 'spec' | 'revision'>,
): Freeze | undefined {
  // Whoever may freeze a cluster has asked for this, and it changes nothing that runs there.
  if (cluster?.spec.leaving === 'Keep' && spec.removal === 'Keep') return undefined;
  const numbers = roleOf(spec) === 'Chosen' ? numbersOf(revision?.snapshot) : [];
  return freezeOn(cluster, nowMs, { placement, numbers });
}
