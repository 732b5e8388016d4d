import { mergeConditions, progressConditions, settleTimes, withProgress } from '../model/conditions.ts';
import { hasObserved, restampGenerations } from '../model/generation.ts';
import { fieldsOf, numberOf, omitEmpty, sortedTimes, sumOf } from '../model/fields.ts';
import { HEALTHY, progressing, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';
import { total } from './workload.ts';

export const horizontalPodAutoscaler: Partial<Interpretation> = {
  health: () => HEALTHY,
  aggregate(fleet) {
    const counters = {
      currentReplicas: total(fleet, 'currentReplicas'),
      desiredReplicas: total(fleet, 'desiredReplicas'),
    };
    const lastScaleTime = sortedTimes(fleet.members.map(({ last }) => last['lastScaleTime'])).at(-1);
    if (fleet.object.apiVersion === 'autoscaling/v1') return { ...counters, lastScaleTime };
    return {
      ...omitEmpty({ ...counters, lastScaleTime, conditions: settleTimes(mergeConditions(fleet), fleet.previous) }),
      desiredReplicas: counters.desiredReplicas,
      // Metrics of different clusters do not add up. This is how the API server stores none.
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
    const expected = (field: string): number => sumOf(fleet.members, ({ last }) => numberOf(last[field]));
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
