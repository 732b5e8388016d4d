import { compareText, truncate } from '@skein/common';
import { findCondition, timestamp, type Condition } from '@skein/kube';
import { conditionsOf, isCondition, type Fields } from './fields.ts';
import { describeWait, namesOf, type Fleet, type Member } from './fleet.ts';

const MESSAGE_LENGTH = 1024;

/** Condition types for which True means a problem, and absence is normal. */
const ABNORMAL =
  /(Stalled|Reconciling|Progressing|Failed|Failure|Error|Errors|Degraded|Pressure|Unavailable|Unhealthy|NotReady|Invalid|Denied|Suspended|Paused|Pending|Limited|Issuing|Resizing|Deleting|Terminating|DisruptionTarget)$/;

export function isAbnormal(type: string): boolean {
  return ABNORMAL.test(type);
}

/** A message that names the members, and quotes the first one's message. */
export function attribute(members: readonly Member[], message: string | undefined): string {
  return truncate(message ? `${namesOf(members)}: ${message}` : `On ${namesOf(members)}`, MESSAGE_LENGTH);
}

/** Gives a member's conditions, or `undefined` if they are out of date. */
export type ConditionSource = (member: Member) => Condition[] | undefined;

/** Uses a member's conditions only if they describe the hub's present content. */
export const settledConditions: ConditionSource = (member) =>
  member.settled && member.status ? conditionsOf(member.status) : undefined;

/** Merges one condition type by taking the worst member's. It has the healthy value only if every member's does. */
export function mergeCondition(fleet: Fleet, type: string, source: ConditionSource): Condition | undefined {
  const reports = fleet.members.map((member) => ({ member, condition: findCondition(source(member), type) }));
  const having = (status: string): typeof reports => reports.filter(({ condition }) => condition?.status === status);
  const abnormal = isAbnormal(type);
  for (const status of [abnormal ? 'True' : 'False', 'Unknown']) {
    const worst = having(status);
    const first = worst[0]?.condition;
    if (!first) continue;
    const members = worst.map(({ member }) => member);
    return { ...first, message: attribute(members, first.message) };
  }
  const good = having(abnormal ? 'False' : 'True');
  const first = good[0]?.condition;
  const awaited = reports
    .filter((report) => (abnormal ? !source(report.member) : report.condition?.status !== 'True'))
    .map(({ member }) => member);
  if (first && fleet.whole && awaited.length === 0) {
    const same = good.every(({ condition }) => condition?.message === first.message);
    return same ? first : { ...first, message: `${first.status} on every cluster` };
  }
  if (abnormal && !first) return undefined;
  // Starting from a real condition keeps whatever other fields the kind's schema requires.
  const model = first ?? findCondition(conditionsOf(fleet.previous), type);
  return { ...model, type, status: 'Unknown', ...describeWait(fleet, awaited) };
}

/**
 * Merges every condition type that any member has. While a member has not reported, the hub's existing ones turn
 * Unknown.
 */
export function mergeConditions(fleet: Fleet, source: ConditionSource = settledConditions): Condition[] {
  const reported = fleet.members.map(source);
  const allHeard = fleet.whole && reported.every(Boolean);
  const known = [
    ...reported.flatMap((conditions) => conditions ?? []),
    ...(allHeard ? [] : conditionsOf(fleet.previous)),
  ];
  const types = [...new Set(known.map(({ type }) => type))].sort(compareText);
  return types.flatMap((type) => mergeCondition(fleet, type, source) ?? []);
}

/**
 * The kstatus conditions that Helm and Flux read: `Stalled` after a failure, or else `Reconciling` until `awaited` are
 * done.
 */
export function progressConditions(fleet: Fleet, awaited = fleet.members.filter(({ done }) => !done)): Condition[] {
  const failed = fleet.members.filter(({ failure }) => failure);
  const failure = failed[0]?.failure;
  if (failure)
    return [{ type: 'Stalled', status: 'True', reason: failure.reason, message: attribute(failed, failure.message) }];
  if (fleet.whole && awaited.length === 0) return [];
  return [{ type: 'Reconciling', status: 'True', ...describeWait(fleet, awaited) }];
}

/**
 * Replaces the members' progress conditions with the fleet's. A member's own condition of the same type says more, and
 * is kept.
 */
export function withProgress(conditions: readonly Condition[], progress: Condition | undefined): Condition[] {
  if (!progress) return [...conditions];
  const own = conditions.find(({ type, status }) => type === progress.type && status === 'True');
  // Tools stop at whichever of the two they meet first, so Reconciling would hide Stalled.
  const hidden = progress.type === 'Stalled' ? 'Reconciling' : undefined;
  return [...conditions.filter(({ type }) => type !== progress.type && type !== hidden), own ?? progress];
}

export function timesOf(condition: Condition): Fields {
  return Object.fromEntries(Object.entries(condition).filter(([field]) => /Time(stamp)?$/.test(field)));
}

/**
 * Gives conditions the hub's times, so that an unchanged fleet gives an unchanged object and members' heartbeats
 * cause no writes. `alsoStamp` is a kind's second time field, which moves with any change.
 */
export function settleTimes(conditions: readonly Condition[], previous: Fields, alsoStamp?: string): Condition[] {
  const earlier = conditionsOf(previous);
  return conditions.filter(isCondition).map((condition) => {
    const before = findCondition(earlier, condition.type);
    const sameStatus = before?.status === condition.status;
    const unchanged = sameStatus && before.reason === condition.reason && before.message === condition.message;
    const settled: Record<string, unknown> = { ...condition };
    if (alsoStamp) settled[alsoStamp] = unchanged ? null : timestamp();
    if (unchanged) Object.assign(settled, timesOf(before));
    settled['lastTransitionTime'] = (sameStatus && before.lastTransitionTime) || timestamp();
    return settled as unknown as Condition;
  });
}
