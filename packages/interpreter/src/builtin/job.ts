// The API server holds a Job's status to strict rules: counters never fall, times are set once, and an outcome is
// announced first, then final. So only reports about the present content may move any of those.
import { sumBy } from '@skein/common';
import { timestamp, type Condition, type KubeObject } from '@skein/kube';
import { attribute, progressConditions, settleTimes } from '../model/conditions.ts';
import type { Fleet, Member } from '../model/fleet.ts';
import type { HealthResult } from '../model/contract.ts';
import {
  conditionOf,
  conditionsOf,
  fieldsOf,
  holds,
  numberOf,
  omitEmpty,
  sortedTimes,
  type Fields,
} from '../model/fields.ts';
import { describeCondition } from './generic.ts';
import { HEALTHY, progressing, unhealthy, type Interpretation } from '../model/interpretation.ts';
import { indexesIn } from './job-indexes.ts';
import { total } from './workload.ts';

const OUTCOMES = ['SuccessCriteriaMet', 'Complete', 'FailureTarget', 'Failed'];

function failureOf(status: unknown): Condition | undefined {
  return conditionsOf(status).find(
    (condition) => condition.status === 'True' && (condition.type === 'Failed' || condition.type === 'FailureTarget'),
  );
}

function isFinished(status: unknown): boolean {
  return holds(status, 'Complete') || holds(status, 'Failed');
}

function health({ status }: KubeObject): HealthResult {
  const failure = failureOf(status);
  if (failure) return unhealthy(describeCondition(failure), `status.conditions[${failure.type}]`);
  if (holds(status, 'Complete')) return HEALTHY;
  return progressing(holds(status, 'Suspended') ? 'it is suspended' : 'it has not finished', 'status.conditions');
}

/** A member's status for this Job. A finished Job's status counts even if its cluster has since gone silent. */
function factsOf({ view, last }: Member): Fields {
  return view.current ? last : {};
}

function firstFailure({ previous, members }: Fleet): Condition | undefined {
  const failed = members.filter((member) => failureOf(factsOf(member)));
  const first = failureOf(failed[0]?.last);
  return failureOf(previous) ?? (first && { ...first, message: attribute(failed, first.message) });
}

function conditionsFor(fleet: Fleet, idle: boolean): Condition[] {
  const { previous, members, whole } = fleet;
  const announced = holds(previous, 'SuccessCriteriaMet') ? conditionOf(previous, 'SuccessCriteriaMet') : undefined;
  const failure = announced ? undefined : firstFailure(fleet);
  if (failure) return (idle ? ['FailureTarget', 'Failed'] : ['FailureTarget']).map((type) => ({ ...failure, type }));
  if (whole && members.every((member) => holds(factsOf(member), 'Complete'))) {
    const reason = conditionOf(members[0]?.last, 'Complete')?.reason ?? 'CompletionsReached';
    const message = 'Completed on every cluster';
    return ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True', reason, message }));
  }
  if (announced) return [announced];
  if (whole && members.every((member) => holds(factsOf(member), 'Suspended')))
    return [{ type: 'Suspended', status: 'True', reason: 'JobSuspended', message: 'Suspended on every cluster' }];
  // As on one cluster, tools that do not wait for Jobs go on once it has started.
  const awaited = members.filter(
    (member) => !isFinished(factsOf(member)) && !(member.status && factsOf(member)['startTime']),
  );
  return progressConditions(fleet, awaited);
}

function indexes({ object, members }: Fleet): Fields {
  const spec = fieldsOf(object['spec']);
  if (spec['completionMode'] !== 'Indexed') return {};
  const limit = numberOf(spec['completions']);
  const lists = (field: string): unknown[] => members.map((member) => factsOf(member)[field]);
  return {
    completedIndexes: indexesIn(lists('completedIndexes'), Math.max(1, members.length), limit),
    failedIndexes: spec['backoffLimitPerIndex'] === undefined ? '' : indexesIn(lists('failedIndexes'), 1, limit),
  };
}

function aggregate(fleet: Fleet): Fields {
  const { previous } = fleet;
  const facts = fleet.members.map(factsOf);
  const rising = (field: string): number =>
    Math.max(
      numberOf(previous[field]),
      sumBy(facts, (status) => numberOf(status[field])),
    );
  const counters = { succeeded: rising('succeeded'), failed: rising('failed') };
  if (isFinished(previous)) return { ...previous, ...omitEmpty(counters) };

  const running = {
    active: total(fleet, 'active'),
    ready: total(fleet, 'ready'),
    terminating: total(fleet, 'terminating'),
  };
  const conditions = conditionsFor(fleet, running.active + running.terminating === 0);
  const finished = isFinished({ conditions });
  const times = (field: string): string[] => sortedTimes(facts.map((status) => status[field]));
  const startTime = previous['startTime'] ?? times('startTime')[0] ?? (finished ? timestamp() : undefined);
  return omitEmpty({
    ...counters,
    ...(finished ? {} : { ...running, ready: Math.min(running.ready, running.active) }),
    ...indexes(fleet),
    startTime,
    // Clusters' clocks differ, and the end may not precede the start.
    completionTime: holds({ conditions }, 'Complete') && sortedTimes([startTime, ...times('completionTime')]).at(-1),
    conditions: settleTimes(conditions, previous, 'lastProbeTime'),
  });
}

function mayFollow(next: Fields, previous: Fields): boolean {
  return (
    ['succeeded', 'failed'].every((field) => numberOf(next[field]) >= numberOf(previous[field])) &&
    ['startTime', 'completionTime'].every((field) => !previous[field] || previous[field] === next[field]) &&
    OUTCOMES.every((type) => !holds(previous, type) || holds(next, type))
  );
}

export const job: Partial<Interpretation> = { health, aggregate, mayFollow };
