// A hook sees only the statuses that have arrived. These functions keep its result from reading as healthy while a
// cluster has not reported.
import { getAt, jsonEqual, timestamp, type Condition, type KubeObject } from '@skein/kube';
import type { MemberView, StatusItem } from '../model/contract.ts';
import { conditionsOf, isCondition, withValueAt, type Fields } from '../model/fields.ts';
import { isAbnormal, progressConditions, settleTimes, timesOf, withProgress } from '../model/conditions.ts';
import { describeWait, type Fleet } from '../model/fleet.ts';

const ITEM_HEALTH = {
  Healthy: 'Healthy',
  Progressing: 'Unhealthy',
  Unhealthy: 'Unhealthy',
  Unknown: 'Unknown',
} as const;

export function toStatusItem(view: MemberView, status: unknown): StatusItem {
  return {
    clusterName: view.clusterName,
    status,
    applied: view.current && !view.failure,
    appliedMessage: view.failure?.message,
    health: view.reachable && view.current ? ITEM_HEALTH[view.healthResult.health] : 'Unknown',
  };
}

function isHealthyCondition({ type, status }: Condition): boolean {
  return status === 'True' && !isAbnormal(type);
}

/** Hooks often stamp conditions with the present time, which alone must not be a reason to write. */
function keepTimes(condition: Condition, previous: Fields): Condition {
  const fields = ['type', 'status', 'reason', 'message'] as const;
  const before = conditionsOf(previous).find((other) => fields.every((field) => other[field] === condition[field]));
  return before ? { ...condition, ...timesOf(before) } : condition;
}

/** Keeps healthy conditions from being True while a cluster has not reported on the present content. */
export function limitHookResult(status: Fields, fleet: Fleet, openConditions: boolean): Fields {
  const listed = status['conditions'] ?? [];
  if (!Array.isArray(listed) || !listed.every(isCondition)) return status;
  const unreported = fleet.members.filter((member) => !member.settled || !member.status);
  const waiting = !fleet.whole || unreported.length > 0;
  const limited = listed.flatMap((condition) =>
    waiting && isHealthyCondition(condition)
      ? settleTimes([{ ...condition, status: 'Unknown', ...describeWait(fleet, unreported) }], fleet.previous)
      : keepTimes(condition, fleet.previous),
  );
  const [progress] =
    waiting && openConditions ? settleTimes(progressConditions(fleet, unreported), fleet.previous) : [];
  const conditions = withProgress(limited, progress);
  return conditions.length > 0 ? { ...status, conditions } : status;
}

/**
 * The hub's status as it is passed to a hook. Hooks return the fields that they do not set, so Skein's own progress
 * condition is left out. If no member has reported, so is everything that came from members.
 */
export function shownToHook(status: Fields, fleet: Fleet): Fields {
  const all = conditionsOf(status);
  const rest = all.filter(({ type }) => type !== 'Reconciling' && type !== 'Stalled');
  const conditions = rest.length === all.length ? status['conditions'] : rest;
  const anyReported = fleet.members.some((member) => member.status);
  const shown = { ...(anyReported ? status : { observedGeneration: status['observedGeneration'] }), conditions };
  return jsonEqual(shown, status) ? status : shown;
}

const UNKNOWN_CAUSE = {
  status: 'Unknown',
  reason: 'InterpreterFailed',
  message: "The kind's ResourceInterpreter fails; its Placement says why",
} as const;

export function markStatusUnknown(object: KubeObject, paths: readonly string[]): KubeObject {
  return paths.reduce((result, path) => {
    const conditions = conditionsOf(getAt(object, path));
    if (!conditions.some(isHealthyCondition)) return result;
    const unknown = conditions.map((condition) =>
      isHealthyCondition(condition) ? { ...condition, ...UNKNOWN_CAUSE, lastTransitionTime: timestamp() } : condition,
    );
    return withValueAt(result, `${path}/conditions`, unknown);
  }, object);
}
