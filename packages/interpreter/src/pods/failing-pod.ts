import type { HealthResult, MemberHints } from '../model/contract.ts';
import { isUnobserved } from '../model/interpretation.ts';

/** A workload that waits for a pod that is failing has failed. The message names no pod, so that it lasts as they change. */
export function withFailingPod(healthResult: HealthResult, { failingPod }: MemberHints): HealthResult {
  if (!failingPod || healthResult.health !== 'Progressing' || isUnobserved(healthResult)) return healthResult;
  const { reason, container, missing } = failingPod;
  const cause = [reason, container && ` in container ${container}`, missing && `, since ${missing} does not exist`];
  return {
    health: 'Unhealthy',
    message: `its pods fail: ${cause.filter(Boolean).join('')}`,
    rule: 'built-in',
    field: 'the status of its pods',
    retried: true,
  };
}
