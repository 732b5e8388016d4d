import type { BindingSpec, MemberCluster, Placement } from '@skein/common';
import { roleOf, sentSnapshot } from '../../model/plan.ts';
import type { ClusterHealth } from '../../model/rollout.ts';
import type { Schedule } from '../../model/schedule.ts';
import { admitsNamespace } from './eligibility.ts';

export interface BindInput {
  placement: Placement;
  schedule: Schedule;
  bound: ReadonlyMap<string, BindingSpec>;
  cluster: (name: string) => MemberCluster | undefined;
  isLive: (cluster: string) => boolean;
  isFrozen?: (cluster: string) => boolean;
  health: (cluster: string) => ClusterHealth;
  /** Whether it may still run divided replicas that run nowhere else. */
  mayHoldShares: (cluster: string) => boolean;
  /** Whether a placement that depends on this one still has objects there. */
  hasDependent?: (cluster: string) => boolean;
  /** Whether its agent has let go of everything. */
  isReleased: (cluster: string) => boolean;
  finishedJobs: (cluster: string) => string[];
  /** In a region: the parent's hooks that have ended. */
  endedHooks?: () => string[];
}

/** Whether a cluster that is no longer chosen must keep its objects for now. */
function mustStay(
  { placement, schedule, bound, isLive, health, mayHoldShares }: BindInput,
  name: string,
  replacedBy: readonly string[],
): boolean {
  const cause = schedule.rejected.get(name)?.reason;
  if (cause === 'Withdrawn' || placement.metadata.deletionTimestamp) return false;
  // An unreachable cluster keeps its binding until it is back, since it may be chosen again by then.
  if (cause === 'ClusterUnreachable' && !isLive(name)) return true;
  // An evicted cluster keeps its objects until another can take them. That does not apply when the owner narrows the
  // placement.
  const evicted = cause === 'Tainted' || cause === 'ClusterUnreachable';
  if (evicted && (schedule.shortBy > 0 || schedule.chosen.length === 0)) return true;
  if (schedule.chosen.length === 0) return false;
  const isAvailable = (other: string): boolean => health(other) === 'Available';
  // Keep what may be the last available copy. The cluster's successor may have been chosen earlier, or be down.
  // Once kept, it stays whatever becomes of its own health: a worse reading is no intent to remove it.
  const worthKeeping = isAvailable(name) || health(name) === 'Unheard' || bound.get(name)?.replacedBy !== undefined;
  const mayBeLastCopy = worthKeeping && !schedule.chosen.some(isAvailable);
  return mayBeLastCopy || !replacedBy.every(isAvailable) || mayHoldShares(name);
}

/**
 * The bindings that a schedule calls for, by cluster. A new copy is available before the old one goes. A cluster
 * that is left out has its binding deleted, which removes nothing from it.
 */
export function wantedBindings(input: BindInput): Map<string, BindingSpec> {
  const { placement, schedule, bound } = input;
  const wanted = new Map<string, BindingSpec>();
  const wasChosen = (name: string): boolean =>
    roleOf(bound.get(name) ?? { clusterName: name, removal: 'Keep' }) === 'Chosen';
  const chosen = new Set(schedule.chosen);
  const arriving = schedule.chosen.filter((name) => !wasChosen(name));
  const finished = new Set(arriving.length > 0 ? input.endedHooks?.() : []);

  for (const [name, spec] of bound) {
    if (chosen.has(name)) continue;
    if (arriving.length > 0 && !spec.removal)
      for (const key of [...input.finishedJobs(name), ...(spec.finishedElsewhere ?? [])]) finished.add(key);
    const cluster = input.cluster(name);
    if (!cluster || !admitsNamespace(cluster, placement.metadata.namespace)) continue;
    const kept = spec.withdrawn && !placement.metadata.deletionTimestamp && !cluster.spec.leaving;
    if (spec.removal && input.isReleased(name) && !kept) continue;
    const replacedBy = [...new Set([...(spec.replacedBy ?? []), ...arriving])]
      .filter((other) => chosen.has(other))
      .sort();
    const removal = cluster.spec.leaving ?? placement.spec.sync?.whenRemoved ?? 'Delete';
    const stays =
      !spec.removal &&
      cluster.spec.leaving !== 'Keep' &&
      sentSnapshot(spec) !== undefined &&
      (input.isFrozen?.(name) ||
        mustStay(input, name, replacedBy) ||
        (removal === 'Delete' && input.hasDependent?.(name)));
    wanted.set(name, { ...spec, replacedBy: stays ? replacedBy : undefined, removal: stays ? undefined : removal });
  }

  for (const name of schedule.chosen) {
    const spec = bound.get(name);
    if (spec && !spec.removal) wanted.set(name, { ...spec, replacedBy: undefined });
    else
      wanted.set(name, { clusterName: name, finishedElsewhere: finished.size > 0 ? [...finished].sort() : undefined });
  }
  return wanted;
}
