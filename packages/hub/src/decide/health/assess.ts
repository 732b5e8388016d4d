import { describeObject, describePlacement, Hooks_Step, listSome, Receipt_Outcome } from '@skein/common';
import { frozenFault } from '../../model/freeze.ts';
import { hasReceipt, type Member, type Need, type PlacementReports } from '../../model/member.ts';
import type { Plan, Target } from '../../model/plan.ts';
import type { ClusterHealth } from '../../model/rollout.ts';
import { isNewTo } from '../freeze/withheld.ts';
import { divisionRefused } from '../select/divisible.ts';
import { wouldIgnoreAccount } from '../tenancy/accounts.ts';
import { hookProblems, hooksLeftOnLeaves } from './hook-health.ts';
import { isStalling, worstOf, type Problem } from './problem.ts';
import { isUnavailable, mergeSummaries, summarizeWork, type HealthSummary, type ManifestHealth } from './summary.ts';

/** How one cluster does with what it is bound to. */
export interface Assessment {
  summary: HealthSummary;
  /** Why it is not synchronized, and why not available. */
  unsynchronized: Problem | undefined;
  unavailable: Problem | undefined;
  health: ClusterHealth;
  /** The revision that the member holds, when it is ahead of the hub. */
  aheadAt?: string | undefined;
}

export interface TargetRecord {
  plan: Plan;
  target: Target;
  member: Member;
  assessment: Assessment;
}

const DEFAULT_MESSAGES: Record<string, string> = {
  Pending: 'waiting for the agent to apply it',
  Progressing: 'waiting for it to become healthy',
  Unhealthy: 'it has failed',
  HealthUnknown: 'its health is not known',
};

const AWAITS_RERUN: Problem = { reason: 'Pending', message: 'created anew, and waiting to replace its earlier run' };

function problemOf(manifest: ManifestHealth | undefined, cluster: string): Problem | undefined {
  if (!manifest?.reason) return undefined;
  const { reason, key, message } = manifest;
  return { reason, cluster, object: key, message: message ?? DEFAULT_MESSAGES[reason] ?? reason };
}

/** The worst manifest that is not synchronized, and the worst that is not available. */
export function openProblems({ open }: HealthSummary, cluster: string): [Problem | undefined, Problem | undefined] {
  return [
    problemOf(
      worstOf(open.filter(({ state, reason }) => state !== 'Applied' || reason === 'ClusterUnreachable')),
      cluster,
    ),
    problemOf(worstOf(open.filter(isUnavailable)), cluster),
  ];
}

export function unreachable(member: Member): Problem | undefined {
  return member.reachable
    ? undefined
    : { reason: 'ClusterUnreachable', cluster: member.name, message: member.silence() };
}

const NEEDS: Record<Need['because'], (user: string) => string> = {
  Required: (user) => `kept while ${user} refers to it; remove that reference, or place it again`,
  NotUpdated: (user) => `kept until the cluster has taken the update of ${user}, which used it`,
  RollingOut: (user) => `kept until ${user} is healthy and has no older pods, which use it`,
  Removing: (user) => `kept until ${user}, which uses it, is removed`,
};

function whyLeftOver({ nextOwners, needed, unconfirmed, reports }: PlacementReports, key: string): string {
  const { placement, sure } = nextOwners.get(key) ?? {};
  if (placement && sure) return `kept until ${describePlacement(placement)} takes it over`;
  if (placement)
    return `kept until ${describePlacement(placement)} can tell whether it selects it; see that one's status`;
  const need = needed.get(key);
  if (need) return NEEDS[need.because](describeObject(need.user));
  if (unconfirmed) return `kept until the hub can check that nothing wants it: ${unconfirmed}`;
  return reports.get(key)?.message || 'being removed';
}

function leftoverProblem(
  reported: PlacementReports | undefined,
  { cluster, freeze }: Target,
  inheritedToo: boolean,
): Problem | undefined {
  const shown = [...(reported?.leftovers ?? [])].filter((key) => inheritedToo || !reported?.nextOwners.get(key)?.sure);
  // A leftover that only waits for another leftover is not the cause, so name that other one.
  const object = shown.find((key) => reported?.needed.get(key)?.because !== 'Removing') ?? shown[0];
  if (!reported || object === undefined) return undefined;
  if (freeze) return { ...frozenFault('its removal', freeze), cluster, object };
  return { reason: 'Leftover', cluster, object, message: whyLeftOver(reported, object) };
}

/** A leftover that the cluster keeps for an object that stays. */
export interface LeftoverInUse {
  key: string;
  reason: 'Leftover';
  message: string;
}

export function leftoversInUse(reported: PlacementReports | undefined): LeftoverInUse[] {
  if (!reported) return [];
  const kept = [...reported.needed].filter(([, { because }]) => because !== 'Removing').map(([key]) => key);
  return kept.sort().map((key) => ({ key, reason: 'Leftover', message: whyLeftOver(reported, key) }));
}

/** The agent leaves such an object's replicas to an autoscaler that the hub has no say in, so its share means nothing. */
function autoscaledProblem(plan: Plan, reported: PlacementReports | undefined, cluster: string): Problem | undefined {
  const isForeign = (key: string): boolean => {
    const part = plan.autoscaling?.workloads.get(key)?.parts.get(cluster);
    return reported?.reports.get(key)?.autoscaled === true && !(part?.autoscaler ?? part?.pending);
  };
  const key = plan.selection.divided.keys().find(isForeign);
  return key === undefined
    ? undefined
    : { ...divisionRefused(key, 'an autoscaler on the member targets it; move the autoscaler to the hub'), cluster };
}

/** A region that runs its whole share on each of its clusters multiplies the fleet's count. */
function duplicatedProblem(plan: Plan, reported: PlacementReports | undefined, member: Member): Problem | undefined {
  if (!member.isRegion) return undefined;
  const key = plan.selection.divided.keys().find((each) => reported?.reports.get(each)?.leaves?.duplicated);
  const cause =
    "each cluster of the region runs the region's whole share; select it there, and any autoscaler of it, with one Placement that divides";
  return key === undefined ? undefined : { ...divisionRefused(key, cause), cluster: member.name };
}

function withdrawalProblem({ key }: Plan, target: Target, member: Member): Problem {
  const { cluster } = target;
  const [reported, hooks] = [member.placements.get(key), hooksLeftOnLeaves(target, member, key)];
  if (!hooks && hasReceipt(reported, 'RELEASED', target.assignment?.digest)) {
    return {
      reason: 'Withdrawn',
      cluster,
      message: 'the objects are withdrawn; unset spec.withdrawn on the binding to place them again',
    };
  }
  if (member.liveness !== 'Live' && member.liveness !== 'Unheard') {
    return {
      reason: 'Withdrawing',
      cluster,
      message: `${member.silence()}. The objects are removed when it returns; "kubectl skein leave --force ${cluster}" abandons it`,
    };
  }
  if (target.freeze && reported?.reports.size) return { ...frozenFault('the removal', target.freeze), cluster };
  return {
    cluster,
    message: 'the objects are being removed',
    ...(hooks?.step === Hooks_Step.UNSPECIFIED && hooks.key && { object: hooks.key, message: hooks.message }),
    ...leftoverProblem(reported, target, true),
    reason: 'Withdrawing',
  };
}

export function assess(plan: Plan, target: Target, member: Member): Assessment {
  const { cluster, assignment } = target;
  const reported = member.reachable ? member.placements.get(plan.key) : undefined;
  const summary = mergeSummaries(Array.from(target.works.values(), (work) => summarizeWork(work, reported)));
  const unheard = member.liveness === 'Unheard';
  const both = (problem: Problem, health: ClusterHealth): Assessment => ({
    summary,
    unsynchronized: problem,
    unavailable: problem,
    health: unheard ? 'Unheard' : health,
  });

  if (target.role === 'Removing')
    return both(withdrawalProblem(plan, target, member), member.reachable ? 'Progressing' : 'Unreachable');
  const silent = unreachable(member);
  if (silent) return both(silent, 'Unreachable');
  if (wouldIgnoreAccount(plan.placement, member)) {
    const message = 'its agent is too old for sync.serviceAccountName, so it is sent nothing; upgrade the agent';
    return both({ reason: 'Forbidden', cluster, message }, 'Failed');
  }
  const fault = worstOf(target.faults.map(({ reason, message }): Problem => ({ reason, message, cluster })));
  const { unfinished, early } = hookProblems(plan, target, member);
  const ofSteps = (problem: Problem): Assessment =>
    both(problem, isStalling(problem.reason) ? 'Failed' : 'Progressing');
  const deferred = target.deferred && { ...target.deferred, cluster };
  if (!assignment) {
    const step = worstOf([early, unfinished]);
    if (step && !fault) return ofSteps(step);
    const reason = plan.placement.spec.paused ? 'Paused' : plan.rollout ? 'WaitingForStage' : 'Pending';
    return both(fault ?? deferred ?? { reason, cluster, message: 'waiting for its first revision' }, 'Progressing');
  }
  const receipt = reported?.receipt?.assignmentDigest === assignment.digest ? reported.receipt : undefined;
  if (receipt?.outcome === Receipt_Outcome.AHEAD) {
    const message = `it holds a revision that the hub has no record of, and keeps it (${receipt.message}); bring the hub's objects up to date, or run "kubectl skein rewind"`;
    const behind = both({ reason: 'HubBehind', cluster, message }, 'Progressing');
    return { ...(target.steps?.rewinding && unfinished ? ofSteps(unfinished) : behind), aheadAt: receipt.heldRevision };
  }

  // Its objects are those of an earlier revision, and say nothing of the one that it is bound to.
  if (unfinished && target.spec.waiting) return ofSteps(worstOf([early, unfinished]) ?? unfinished);

  if (target.freeze && isNewTo(member, plan.key, target))
    return both(
      deferred ?? { ...frozenFault('a change that it has not received', target.freeze), cluster },
      'Progressing',
    );

  const [unapplied, unhealthy] = openProblems(summary, cluster);
  const unconfirmed: Problem | undefined =
    receipt?.outcome === Receipt_Outcome.ACCEPTED
      ? undefined
      : { reason: 'Pending', cluster, message: 'waiting for the agent to accept the revision' };
  // A new run that is pinned never comes, and the earlier one must not run twice.
  const object = target.spec.earlierRuns?.find((key) => !plan.pins?.objects.has(key));
  const rerun: Problem | undefined = object
    ? { cluster, object, ...(target.freeze ? frozenFault('its new run', target.freeze) : AWAITS_RERUN) }
    : undefined;
  // Hooks that only wait for the objects are not the cause of the wait.
  const ofObjects = worstOf([unhealthy, unconfirmed, rerun]);
  const isIdle = unfinished?.reason === 'RunningHooks' && unfinished.object === undefined;
  const unavailable = ofObjects && isIdle ? ofObjects : worstOf([ofObjects, unfinished]);
  const broken = unavailable !== undefined && (isStalling(unavailable.reason) || unavailable.reason === 'TypeMissing');
  // Just after a restart, reports are in before their health is checked.
  const unknown = unheard || (member.justHeard && summary.unchecked > 0);
  return {
    summary,
    unsynchronized: worstOf([
      fault,
      early,
      autoscaledProblem(plan, reported, cluster),
      duplicatedProblem(plan, reported, member),
      unapplied,
      unconfirmed,
      rerun,
      leftoverProblem(reported, target, false),
      deferred,
      replacedProblem(plan, target),
    ]),
    unavailable,
    health: unknown ? 'Unheard' : broken ? 'Failed' : unavailable ? 'Progressing' : 'Available',
  };
}

export function replacedProblem(
  { schedule, keptFor }: Plan,
  { role, cluster, spec, deferred }: Target,
): Problem | undefined {
  if (role !== 'Replaced') return undefined;
  if (deferred) return { ...deferred, cluster };
  const dependent = keptFor?.get(cluster);
  if (dependent)
    return {
      reason: 'Withdrawing',
      cluster,
      message: `its objects stay until ${describePlacement(dependent)}, which depends on it, has left`,
    };
  const until = spec.replacedBy?.length
    ? `they are available on ${listSome(spec.replacedBy)}`
    : 'another cluster has taken them over';
  return {
    reason: 'Withdrawing',
    cluster,
    message: `no longer chosen, since ${schedule.rejected.get(cluster)?.message}; its objects stay until ${until}`,
  };
}
