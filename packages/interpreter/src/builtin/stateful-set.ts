import { getAt, type KubeObject } from '@skein/kube';
import { progressConditions, settleTimes } from '../model/conditions.ts';
import type { Fleet } from '../model/fleet.ts';
import { hasObserved } from '../model/generation.ts';
import type { HealthResult } from '../model/contract.ts';
import { fieldsOf, numberOf, omitEmpty, textOf, type Fields } from '../model/fields.ts';
import { HEALTHY, progressing, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';
import { countReplicas, guardedGeneration, keepsCollisions, total, wantedReplicas } from './workload.ts';

function partitionOf(object: KubeObject): number {
  return numberOf(getAt(object, '/spec/updateStrategy/rollingUpdate/partition'));
}

function health(object: KubeObject): HealthResult {
  const status = fieldsOf(object['status']);
  if (!hasObserved(object, status, true)) return UNOBSERVED;
  const wanted = wantedReplicas(object);
  const ready = numberOf(status['readyReplicas']);
  if (Math.min(ready, numberOf(status['availableReplicas'], ready)) < wanted || numberOf(status['replicas']) > wanted)
    return progressing('its rollout is not complete', ready < wanted ? 'status.readyReplicas' : 'status.replicas');
  // Under OnDelete nothing is replaced until someone deletes pods, so there is nothing to wait for.
  if (getAt(object, '/spec/updateStrategy/type') === 'OnDelete') return HEALTHY;
  const updated = numberOf(status['updatedReplicas']) >= wanted - partitionOf(object);
  return updated ? HEALTHY : progressing('its rollout is not complete', 'status.updatedReplicas');
}

/** Tools take equal revisions for a finished update. Overrides give each cluster its own, so one stands for all. */
function revisions({ members }: Fleet): { currentRevision: unknown; updateRevision: unknown } {
  const updateRevision = members.find(({ settled }) => settled)?.last['updateRevision'];
  const behind = members.find(
    ({ last, settled }) =>
      textOf(last['currentRevision']) && (!settled || last['currentRevision'] !== last['updateRevision']),
  );
  return { currentRevision: behind?.last['currentRevision'] ?? updateRevision, updateRevision };
}

function aggregate(fleet: Fleet): Fields {
  const { shown, conditions: totals } = countReplicas(fleet, 'updatedReplicas');
  const wanted = wantedReplicas(fleet.object);
  const kubectlWouldPass = shown.ready >= wanted;
  const scaledCurrent = fleet.done ? shown.replicas : shown.ready;
  return {
    replicas: shown.replicas,
    availableReplicas: shown.available,
    ...omitEmpty({
      observedGeneration: guardedGeneration(fleet, kubectlWouldPass),
      readyReplicas: shown.ready,
      updatedReplicas: shown.updated,
      currentReplicas: fleet.replicaCounts === 'Total' ? total(fleet, 'currentReplicas') : scaledCurrent,
      ...revisions(fleet),
      conditions: settleTimes([...progressConditions(fleet), ...totals], fleet.previous),
    }),
    collisionCount: fleet.previous['collisionCount'],
  };
}

export const statefulSet: Partial<Interpretation> = {
  reportsGeneration: true,
  health,
  aggregate,
  mayFollow: keepsCollisions,
};
