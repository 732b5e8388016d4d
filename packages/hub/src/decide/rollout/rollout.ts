import {
  listSome,
  matchesCluster,
  parseDurationMs,
  type RolloutPolicy,
  type RolloutStatus,
  type StageStatus,
} from '@skein/common';
import { timestamp } from '@skein/kube';
import type { Freeze } from '../../model/freeze.ts';
import type { ClusterHealth, FailingCluster, StageStep } from '../../model/rollout.ts';
import { describeFailedChecks, type RolloutChecks, type RoundStep } from './checks.ts';
import { waitForFrozen } from './frozen.ts';

/** The last stage, which takes the clusters that no other does. */
const REST: Stage = { name: '(rest)' };

export interface RolloutCluster {
  name: string;
  labels?: Record<string, string> | undefined;
  snapshotName?: string | undefined;
  boundAt?: string | undefined;
  /** Since when its progress deadline has stood still. */
  frozenAt?: string | undefined;
  /** What keeps the latest revision from it. */
  freeze?: Freeze | undefined;
  /** Its revision has the same content as the latest, so binding that changes nothing. */
  sameContent: boolean;
  health: ClusterHealth;
  /** It has been available at some time since the latest revision was made, which is therefore no fix for it. */
  wasAvailable?: boolean;
}

/** An object that placements share changes on a cluster once all of them have reached the new content there. */
export interface Sharing {
  /** All that this cluster lacks is objects that another placement still holds at their old content. */
  waitsForSharer(cluster: string): boolean;
  /** A rollout that goes before this one waits for it on this cluster. */
  holdsUpSharer(cluster: string): boolean;
}

export interface RolloutInput {
  policy: RolloutPolicy;
  latest: string;
  /** Stages that a user has approved for the latest revision. */
  approved: ReadonlySet<string>;
  paused: boolean;
  clusters: readonly RolloutCluster[];
  sharing: Sharing;
  /** Clusters that were not available with the latest revision, and have left their stage or stopped running it. */
  abandoned?: readonly { name: string; stage: string }[];
  /** Clusters on which an object of the latest revision has failed, and which have not been available since. */
  unhealthy?: readonly string[];
  checks?: RolloutChecks;
  /** Clusters on which a check of the latest revision has failed. */
  failedChecks?: readonly FailingCluster[];
  /** By stage: why it is no evidence, or `undefined` if it is. Without this, no stage needs any. */
  evidence?: ReadonlyMap<string, string | undefined> | undefined;
  previous: RolloutStatus | undefined;
  nowMs: number;
}

type Stage = NonNullable<RolloutPolicy['stages']>[number];

export function stageOf({ stages }: RolloutPolicy, cluster: Pick<RolloutCluster, 'name' | 'labels'>): Stage {
  return stages?.find(({ clusters }) => matchesCluster(clusters, cluster)) ?? REST;
}

export function resolveMaxUnavailable(value: number | string | undefined, clusters: number): number {
  return typeof value === 'number' ? value : Math.max(1, Math.ceil((Number.parseInt(value ?? '25%') * clusters) / 100));
}

/** The clusters of an open stage that may be updated now. */
function nextInStage(input: RolloutInput, members: readonly RolloutCluster[], step: StageStep): RolloutCluster[] {
  const { policy, latest, sharing } = input;
  const waiting = members.filter(({ snapshotName }) => snapshotName !== latest);
  const hasFailed = ({ snapshotName, health }: RolloutCluster): boolean =>
    snapshotName === latest && health === 'Failed';
  // A cluster without a revision can be updated at no risk. But if the latest has failed somewhere, it gets the stable
  // one.
  const prefersStable = input.previous?.stableSnapshotName !== undefined && input.clusters.some(hasFailed);
  const next = prefersStable ? [] : waiting.filter(({ snapshotName, freeze }) => snapshotName === undefined && !freeze);
  if (members.some((cluster) => cluster.health === 'Unheard' || hasFailed(cluster))) return next;
  const most = resolveMaxUnavailable(policy.maxUnavailable, members.length);
  const others = waiting.filter(({ snapshotName }) => snapshotName !== undefined);
  const down = others.filter(({ health }) => health !== 'Available');
  const changing = members.filter(({ snapshotName, health }) => snapshotName === latest && health !== 'Available');
  const inFlight = next.length + changing.length;
  // Clusters that are already down are updated first. They count against `maxUnavailable` whether or not they are
  // updated.
  next.push(...down.filter(({ freeze }) => !freeze).slice(0, Math.max(0, most - inFlight)));
  next.push(
    ...others
      .filter(({ health, freeze }) => health === 'Available' && !freeze)
      .slice(0, Math.max(0, most - inFlight - down.length)),
  );
  if (next.length > 0 || others.length === 0 || changing.length === 0) return next;
  // Two rollouts that share an object and began on different clusters would wait for each other for ever. A cluster
  // that only waits for a sharer is not down, so one more cluster may be updated.
  if (!changing.every(({ name }) => sharing.waitsForSharer(name))) return [];
  step.waitsForSharer = true;
  return others.filter(({ name, freeze }) => !freeze && sharing.holdsUpSharer(name)).slice(0, 1);
}

type StageState = Pick<StageStatus, 'phase' | 'reason' | 'message' | 'soakStartedAt' | 'checks'>;

/** One stage, and how its clusters do with the latest revision. */
interface StageView {
  stage: Stage;
  members: RolloutCluster[];
  updated: RolloutCluster[];
  /** Its status at the last step, if that was of this revision. */
  before: StageStatus | undefined;
  /** The stage has passed, and nothing since has reopened it. */
  stillPassed: boolean;
  unavailableSince?: string | undefined;
  overdue: string[];
  /** Its round of checks, if that began at an earlier step and still lasts. */
  checking?: RoundStep | undefined;
}

function deadlineMs({ policy }: RolloutInput, since: string | undefined): number {
  return Date.parse(since ?? '') + parseDurationMs(policy.progressDeadline ?? '10m');
}

function nextSecond(nowMs: number): string {
  return timestamp(Math.ceil(nowMs / 1000) * 1000);
}

/** Every stage is looked at, open or not, so that reopening an earlier one cannot hide a cluster that is overdue. */
function viewOfStage(input: RolloutInput, stage: Stage, members: RolloutCluster[], step: StageStep): StageView {
  const { latest, nowMs, previous } = input;
  const before =
    previous?.snapshotName === latest ? previous.stages.find(({ name }) => name === stage.name) : undefined;
  const updated = members.filter(({ snapshotName }) => snapshotName === latest);
  const view: StageView = { stage, members, updated, before, stillPassed: false, overdue: [] };
  const isPast = (since: string | undefined, frozenAt?: string): boolean => {
    const dueMs = deadlineMs(input, since);
    if (frozenAt) return dueMs <= Date.parse(frozenAt);
    if (dueMs > nowMs) step.wakeAtMs = Math.min(step.wakeAtMs, dueMs);
    return dueMs <= nowMs;
  };

  // A stage that has passed is opened again by a failure, or by a whole deadline of ill health: not by a pod that restarts.
  const some = (wanted: ClusterHealth): boolean => updated.some(({ health }) => health === wanted);
  if (before?.phase === 'Complete' && before.clusters !== 0 && !some('Failed')) {
    const since = before.unavailableSince ?? (some('Progressing') ? nextSecond(nowMs) : undefined);
    if (!some('Progressing'))
      return { ...view, stillPassed: true, unavailableSince: some('Unheard') ? since : undefined };
    if (!isPast(since)) return { ...view, stillPassed: true, unavailableSince: since };
  }
  const late = updated.filter(
    ({ health, boundAt, frozenAt }) => health !== 'Available' && isPast(boundAt, frozenAt) && health !== 'Unheard',
  );
  const lasts =
    before?.checks &&
    updated.length === members.length &&
    updated.every(({ health }) => health === 'Available' || health === 'Unheard');
  const checking = lasts ? input.checks?.step(stage, members, before) : undefined;
  return { ...view, checking, overdue: late.map(({ name }) => name) };
}

/** Why no cluster may be given the latest revision, and the first stage that this is about. */
function findHalt(
  { policy, abandoned = [], unhealthy = [], failedChecks = [] }: RolloutInput,
  stages: readonly StageView[],
): (Pick<StageState, 'reason' | 'message'> & { at: StageView | undefined }) | undefined {
  const overdue = stages.flatMap((each) => each.overdue);
  const [failedCheck] = failedChecks;
  if (failedCheck) {
    const at = stages.find(({ stage, before }) => stage.name === failedCheck.stage || !before?.passed);
    return { at: at ?? stages.at(-1), reason: 'CheckFailed', message: describeFailedChecks(failedChecks) };
  }
  // A new leader keeps the last one's halt until it has heard from the clusters.
  const unheard = stages.find(
    ({ before, updated }) => before?.phase === 'Halted' && updated.some(({ health }) => health === 'Unheard'),
  );
  const onlyUnhealthy = overdue.length + abandoned.length === 0;
  if (onlyUnhealthy && unheard)
    return { at: unheard, reason: unheard.before?.reason, message: unheard.before?.message };
  if (onlyUnhealthy && unhealthy.length === 0) {
    const at = stages.find(({ checking }) => checking?.overdue.length);
    return (
      at && {
        at,
        message: `the deadline of ${policy.progressDeadline ?? '10m'} has passed, and ${at.checking?.message}`,
      }
    );
  }
  const gone = abandoned.map(({ name }) => name);
  const late = overdue.filter((name) => !gone.includes(name));
  const failed = unhealthy.filter((name) => !late.includes(name));
  const causes = [
    late.length > 0 && `${listSome(late)} did not become available within ${policy.progressDeadline ?? '10m'}`,
    gone.length > 0 && `${listSome(gone)} left the stage, or stopped running the revision, while not available with it`,
    failed.length > 0 && `an object has failed on ${listSome(failed)}`,
  ];
  const at = stages.find(
    (each) =>
      each.overdue.length > 0 ||
      !each.before?.passed ||
      each.updated.some(({ name }) => failed.includes(name)) ||
      abandoned.some(({ stage }) => stage === each.stage.name),
  );
  const message = causes.filter(Boolean).join(', and ');
  return { at: at ?? stages.at(-1), reason: onlyUnhealthy ? 'Unhealthy' : undefined, message };
}

/**
 * Whether the latest revision may be the fix for a cluster that an unfinished revision broke. A cluster that reads as
 * broken only later, perhaps because a health rule has changed, waits for its stage.
 */
function awaitsFix(
  { latest, previous }: RolloutInput,
  { snapshotName, health, wasAvailable }: RolloutCluster,
): boolean {
  const unfinished = ![undefined, latest, previous?.stableSnapshotName].includes(snapshotName);
  return unfinished && !wasAvailable && health !== 'Available';
}

/** Where a stage stands once every earlier one is complete, if nothing has halted the rollout. */
function stateOfOpenStage(
  input: RolloutInput,
  { stage, members, updated, before, stillPassed, checking }: StageView,
  later: readonly StageView[],
  step: StageStep,
): StageState {
  const { latest, nowMs, evidence } = input;
  const allUpdated = updated.length === members.length;
  if (stillPassed && allUpdated)
    return { phase: 'Complete', soakStartedAt: before?.soakStartedAt, checks: before?.checks };
  if (before && !['Complete', 'Halted'].includes(before.phase) && members.some(({ health }) => health === 'Unheard')) {
    const { phase, reason, message, soakStartedAt } = before;
    return { phase, reason, message, soakStartedAt, checks: checking && before.checks };
  }
  if (!allUpdated || updated.some(({ health }) => health !== 'Available'))
    return { phase: 'Progressing', ...waitForFrozen(members, latest) };

  const approved = input.approved.has(stage.name);
  const waiting = later.flatMap((each) => each.members).filter(({ snapshotName }) => snapshotName !== latest);
  if (evidence && !before?.passed && waiting.length > 0) {
    const namesOf = (clusters: readonly RolloutCluster[]): string[] => clusters.map(({ name }) => name);
    if (!evidence.has(stage.name)) {
      step.needsEvidence = { name: stage.name, stage: namesOf(members), later: namesOf(waiting) };
      return { phase: 'Progressing' };
    }
    const message = evidence.get(stage.name);
    // A stage that is no evidence has nothing to soak, so an approval completes it.
    if (message !== undefined)
      return approved ? { phase: 'Complete' } : { phase: 'AwaitingApproval', reason: 'NoEvidence', message };
  }

  const { round, interrupted, message, wakeAtMs } = checking ?? input.checks?.step(stage, members, undefined) ?? {};
  step.wakeAtMs = Math.min(step.wakeAtMs, wakeAtMs ?? Infinity);
  if (interrupted) return { phase: 'Soaking', message, checks: round };

  const soaks = stage.soak !== undefined && members.length > 0;
  const sameRound = !round || round.startedAt === before?.checks?.startedAt;
  const soakStartedAt = soaks ? ((sameRound ? before?.soakStartedAt : undefined) ?? nextSecond(nowMs)) : undefined;
  const soakEndMs = soakStartedAt && stage.soak ? Date.parse(soakStartedAt) + parseDurationMs(stage.soak) : 0;
  if (soakEndMs > nowMs) step.wakeAtMs = Math.min(step.wakeAtMs, soakEndMs);
  if (soakEndMs > nowMs || (round && !round.passed)) return { phase: 'Soaking', soakStartedAt, checks: round };
  return {
    phase: stage.approval === 'Manual' && !approved ? 'AwaitingApproval' : 'Complete',
    soakStartedAt,
    checks: round,
  };
}

/** One step of a staged rollout. All of its state is in its input, so it resumes after a restart. */
export function stepRollout(input: RolloutInput): StageStep {
  const { policy, latest, paused, clusters, previous, abandoned = [] } = input;
  const stable = previous?.stableSnapshotName;
  const step: StageStep = {
    bind: new Map(),
    status: { snapshotName: latest, stableSnapshotName: stable, stages: [] },
    overdue: [],
    wakeAtMs: Infinity,
  };
  const byStage = Map.groupBy(clusters, (cluster) => stageOf(policy, cluster));
  const hasRest = byStage.has(REST) || (abandoned.length > 0 && !policy.stages?.length);
  const stages = [...(policy.stages ?? []), ...(hasRest ? [REST] : [])].map((stage) =>
    viewOfStage(input, stage, byStage.get(stage) ?? [], step),
  );
  const finished = stable === latest;
  const halt = finished ? undefined : findHalt(input, stages);
  if (finished) step.wakeAtMs = Infinity;
  else step.overdue = stages.flatMap(({ overdue }) => overdue);

  let open = true;
  const stateOf = (view: StageView, index: number): StageState => {
    if (finished) return { phase: 'Complete' };
    if (!open) return { phase: 'Waiting' };
    if (!halt) return stateOfOpenStage(input, view, stages.slice(index + 1), step);
    // Checks that are overdue go on, so that a result lifts the halt.
    const checks = halt.reason ? undefined : view.checking?.round;
    if (view === halt.at) return { phase: 'Halted', reason: halt.reason, message: halt.message, checks };
    return { phase: 'Complete', soakStartedAt: view.before?.soakStartedAt, checks: view.before?.checks };
  };
  for (const [index, view] of stages.entries()) {
    const { stage, members, updated, before } = view;
    const state = stateOf(view, index);
    const allowed = finished ? members : state.phase === 'Progressing' ? nextInStage(input, members, step) : [];
    for (const cluster of members) {
      const { name, snapshotName, health, boundAt } = cluster;
      if (snapshotName === latest) continue;
      // A cluster that an unfinished revision broke gets the fix at once, whatever its stage.
      const broken = health === 'Failed' || (health === 'Progressing' && deadlineMs(input, boundAt) <= input.nowMs);
      const stuck = broken && !halt && awaitsFix(input, cluster);
      if (!paused && (allowed.includes(cluster) || cluster.sameContent || stuck)) step.bind.set(name, latest);
      else if (snapshotName === undefined && stable !== undefined) step.bind.set(name, stable);
    }
    const complete = state.phase === 'Complete';
    if (state.checks && !state.checks.passed && !complete)
      step.checks = input.checks?.messagesFor(stage, members, state.checks);
    step.status.stages.push({
      name: stage.name,
      clusters: members.length,
      updated: updated.length,
      available: updated.filter(({ health }) => health === 'Available').length,
      ...state,
      unavailableSince: complete && !finished ? view.unavailableSince : undefined,
      passed: (!finished && (complete || before?.passed)) || undefined,
    });
    open &&= complete;
  }
  const awaitingFix = clusters.filter((each) => awaitsFix(input, each)).map(({ name }) => name);
  if (awaitingFix.length > 0) step.status.awaitingFix = awaitingFix;
  if (open && clusters.length > 0) {
    step.status.stableSnapshotName = latest;
    for (const stage of step.status.stages) stage.passed = undefined;
  }
  return step;
}
