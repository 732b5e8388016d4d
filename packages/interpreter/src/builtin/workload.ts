// What Deployments, ReplicaSets, StatefulSets and DaemonSets share.
import { counted, sumBy } from '@skein/common';
import type { Condition, KubeObject } from '@skein/kube';
import { heldGeneration, type Fleet, type Member } from '../model/fleet.ts';
import { fieldsOf, numberOf, type Fields } from '../model/fields.ts';

export interface Counters {
  replicas: number;
  updated: number;
  ready: number;
  available: number;
}

export function wantedReplicas(object: KubeObject): number {
  return numberOf(fieldsOf(object['spec'])['replicas'], 1);
}

export function shareOf({ view }: Member, fleet: Fleet): number {
  const copy = view.observed ?? view.desired;
  if (copy) return wantedReplicas(copy);
  return fleet.divided ? 0 : wantedReplicas(fleet.object);
}

/** A counter, summed over the members that have reported. */
export function total(fleet: Fleet, field: string): number {
  return sumBy(fleet.members, ({ status }) => numberOf(status?.[field]));
}

/** A counter, summed over the members whose status describes the present content. */
export function settledTotal(fleet: Fleet, field: string): number {
  return sumBy(fleet.members, ({ status, settled }) => (settled ? numberOf(status?.[field]) : 0));
}

function existing(member: Member, fleet: Fleet): number {
  const { status, settled } = member;
  const missing = !status || (!settled && !status['replicas']);
  return missing ? shareOf(member, fleet) : numberOf(status['replicas']);
}

/** The counters that the hub shows, and under `Scaled` the condition that holds the true totals. */
export function countReplicas(fleet: Fleet, updatedField: string): { shown: Counters; conditions: Condition[] } {
  const sums = {
    replicas: sumBy(fleet.members, (member) => existing(member, fleet)),
    updated: settledTotal(fleet, updatedField),
    ready: total(fleet, 'readyReplicas'),
    available: total(fleet, 'availableReplicas'),
  };
  if (fleet.replicaCounts === 'Total') return { shown: sums, conditions: [] };

  const replicas = wantedReplicas(fleet.object);
  const wanted = sumBy(fleet.members, (member) => shareOf(member, fleet));
  const scale = (sum: number): number => {
    if (fleet.done) return wanted === 0 ? replicas : Math.min(replicas, Math.ceil((sum * replicas) / wanted));
    return wanted === 0 ? 0 : Math.max(0, Math.min(replicas - 1, Math.floor((sum * replicas) / wanted)));
  };
  const message = `${sums.ready} of ${counted(wanted, 'replica')} ready, ${sums.updated} updated and ${sums.available} available on ${counted(fleet.members.length, 'cluster')}`;
  return {
    shown: { replicas, updated: scale(sums.updated), ready: scale(sums.ready), available: scale(sums.available) },
    conditions: [{ type: 'CountersScaled', status: 'True', reason: 'FleetTotals', message }],
  };
}

/**
 * The `observedGeneration` to show. `kubectl rollout status` reads the counters and no conditions, so the generation is
 * held back while the counters alone would end it too early.
 */
export function guardedGeneration(fleet: Fleet, kubectlWouldPass: boolean): number {
  return kubectlWouldPass && !fleet.done ? heldGeneration(fleet.object, fleet.previous) : fleet.observedGeneration;
}

/** Whether `collisionCount` has not fallen. The API server refuses that, and a member's new copy starts at zero. */
export function keepsCollisions(next: Fields, previous: Fields): boolean {
  return numberOf(next['collisionCount'], -1) >= numberOf(previous['collisionCount'], -1);
}
