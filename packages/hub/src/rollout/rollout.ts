import {
  matchesCluster,
  parseDurationMs,
  type RolloutPolicy,
  type RolloutStatus,
  type StageStatus,
} from '@skein/common';
import { timestamp } from '@skein/kube';

/** The name of the last stage, which takes the clusters that no other does. */
const REST = '(rest)';
/** Nothing tells a rollout that another has begun to wait for it, so it looks this often while it waits itself. */
const SHARERS_CHECK_MS = 1000;

/** How a cluster does with the revision that it is bound to. `Unheard`: this leader has yet to hear from it. */
export type ClusterHealth = 'Available' | 'Progressing' | 'Failed' | 'Unreachable' | 'Unheard';

export interface RolloutCluster {
  name: string;
  labels?: Record<string, string> | undefined;
  snapshotName?: string | undefined;
  boundAt?: string | undefined;
  /** Its revision has the same content as the latest, so binding that changes nothing. */
  sameContent: boolean;
  health: ClusterHealth;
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
  previous: RolloutStatus | undefined;
  nowMs: number;
}

export interface RolloutStep {
  /** Clusters to bind now, and to which snapshot. */
  bind: Map<string, string>;
  status: RolloutStatus;
  /** Updated clusters that have passed the progress deadline. */
  overdue: string[];
  /** When time alone next changes the outcome. */
  wakeAtMs: number;
}

type Stage = NonNullable<RolloutPolicy['stages']>[number];

export function resolveMaxUnavailable(value: number | string | undefined, clusters: number): number {
  return typeof value === 'number' ? value : Math.max(1, Math.ceil((Number.parseInt(value ?? '25%') * clusters) / 100));
}

/** The clusters of an open stage that may be updated now. */
function nextInStage(input: RolloutInput, members: readonly RolloutCluster[], step: RolloutStep): RolloutCluster[] {
  const { policy, latest, sharing, nowMs } = input;
  const waiting = members.filter(({ snapshotName }) => snapshotName !== latest);
  // Nothing runs on these, so an update takes nothing away.
  const next = waiting.filter(({ snapshotName }) => snapshotName === undefined);
  if (
    members.some(({ snapshotName, health }) => health === 'Unheard' || (health === 'Failed' && snapshotName === latest))
  )
    return next;
  const most = resolveMaxUnavailable(policy.maxUnavailable, members.length);
  const others = waiting.filter((cluster) => !next.includes(cluster));
  const down = others.filter(({ health }) => health !== 'Available');
  const changing = members.filter(({ snapshotName, health }) => snapshotName === latest && health !== 'Available');
  const inFlight = next.length + changing.length;
  // Those that are down already go first. They use up the allowance, whether or not they are updated.
  next.push(...down.slice(0, Math.max(0, most - inFlight)));
  next.push(
    ...others.filter(({ health }) => health === 'Available').slice(0, Math.max(0, most - inFlight - down.length)),
  );
  if (next.length > 0 || others.length === 0 || changing.length === 0) return next;
  // Two rollouts that began on different clusters would wait for each other for ever. Nothing is down where one waits.
  if (!changing.every(({ name }) => sharing.waitsForSharer(name))) return [];
  step.wakeAtMs = Math.min(step.wakeAtMs, nowMs + SHARERS_CHECK_MS);
  return others.filter(({ name }) => sharing.holdsUpSharer(name)).slice(0, 1);
}

type StageState = Pick<StageStatus, 'phase' | 'soakStartedAt' | 'unavailableSince'>;

function deadlineMs({ policy }: RolloutInput, since: string | undefined): number {
  return Date.parse(since ?? '') + parseDurationMs(policy.progressDeadline ?? '10m');
}

/** A stage that has passed is opened again by a failure, or by a whole deadline of ill health: not by a pod that restarts. */
function stillComplete(
  input: RolloutInput,
  before: StageStatus,
  members: readonly RolloutCluster[],
  step: RolloutStep,
): StageState | undefined {
  const some = (wanted: ClusterHealth): boolean => members.some(({ health }) => health === wanted);
  if (some('Failed')) return undefined;
  const kept = { phase: before.phase, soakStartedAt: before.soakStartedAt };
  if (!some('Progressing')) return some('Unheard') ? { ...kept, unavailableSince: before.unavailableSince } : kept;
  const unavailableSince = before.unavailableSince ?? timestamp(Math.ceil(input.nowMs / 1000) * 1000);
  const dueMs = deadlineMs(input, unavailableSince);
  if (dueMs <= input.nowMs) return undefined;
  step.wakeAtMs = Math.min(step.wakeAtMs, dueMs);
  return { ...kept, unavailableSince };
}

/** Where a stage stands once every earlier one is complete. */
function judgeStage(
  input: RolloutInput,
  stage: Stage,
  members: readonly RolloutCluster[],
  step: RolloutStep,
): StageState {
  const { latest, nowMs, previous } = input;
  const before =
    previous?.snapshotName === latest ? previous.stages.find(({ name }) => name === stage.name) : undefined;
  const updated = members.filter(({ snapshotName }) => snapshotName === latest);
  const allUpdated = updated.length === members.length;
  const passed = before?.phase === 'Complete' && before.clusters !== 0 && allUpdated;
  const kept = passed ? stillComplete(input, before, members, step) : undefined;
  if (kept) return kept;
  if (before && before.phase !== 'Complete' && members.some(({ health }) => health === 'Unheard'))
    return { phase: before.phase, soakStartedAt: before.soakStartedAt };

  const unavailable = updated.filter(({ health }) => health !== 'Available');
  for (const { name, boundAt, health } of unavailable) {
    const dueMs = deadlineMs(input, boundAt);
    if (dueMs > nowMs) step.wakeAtMs = Math.min(step.wakeAtMs, dueMs);
    else if (dueMs <= nowMs && health !== 'Unheard') step.overdue.push(name);
  }
  if (step.overdue.length > 0) return { phase: 'Halted' };
  if (!allUpdated || unavailable.length > 0) return { phase: 'Progressing' };

  const soaks = stage.soak !== undefined && members.length > 0;
  const soakStartedAt = soaks ? (before?.soakStartedAt ?? timestamp(Math.ceil(nowMs / 1000) * 1000)) : undefined;
  const soakEndMs = soakStartedAt && stage.soak ? Date.parse(soakStartedAt) + parseDurationMs(stage.soak) : 0;
  if (soakEndMs > nowMs) {
    step.wakeAtMs = Math.min(step.wakeAtMs, soakEndMs);
    return { phase: 'Soaking', soakStartedAt };
  }
  const gated = stage.approval === 'Manual' && !input.approved.has(stage.name);
  return { phase: gated ? 'AwaitingApproval' : 'Complete', soakStartedAt };
}

/** One step of a staged rollout. All of its state is in the bindings and `previous`, so it resumes after a restart. */
export function stepRollout(input: RolloutInput): RolloutStep {
  const { policy, latest, paused, clusters, previous } = input;
  const stable = previous?.stableSnapshotName;
  const stages: Stage[] = [...(policy.stages ?? []), { name: REST }];
  const byStage = Map.groupBy(clusters, (cluster) => stages.find((stage) => matchesCluster(stage.clusters, cluster)));
  const step: RolloutStep = {
    bind: new Map(),
    status: { snapshotName: latest, stableSnapshotName: stable, stages: [] },
    overdue: [],
    wakeAtMs: Infinity,
  };

  let open = true;
  for (const stage of stages) {
    const members = byStage.get(stage) ?? [];
    if (stage.name === REST && members.length === 0) continue;
    const state: StageState =
      stable === latest ? { phase: 'Complete' } : open ? judgeStage(input, stage, members, step) : { phase: 'Waiting' };
    const allowed =
      stable === latest ? members : state.phase === 'Progressing' ? nextInStage(input, members, step) : [];
    for (const cluster of members) {
      const { name, snapshotName, health, boundAt } = cluster;
      if (snapshotName === latest) continue;
      // A cluster that an unfinished revision broke gets the fix at once, whatever its stage.
      const broken = health === 'Failed' || (health === 'Progressing' && deadlineMs(input, boundAt) <= input.nowMs);
      const stuck = snapshotName !== undefined && snapshotName !== stable && broken;
      if (!paused && (allowed.includes(cluster) || cluster.sameContent || stuck)) step.bind.set(name, latest);
      else if (snapshotName === undefined && stable !== undefined) step.bind.set(name, stable);
    }
    const updated = members.filter(({ snapshotName }) => snapshotName === latest);
    const available = updated.filter(({ health }) => health === 'Available').length;
    step.status.stages.push({
      name: stage.name,
      clusters: members.length,
      updated: updated.length,
      available,
      ...state,
    });
    open &&= state.phase === 'Complete';
  }
  if (open && clusters.length > 0) step.status.stableSnapshotName = latest;
  return step;
}
