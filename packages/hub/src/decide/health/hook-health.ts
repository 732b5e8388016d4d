// What an agent's report says about a run of hooks.
import { CAPABILITIES, HookReport_State, Hooks_Step } from '@skein/common';
import type { Member } from '../../model/member.ts';
import type { Plan, Target } from '../../model/plan.ts';
import type { HookProgress } from '../../model/report.ts';
import type { Problem } from './problem.ts';

/** Whether the cluster has run all hooks of this step. With a `digest`, they must be the ones in that message. */
export function hasPassed(report: HookProgress | undefined, run: string, step: Hooks_Step, digest?: string): boolean {
  if (step === Hooks_Step.AFTER) return report?.finishedRun === run;
  if (report?.run !== run) return false;
  return report.step > step || (report.state === HookReport_State.DONE && (digest ?? report.digest) === report.digest);
}

/** Like {@link hasPassed}, but false for a cluster that passed over the hooks because it is ahead of the hub. */
export function hasRun(report: HookProgress | undefined, run: string, step: Hooks_Step): boolean {
  return !report?.aheadAt && hasPassed(report, run, step);
}

/** The report of a region that is leaving the placement, while its leaves may still have the hooks' objects. */
export function hooksLeftOnLeaves(
  target: Target | undefined,
  member: Member | undefined,
  placementKey: string,
): HookProgress | undefined {
  const reported = member?.isRegion && target?.steps?.message ? member.placements.get(placementKey) : undefined;
  return [reported?.hooks, reported?.testHooks].find((report) => report && !report.aheadAt);
}

/** False only for an agent that has connected without the capability. */
export function mayRunHooks(member: Member | undefined): boolean {
  return member?.capabilities?.includes(CAPABILITIES.hooks) ?? true;
}

/** Whether a hook of the revision that the cluster is bound to has failed there. */
export function hasFailedHook(target: Target | undefined, report: HookProgress | undefined): boolean {
  return (
    report?.state === HookReport_State.FAILED &&
    !target?.steps?.early &&
    report.digest === target?.steps?.message?.digest
  );
}

function failureOf(report: HookProgress, cluster: string, advice: string): Problem {
  return { reason: 'HookFailed', cluster, object: report.key, message: `${report.message}; ${advice}` };
}

export interface HookProblems {
  /** Why the cluster has not finished the steps of the revision that it is bound to. */
  unfinished?: Problem | undefined;
  /** About a Helm revision that has not become a revision of the placement. The cluster's own revision is unaffected. */
  early?: Problem | undefined;
}

export function hookProblems(plan: Plan, { cluster, spec, steps }: Target, member: Member): HookProblems {
  if (!steps) return {};
  const { message, early, blocked, owedRun } = steps;
  const report = member.placements.get(plan.key)?.hooks;
  const failed = report?.state === HookReport_State.FAILED ? report : undefined;
  const isOpen = spec.waiting !== undefined || (owedRun !== undefined && !hasPassed(report, owedRun, Hooks_Step.AFTER));
  const current = (): Problem | undefined => {
    if (blocked) return { ...blocked, cluster };
    if (!mayRunHooks(member))
      return {
        reason: 'AgentTooOld',
        cluster,
        message: 'its agent cannot run hooks, so it keeps what it has; upgrade the agent',
      };
    if (failed && failed.digest === message?.digest) {
      const kept = failed.step === Hooks_Step.BEFORE ? 'the cluster keeps its revision. ' : '';
      return failureOf(failed, cluster, `${kept}Publish a fix, go back, or run "kubectl skein rollout retry"`);
    }
    const running = report?.digest === message?.digest && report?.state === HookReport_State.RUNNING && report.key;
    if (running) return { reason: 'RunningHooks', cluster, object: running, message: report.message };
    return undefined;
  };
  const waiting: Problem = { reason: 'RunningHooks', cluster, message: 'waiting for its hooks' };
  const abandoned = failed && failed.run === plan.steps?.abandonedRun ? failed : undefined;
  const advice = 'the cluster keeps its revision. Upgrade the release again, or roll it back';
  return {
    unfinished: isOpen ? ((early ? undefined : current()) ?? waiting) : undefined,
    early: abandoned ? failureOf(abandoned, cluster, advice) : early ? current() : undefined,
  };
}
