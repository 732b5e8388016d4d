// The interpretation of a kind that has no other: the kstatus conventions, and the CRD's scale subresource.
import { SkeinError, sumBy, truncate } from '@skein/common';
import { getAt, type Condition, type KubeObject } from '@skein/kube';
import { mergeConditions, progressConditions, settleTimes, withProgress } from '../model/conditions.ts';
import type { Fleet } from '../model/fleet.ts';
import { hasObserved, reportedGeneration } from '../model/generation.ts';
import type { Scale, HealthResult } from '../model/contract.ts';
import { agreed, conditionOf, fieldsOf, numberOf, withValueAt, type Fields } from '../model/fields.ts';
import { HEALTHY, progressing, unhealthy, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';

export function describeCondition({ type, status, reason, message }: Condition): string {
  return truncate(`${type} is ${status}${reason ? ` (${reason})` : ''}${message ? `: ${message}` : ''}`, 512);
}

/** Health by the kstatus conventions alone. `at` names the status in the result's `field`. */
export function conventionalHealth(object: KubeObject, status: Fields, at: string = 'status'): HealthResult {
  const from = (field: string, result: HealthResult): HealthResult => ({ ...result, field: `${at}.${field}` });
  if (object.metadata.deletionTimestamp) return progressing('it is being deleted');
  if (!hasObserved(object, status))
    return from(
      reportedGeneration(status) === undefined ? 'conditions[].observedGeneration' : 'observedGeneration',
      UNOBSERVED,
    );
  const stalled = conditionOf(status, 'Stalled');
  if (stalled?.status === 'True') return from('conditions[Stalled]', unhealthy(describeCondition(stalled)));
  const reconciling = conditionOf(status, 'Reconciling');
  if (reconciling?.status === 'True')
    return from('conditions[Reconciling]', progressing(describeCondition({ ...reconciling, message: '' })));
  const ready = conditionOf(status, 'Ready');
  if (!ready) return HEALTHY;
  if (ready.status !== 'True') return from('conditions[Ready]', progressing(describeCondition(ready)));
  const current = hasObserved(object, { observedGeneration: ready.observedGeneration });
  return current ? HEALTHY : from('conditions[Ready].observedGeneration', UNOBSERVED);
}

function mergeStatuses(fleet: Fleet, openConditions: boolean): Fields {
  const statuses = fleet.members.map(({ status }) => status);
  const common = fleet.whole ? fieldsOf(agreed(statuses)) : {};
  const [progress] = openConditions ? progressConditions(fleet) : [];
  const conditions = settleTimes(withProgress(mergeConditions(fleet), progress), fleet.previous);
  // Only its presence and type matter here: the value is replaced with the hub's own.
  const generation = [...fleet.members.map(({ last }) => last), fleet.previous].find(
    (status) => reportedGeneration(status) !== undefined,
  )?.['observedGeneration'];
  return {
    ...common,
    conditions: conditions.length > 0 ? conditions : common['conditions'],
    observedGeneration: generation ?? common['observedGeneration'],
  };
}

function withSummedReplicas(status: Fields, fleet: Fleet, path: string): Fields {
  const inner = path.slice(fleet.path.length);
  const counts = fleet.members.map((member) => getAt(member.status, inner));
  if (!path.startsWith(`${fleet.path}/`) || counts.every((count) => count === undefined)) return status;
  return withValueAt(
    status,
    inner,
    sumBy(counts, (count) => numberOf(count)),
  );
}

/** Replicas kept at a JSON Pointer. */
export function replicasAt(path: string, absent?: number): Pick<Interpretation, 'replicas' | 'reviseReplicas'> {
  return {
    replicas(object) {
      const replicas = getAt(object, path) ?? absent;
      return typeof replicas === 'number' ? { replicas } : undefined;
    },
    reviseReplicas: (object, replicas) => withValueAt(object, path, replicas),
  };
}

const NO_REPLICAS: Pick<Interpretation, 'replicas' | 'reviseReplicas'> = {
  replicas: () => undefined,
  reviseReplicas({ kind }) {
    throw new SkeinError(
      'InterpreterFailed',
      `Skein does not know where a ${kind} keeps its replicas. Give its CRD a scale subresource, or write a ResourceInterpreter.`,
    );
  },
};

export function genericInterpretation(
  statusPath: string,
  scale: Scale | undefined,
  openConditions: boolean,
): Interpretation {
  return {
    health: (object) => conventionalHealth(object, fieldsOf(getAt(object, statusPath))),
    aggregate(fleet) {
      const status = mergeStatuses(fleet, openConditions && fleet.path === '/status');
      return scale ? withSummedReplicas(status, fleet, scale.statusReplicasPath) : status;
    },
    ...(scale ? replicasAt(scale.specReplicasPath) : NO_REPLICAS),
    dependencies: () => [],
  };
}
