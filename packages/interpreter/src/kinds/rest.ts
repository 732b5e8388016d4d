// Whether an object rests by design, on top of its health.
import { groupKindOf, type KubeObject } from '@skein/kube';
import { RESTS } from '../builtin/resting.ts';
import type { Activity, MemberHints, HealthResult } from '../model/contract.ts';
import type { Kind } from './kind.ts';
import { isUnobserved } from '../model/interpretation.ts';

/** Built-in kinds that run pods and have no number of replicas. A CronJob runs none until its time comes. */
const RUN_PODS = new Set(['apps/DaemonSet', '/Pod']);

/**
 * Adds why the object is at rest, if it is. Under a user's health interpreter, only a healthy object can be at rest.
 */
export function withRest(healthResult: HealthResult, object: KubeObject, kind: Kind, hints: MemberHints): HealthResult {
  const waitMayBeRest = healthResult.health === 'Progressing' && !isUnobserved(healthResult) && !kind.hasOwnHealth;
  if (healthResult.health !== 'Healthy' && !waitMayBeRest) return healthResult;
  const rest = RESTS.get(groupKindOf(object));
  const scaledToZero =
    !rest && healthResult.health === 'Healthy' && kind.interpretation.replicas(object)?.replicas === 0;
  const resting = scaledToZero ? 'it has no replicas' : rest?.why(object, healthResult, hints);
  return resting === undefined ? healthResult : { ...healthResult, resting };
}

export function activityOf(object: KubeObject, present: KubeObject | undefined, kind: Kind): Activity {
  const groupKind = groupKindOf(object);
  const replicas = kind.interpretation.replicas(object)?.replicas;
  return {
    isWorkload: replicas !== undefined || kind.hooks.InterpretReplica !== undefined || RUN_PODS.has(groupKind),
    wouldRest:
      RESTS.get(groupKind)?.expected?.(object, present) ?? (replicas === undefined ? undefined : replicas === 0),
  };
}
