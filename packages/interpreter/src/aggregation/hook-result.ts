// A hook sees only the statuses that arrived. These functions keep what it makes of them from claiming too much.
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

function isGoodNews({ type, status }: Condition): boolean {
  return status === 'True' && !isAbnormal(type);
}

/** Hooks often stamp conditions with the present time, which alone must not be a reason to write. */
function keepTimes(condition: Condition, previous: Fields): Condition {
  const fields = ['type', 'status', 'reason', 'message'] as const;
  const before = conditionsOf(previous).find((other) => fields.every((field) => other[field] === condition[field]));
  return before ? { ...condition, ...timesOf(before) } : condition;
}

/** While a cluster is not heard on the present content, no good news stays True. */
export function temperHookResult(status: Fields, fleet: Fleet, openConditions: boolean): Fields {
  const listed = status['conditions'] ?? [];
  if (!Array.isArray(listed) || !listed.every(isCondition)) return status;
  const unheard = fleet.members.filter((member) => !member.settled || !member.status);
  const waiting = !fleet.whole || unheard.length > 0;
  const tempered = listed.flatMap((condition) =>
    waiting && isGoodNews(condition)
      ? settleTimes([{ ...condition, status: 'Unknown', ...describeWait(fleet, unheard) }], fleet.previous)
      : keepTimes(condition, fleet.previous),
  );
  const [progress] = waiting && openConditions ? settleTimes(progressConditions(fleet, unheard), fleet.previous) : [];
  const conditions = withProgress(tempered, progress);
  return conditions.length > 0 ? { ...status, conditions } : status;
}

/**
 * The hub's status as a hook gets it. Hooks hand back what they do not set, so Skein's own progress condition is left
 * out, and with no member heard so is everything that came from members.
 */
export function shownToHook(status: Fields, fleet: Fleet): Fields {
  const all = conditionsOf(status);
  const rest = all.filter(({ type }) => type !== 'Reconciling' && type !== 'Stalled');
  const conditions = rest.length === all.length ? status['conditions'] : rest;
  const heard = fleet.members.some((member) => member.status);
  const shown = { ...(heard ? status : { observedGeneration: status['observedGeneration'] }), conditions };
  return jsonEqual(shown, status) ? status : shown;
}

const DOUBT = {
  status: 'Unknown',
  reason: 'InterpreterFailed',
  message: "The kind's ResourceInterpreter fails; its Placement says why",
} as const;

export function doubtStatus(object: KubeObject, paths: readonly string[]): KubeObject {
  return paths.reduce((result, path) => {
    const conditions = conditionsOf(getAt(object, path));
    if (!conditions.some(isGoodNews)) return result;
    const doubted = conditions.map((condition) =>
      isGoodNews(condition) ? { ...condition, ...DOUBT, lastTransitionTime: timestamp() } : condition,
    );
    return withValueAt(result, `${path}/conditions`, doubted);
  }, object);
}
