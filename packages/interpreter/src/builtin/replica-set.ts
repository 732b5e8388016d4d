import type { KubeObject } from '@skein/kube';
import { mergeCondition, progressConditions, settledConditions, settleTimes } from '../model/conditions.ts';
import type { Fleet } from '../model/fleet.ts';
import { hasObserved } from '../model/generation.ts';
import type { HealthResult } from '../model/contract.ts';
import { conditionOf, fieldsOf, numberOf, omitEmpty, type Fields } from '../model/fields.ts';
import { describeCondition } from './generic.ts';
import { HEALTHY, progressing, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';
import { countReplicas, wantedReplicas } from './workload.ts';

function health(object: KubeObject): HealthResult {
  const status = fieldsOf(object['status']);
  if (!hasObserved(object, status, true)) return UNOBSERVED;
  const failure = conditionOf(status, 'ReplicaFailure');
  if (failure?.status === 'True') return progressing(describeCondition(failure), 'status.conditions[ReplicaFailure]');
  const wanted = wantedReplicas(object);
  if (numberOf(status['availableReplicas']) < wanted)
    return progressing('not all replicas are available', 'status.availableReplicas');
  return numberOf(status['replicas']) > wanted ? progressing('it is scaling down', 'status.replicas') : HEALTHY;
}

function aggregate(fleet: Fleet): Fields {
  const { shown, conditions: totals } = countReplicas(fleet, 'fullyLabeledReplicas');
  const failure = mergeCondition(fleet, 'ReplicaFailure', settledConditions);
  return {
    replicas: shown.replicas,
    ...omitEmpty({
      observedGeneration: fleet.observedGeneration,
      fullyLabeledReplicas: shown.updated,
      readyReplicas: shown.ready,
      availableReplicas: shown.available,
      conditions: settleTimes([...(failure ? [failure] : []), ...progressConditions(fleet), ...totals], fleet.previous),
    }),
  };
}

/** Also a ReplicationController, whose status has the same fields. */
export const replicaSet: Partial<Interpretation> = { reportsGeneration: true, health, aggregate };
