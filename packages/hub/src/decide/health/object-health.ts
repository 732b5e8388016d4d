// What one report says of one object. Apart from status aggregation, no other stage reads a member's raw status.
import { groupKindOfKey } from '@skein/common';
import { usesEarlierSpec, type HealthResult } from '@skein/interpreter';
import { getAt, hasFinished } from '@skein/kube';
import type { Report } from '../../model/report.ts';

/** The health of the last report that was checked of this very manifest. */
export function healthOf(report: Report | undefined): HealthResult | undefined {
  return report?.shared.healthCheck?.healthResult;
}

/**
 * A region has judged each of its leaves, which says more than their merged status, whose health is `own`. But it does not
 * have this hub's ResourceInterpreters, so they must agree too.
 */
export function withLeafHealth(own: HealthResult, { leaves, message }: Report): HealthResult {
  if (!leaves) return own;
  const { health, resting, retried } = leaves;
  if (health === 'Healthy' && own.rule?.startsWith('ResourceInterpreter')) return own;
  const rule = health === 'Healthy' ? own.rule : "the region's hub";
  return { health, resting, retried, rule, message: message || undefined };
}

/** Whether a Job or Pod will start no more containers. */
export function hasRun(key: string, report: Report | undefined): boolean {
  return hasFinished(groupKindOfKey(key), report?.observed);
}

/** Whether a workload has any pod that is available. */
export function isServing(report: Report | undefined): boolean {
  return Boolean(getAt(report?.observed, '/status/availableReplicas'));
}

/** Whether an updated object may still use what its earlier spec referred to. A report that is not yet checked may. */
export function mayUseEarlierSpec(key: string, report: Report): boolean {
  const health = report.shared.healthCheck?.of === report ? healthOf(report)?.health : undefined;
  return usesEarlierSpec(groupKindOfKey(key), report.observed, health ?? 'Unknown');
}
