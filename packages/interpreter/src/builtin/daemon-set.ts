import { sumBy } from '@skein/common';
import { getAt, type KubeObject } from '@skein/kube';
import { progressConditions, settleTimes } from '../model/conditions.ts';
import type { Fleet } from '../model/fleet.ts';
import { hasObserved } from '../model/generation.ts';
import type { HealthResult } from '../model/contract.ts';
import { fieldsOf, numberOf, omitEmpty, type Fields } from '../model/fields.ts';
import { HEALTHY, progressing, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';
import { guardedGeneration, keepsCollisions, settledTotal, total } from './workload.ts';

function health(object: KubeObject): HealthResult {
  const status = fieldsOf(object['status']);
  if (!hasObserved(object, status, true)) return UNOBSERVED;
  const wanted = numberOf(status['desiredNumberScheduled']);
  const updated =
    getAt(object, '/spec/updateStrategy/type') === 'OnDelete' || numberOf(status['updatedNumberScheduled']) >= wanted;
  return updated && numberOf(status['numberAvailable']) >= wanted
    ? HEALTHY
    : progressing('its rollout is not complete', updated ? 'status.numberAvailable' : 'status.updatedNumberScheduled');
}

/** There is no `spec.replicas` to scale to, so the counters are always totals. */
function aggregate(fleet: Fleet): Fields {
  const wanted = sumBy(fleet.members, ({ last }) => numberOf(last['desiredNumberScheduled']));
  const updated = settledTotal(fleet, 'updatedNumberScheduled');
  const available = total(fleet, 'numberAvailable');
  return {
    desiredNumberScheduled: wanted,
    currentNumberScheduled: total(fleet, 'currentNumberScheduled'),
    numberMisscheduled: total(fleet, 'numberMisscheduled'),
    numberReady: total(fleet, 'numberReady'),
    ...omitEmpty({
      observedGeneration: guardedGeneration(fleet, updated >= wanted && available >= wanted),
      updatedNumberScheduled: updated,
      numberAvailable: available,
      numberUnavailable: Math.max(0, wanted - available),
      conditions: settleTimes(progressConditions(fleet), fleet.previous),
    }),
    collisionCount: fleet.previous['collisionCount'],
  };
}

export const daemonSet: Partial<Interpretation> = {
  reportsGeneration: true,
  health,
  aggregate,
  mayFollow: keepsCollisions,
};
