import { sumBy } from '@skein/common';
import type { Condition } from '@skein/kube';
import { mergeConditions, progressConditions, settleTimes, withProgress } from '../model/conditions.ts';
import { hasObserved, restampGenerations } from '../model/generation.ts';
import type { Fleet } from '../model/fleet.ts';
import { conditionsOf, fieldsOf, numberOf, omitEmpty, sortedTimes, type Fields } from '../model/fields.ts';
import { HEALTHY, progressing, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';
import { fleetMetrics } from './autoscaler-metrics.ts';
import { total } from './workload.ts';

/** One autoscaler for the whole fleet. A member that meets its own bounds is no limit, since the hub moves those. */
function fleetAutoscaler(fleet: Fleet, { replicas, limit }: NonNullable<Fleet['scaling']>): Fields {
  const limited: Condition = {
    type: 'ScalingLimited',
    status: limit ? 'True' : 'False',
    ...(limit ?? { reason: 'DesiredWithinRange', message: "the desired count is within the fleet's range" }),
  };
  // The bounds change often, and what an autoscaler says of its metrics holds under any of them.
  const merged = mergeConditions(fleet, ({ status }) => status && conditionsOf(status));
  const conditions = [...merged.filter(({ type }) => type !== limited.type), limited];
  const heard = fleet.members.flatMap(({ status, view }) => (status && view.observed ? [view.observed] : []));
  const currentMetrics = fleetMetrics(fleet.object, heard);
  return {
    ...omitEmpty({ currentReplicas: replicas, conditions: settleTimes(conditions, fleet.previous) }),
    desiredReplicas: replicas,
    currentMetrics: currentMetrics.length > 0 ? currentMetrics : null,
  };
}

export const horizontalPodAutoscaler: Partial<Interpretation> = {
  health: () => HEALTHY,
  aggregate(fleet) {
    const counters = {
      currentReplicas: total(fleet, 'currentReplicas'),
      desiredReplicas: total(fleet, 'desiredReplicas'),
    };
    const lastScaleTime = sortedTimes(fleet.members.map(({ last }) => last['lastScaleTime'])).at(-1);
    if (fleet.object.apiVersion === 'autoscaling/v1') return { ...counters, lastScaleTime };
    if (fleet.scaling) {
      // A cluster that is stopped takes its time with it.
      const last = sortedTimes([lastScaleTime, fleet.previous['lastScaleTime']]).at(-1);
      return { ...fleetAutoscaler(fleet, fleet.scaling), lastScaleTime: last };
    }
    return {
      ...omitEmpty({ ...counters, lastScaleTime, conditions: settleTimes(mergeConditions(fleet), fleet.previous) }),
      desiredReplicas: counters.desiredReplicas,
      // Each cluster has an autoscaler of its own, so no one figure is their load. This is how the API server stores none.
      currentMetrics: fleet.previous['currentMetrics'] === null ? null : undefined,
    };
  },
};

export const podDisruptionBudget: Partial<Interpretation> = {
  reportsGeneration: true,
  health(object) {
    const status = fieldsOf(object['status']);
    if (!hasObserved(object, status, true)) return UNOBSERVED;
    const enough = numberOf(status['currentHealthy']) >= numberOf(status['desiredHealthy']);
    return enough ? HEALTHY : progressing('too few of its pods are healthy', 'status.currentHealthy');
  },
  aggregate(fleet) {
    const expected = (field: string): number => sumBy(fleet.members, ({ last }) => numberOf(last[field]));
    const unheard = fleet.members.filter(({ settled, status }) => !settled || !status);
    const conditions = withProgress(mergeConditions(fleet), progressConditions(fleet, unheard)[0]);
    const status = {
      disruptionsAllowed: total(fleet, 'disruptionsAllowed'),
      currentHealthy: total(fleet, 'currentHealthy'),
      desiredHealthy: expected('desiredHealthy'),
      expectedPods: expected('expectedPods'),
      observedGeneration: fleet.observedGeneration,
      ...omitEmpty({ conditions: settleTimes(conditions, fleet.previous) }),
    };
    return restampGenerations(status, () => fleet.observedGeneration, undefined);
  },
};
