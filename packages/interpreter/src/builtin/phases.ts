// Kinds whose status is a phase: the hub shows the worst.
import { getAt, type KubeObject } from '@skein/kube';
import { attribute, mergeConditions, settleTimes } from '../model/conditions.ts';
import type { Fleet, Member } from '../model/fleet.ts';
import { hasObserved } from '../model/generation.ts';
import type { HealthResult } from '../model/contract.ts';
import { agreed, conditionOf, fieldsOf, holds, omitEmpty, recordsOf, textOf, type Fields } from '../model/fields.ts';
import { HEALTHY, progressing, unhealthy, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';

/**
 * The worst phase, and the members that are in it. A member that has not reported on the present content is `Pending`.
 */
function worstPhase(fleet: Fleet, worstFirst: string[], phaseOf = settledPhase): { phase: string; members: Member[] } {
  const phases = [...fleet.members.map(phaseOf), ...(fleet.whole ? [] : ['Pending'])];
  const phase = worstFirst.find((candidate) => phases.includes(candidate)) ?? 'Pending';
  return { phase, members: fleet.members.filter((member) => phaseOf(member) === phase) };
}

function settledPhase({ settled, status }: Member): string {
  return (settled && textOf(status?.['phase'])) || 'Pending';
}

function podPhase(member: Member): string {
  const last = textOf(member.last['phase']);
  if (member.view.current && (last === 'Succeeded' || last === 'Failed')) return last;
  return member.view.reachable ? settledPhase(member) : 'Unknown';
}

function explanation(members: Member[]): Fields {
  const message = textOf(members[0]?.status?.['message']);
  return { reason: members[0]?.status?.['reason'], message: message && attribute(members, message) };
}

/** For the columns of `kubectl get`. Where containers do not restart, the hub refuses to see one run again. */
function containerStatuses({ object, members, whole }: Fleet): Fields[] {
  if (!whole || (getAt(object, '/spec/restartPolicy') ?? 'Always') !== 'Always') return [];
  const names = recordsOf(getAt(object, '/spec/containers')).map(({ name }) => name);
  const worst = members.find(({ done }) => !done) ?? members[0];
  return recordsOf(worst?.status?.['containerStatuses'])
    .filter(({ name }) => names.includes(name))
    .map(({ name, ready, restartCount, image, imageID, state, lastState }) => ({
      name,
      ready: ready === true && worst?.settled === true,
      restartCount,
      image,
      imageID,
      state,
      lastState,
    }));
}

export const pod: Partial<Interpretation> = {
  health(object) {
    const status = fieldsOf(object['status']);
    if (status['phase'] === 'Succeeded') return HEALTHY;
    if (status['phase'] === 'Failed') return unhealthy(textOf(status['message']) ?? 'it has failed', 'status.phase');
    if (!hasObserved(object, status)) return UNOBSERVED;
    return holds(status, 'Ready') ? HEALTHY : progressing('it is not ready', 'status.conditions[Ready]');
  },
  aggregate(fleet) {
    const { phase, members } = worstPhase(fleet, ['Failed', 'Unknown', 'Pending', 'Running', 'Succeeded'], podPhase);
    // Only newer hubs store generations in a pod, and those do not let one be removed.
    const renewed = (stored: unknown): number | undefined =>
      typeof stored === 'number' ? fleet.observedGeneration || stored : undefined;
    const conditions = mergeConditions(fleet).map((condition) => ({
      ...condition,
      observedGeneration: renewed(conditionOf(fleet.previous, condition.type)?.observedGeneration),
    }));
    return omitEmpty({
      observedGeneration: renewed(fleet.previous['observedGeneration']),
      phase,
      ...explanation(members),
      qosClass: fleet.previous['qosClass'],
      conditions: settleTimes(conditions, fleet.previous, 'lastProbeTime'),
      containerStatuses: containerStatuses(fleet),
    });
  },
};

function isBound(object: KubeObject): HealthResult {
  const phase = textOf(getAt(object, '/status/phase')) ?? 'Pending';
  if (phase === 'Bound') return HEALTHY;
  return (phase === 'Lost' || phase === 'Failed' ? unhealthy : progressing)(
    `it is ${phase}, not Bound`,
    'status.phase',
  );
}

export const persistentVolumeClaim: Partial<Interpretation> = {
  health: isBound,
  aggregate(fleet) {
    const { accessModes, capacity } = fieldsOf(agreed(fleet.members.map(({ status }) => status)));
    return omitEmpty({ phase: worstPhase(fleet, ['Lost', 'Pending', 'Bound']).phase, accessModes, capacity });
  },
};

export const persistentVolume: Partial<Interpretation> = {
  health: isBound,
  aggregate(fleet) {
    const { phase, members } = worstPhase(fleet, ['Failed', 'Pending', 'Released', 'Available', 'Bound']);
    const { lastPhaseTransitionTime } = fleet.previous;
    return omitEmpty({ phase, ...explanation(members), lastPhaseTransitionTime });
  },
};
