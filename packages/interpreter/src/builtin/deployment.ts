import { sumBy } from '@skein/common';
import { findCondition, type Condition, type KubeObject } from '@skein/kube';
import { attribute, mergeCondition, progressConditions, settledConditions, settleTimes } from '../model/conditions.ts';
import type { Fleet, Member } from '../model/fleet.ts';
import { hasObserved } from '../model/generation.ts';
import type { HealthResult } from '../model/contract.ts';
import { conditionOf, fieldsOf, numberOf, omitEmpty, type Fields } from '../model/fields.ts';
import { describeCondition } from './generic.ts';
import { HEALTHY, progressing, unhealthy, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';
import { countReplicas, guardedGeneration, keepsCollisions, shareOf, wantedReplicas } from './workload.ts';

const DEADLINE = 'ProgressDeadlineExceeded';
const AVAILABLE: Condition = {
  type: 'Available',
  status: 'True',
  reason: 'MinimumReplicasAvailable',
  message: 'Deployment has minimum availability on every cluster.',
};

function health(object: KubeObject): HealthResult {
  const status = fieldsOf(object['status']);
  if (!hasObserved(object, status, true)) return UNOBSERVED;
  const progress = conditionOf(status, 'Progressing');
  if (progress?.reason === DEADLINE) return unhealthy(describeCondition(progress), 'status.conditions[Progressing]');
  const updated = numberOf(status['updatedReplicas']);
  const complete =
    updated >= wantedReplicas(object) &&
    numberOf(status['replicas']) <= updated &&
    numberOf(status['availableReplicas']) >= updated;
  if (complete) return HEALTHY;
  const failure = conditionOf(status, 'ReplicaFailure');
  if (failure?.status === 'True') return progressing(describeCondition(failure), 'status.conditions[ReplicaFailure]');
  if (updated < wantedReplicas(object) || numberOf(status['replicas']) > updated)
    return progressing('its rollout is not complete', 'status.updatedReplicas');
  return progressing('not all replicas are available', 'status.availableReplicas');
}

/** A member's availability counts even when it describes older content, since old pods serve while new ones start. */
function availability(member: Member, fleet: Fleet): Condition[] | undefined {
  if (!member.status) return undefined;
  if (member.done) return [AVAILABLE];
  const own = conditionOf(member.status, 'Available');
  if (own) return [own.status === 'True' ? AVAILABLE : own];
  return numberOf(member.status['availableReplicas']) >= Math.max(1, shareOf(member, fleet)) ? [AVAILABLE] : [];
}

function progressOf(fleet: Fleet, progress: Condition | undefined): Condition {
  const type = 'Progressing';
  if (!progress)
    return { type, status: 'True', reason: 'NewReplicaSetAvailable', message: 'Rolled out on every cluster.' };
  const late = fleet.members.filter(
    ({ status, settled, failure }) =>
      failure?.reason === DEADLINE || (settled && conditionOf(status, type)?.reason === DEADLINE),
  );
  if (late[0]) {
    const message = late[0].view.failure?.message ?? conditionOf(late[0].status, type)?.message;
    return { type, status: 'False', reason: DEADLINE, message: attribute(late, message) };
  }
  if (progress.type === 'Stalled') return { ...progress, type, status: 'False' };
  return { ...progress, type, reason: 'ReplicaSetUpdated' };
}

function aggregate(fleet: Fleet): Fields {
  const { shown, conditions: totals } = countReplicas(fleet, 'updatedReplicas');
  const progress = progressConditions(fleet);
  const conditions = [
    mergeCondition(fleet, 'Available', (member) => availability(member, fleet)),
    progressOf(fleet, progress[0]),
    mergeCondition(fleet, 'ReplicaFailure', settledConditions),
    ...progress,
    ...totals,
  ].filter((condition) => condition !== undefined);
  const kubectlWouldPass =
    findCondition(conditions, 'Progressing')?.reason !== DEADLINE &&
    shown.updated >= Math.max(wantedReplicas(fleet.object), shown.replicas) &&
    shown.available >= shown.updated;
  const unavailable = sumBy(fleet.members, (member) =>
    Math.max(
      numberOf(member.status?.['unavailableReplicas']),
      shareOf(member, fleet) - numberOf(member.status?.['availableReplicas']),
    ),
  );
  const status = omitEmpty({
    observedGeneration: guardedGeneration(fleet, kubectlWouldPass),
    replicas: shown.replicas,
    updatedReplicas: shown.updated,
    readyReplicas: shown.ready,
    availableReplicas: shown.available,
    unavailableReplicas: fleet.replicaCounts === 'Total' ? unavailable : shown.replicas - shown.available,
    conditions: settleTimes(conditions, fleet.previous, 'lastUpdateTime'),
  });
  return { ...status, collisionCount: fleet.previous['collisionCount'] };
}

export const deployment: Partial<Interpretation> = {
  reportsGeneration: true,
  health,
  aggregate,
  mayFollow: keepsCollisions,
};
