// The status of a hook's Job or Pod on the hub, which is what Helm waits for.
import { describeObject, HookReport_State, listSome, truncate } from '@skein/common';
import { timestamp, type KubeObject } from '@skein/kube';
import type { Member, Members } from '../../model/member.ts';
import type { HookCopy } from '../../model/steps.ts';
import { hasPassed, mayRunHooks } from '../health/hook-health.ts';

export interface Outcome {
  succeeded: boolean;
  message: string;
}

/**
 * `undefined` while some cluster has yet to run the hook. A cluster that is unreachable, or whose agent cannot run hooks,
 * is passed over and named. It keeps its revision until it has run them. Only an uninstallation passes over all of them.
 */
export function outcomeOf(placementKey: string, copy: HookCopy, members: Members): Outcome | undefined {
  const { key, run, step, test, uninstalls, clusters, frozen = [] } = copy;
  if (!clusters) return { succeeded: true, message: 'Not run, since spec.hooks says Never' };
  if (copy.rolledBack) return { succeeded: false, message: `Rolled back: ${copy.rolledBack}` };
  const answers = (member: Member | undefined): boolean => member?.reachable === true && mayRunHooks(member);
  const { able = [], unable = [] } = Object.groupBy(clusters, (name) =>
    answers(members.get(name)) ? 'able' : 'unable',
  );
  let pending = able.length === 0 && !uninstalls;
  const ahead: string[] = [];
  for (const cluster of able) {
    const reported = members.get(cluster)?.placements.get(placementKey);
    const report = test ? reported?.testHooks : reported?.hooks;
    const isOwn = report?.run === run;
    if (isOwn && report.aheadAt) ahead.push(cluster);
    if (hasPassed(report, run, step) || (isOwn && report.step === step && report.succeeded.includes(key))) continue;
    if (isOwn && report.state === HookReport_State.FAILED)
      return { succeeded: false, message: `${describeObject(report.key)} on ${cluster}: ${report.message}` };
    pending = true;
  }
  const [done, owing] = [able.filter((cluster) => !ahead.includes(cluster)), [...unable, ...frozen, ...ahead]];
  if (pending || (test && done.length === 0)) return undefined;
  const others = owing.length > 0 ? `, and still to be run on ${listSome(owing)}` : '';
  return { succeeded: true, message: `Done on ${listSome(done) || 'no cluster'}${others}` };
}

/** The final status, in the form that the API server demands of a Job or Pod. */
export function finalStatus(object: KubeObject, outcome: Outcome, nowMs: number): Record<string, unknown> {
  const { succeeded } = outcome;
  const before = (object['status'] ?? {}) as Record<string, unknown>;
  const [message, now] = [truncate(outcome.message, 1024), timestamp(nowMs)];
  if (object.kind === 'Pod') return { ...before, phase: succeeded ? 'Succeeded' : 'Failed', message };
  const [types, reason] = succeeded
    ? [['SuccessCriteriaMet', 'Complete'], 'CompletionsReached']
    : [['FailureTarget', 'Failed'], 'HookFailed'];
  return {
    startTime: before['startTime'] ?? now,
    ...(succeeded ? { succeeded: 1, completionTime: now } : { failed: 1 }),
    conditions: types.map((type) => ({
      type,
      status: 'True',
      reason,
      message,
      lastProbeTime: now,
      lastTransitionTime: now,
    })),
  };
}
