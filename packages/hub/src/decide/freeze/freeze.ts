// Whether a cluster takes changes now. The plan, pruning and the sender each ask for themselves, so that a plan which
// is late or cannot be made lets nothing through.
import { ANNOTATIONS, type MemberCluster } from '@skein/common';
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

/** The freeze that holds a revision back from a cluster. Without a revision, the one that holds a removal back. */
export function freezeOn(
  cluster: MemberCluster | undefined,
  nowMs: number,
  wanted?: { placement: string; revision: number | undefined },
): Freeze | undefined {
  const { freeze } = freezeState(cluster, nowMs);
  if (!freeze || wanted?.revision === undefined) return freeze;
  const allowed = cluster?.metadata.annotations?.[ANNOTATIONS.allowRevision]?.split(/[\s,]+/);
  return allowed?.includes(allowance(wanted.placement, wanted.revision)) ? undefined : freeze;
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
  const number = roleOf(spec) === 'Chosen' ? revision?.snapshot.spec.revision : undefined;
  return freezeOn(cluster, nowMs, { placement, revision: number });
}
