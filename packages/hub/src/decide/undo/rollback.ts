// With `onFailure: Rollback`, a revision is on trial until it has passed every stage. One plan finds that it has failed,
// and the next makes the revision that goes back. That one counts as stable at once, so it cannot fail a trial of its own.
import {
  describeObject,
  listSome,
  parseDurationMs,
  truncate,
  type ResourceSnapshot,
  type Rollback,
} from '@skein/common';
import type { Trial } from '../../model/pins.ts';
import type { Target } from '../../model/plan.ts';
import { dataSourcesOf } from '../../model/revision.ts';
import type { RolloutStep } from '../../model/rollout.ts';
import { assess } from '../health/assess.ts';
import { hasFailedHook } from '../health/hook-health.ts';
import { describeWorst, type Problem } from '../health/problem.ts';
import { haltOfChecks, progressWith } from '../rollout/checks.ts';
import { manifestsOf } from '../select/cluster-dependencies.ts';
import type { UndoInput } from './inputs.ts';
import { latestPins } from './pins.ts';

const CLUSTERS_LISTED = 100;

type Cause = Pick<Rollback, 'reason' | 'clusters' | 'message'>;

/** Whether the stable revision has something that a user has since gone back from, by an undo or with Helm. */
function hasUndone({ revisions }: UndoInput, { metadata, spec: stable }: ResourceSnapshot): boolean {
  const { release } = revisions.snapshots[0]?.spec ?? {};
  if (release?.rollbackTo !== undefined && release.content !== stable.release?.content) return true;
  const [pins, held] = [latestPins(revisions), revisions.ofHubObjects()];
  if (!pins) return false;
  const revision = revisions.get(metadata.name);
  const [manifests, sources] = [manifestsOf(revision?.shards ?? []), dataSourcesOf(revision ?? {})];
  return (
    (pins.overrides && stable.overrides === held?.overrides) ||
    ((pins.hooks.length > 0 || pins.release !== undefined) && stable.steps === held?.steps) ||
    pins.objects.entries().some(([key, digest]) => manifests.get(key)?.digest === digest) ||
    pins.dataSources.entries().some(([key, digest]) => sources.get(key)?.digest === digest)
  );
}

/** The revision to return to. One that places nothing is none, since going back would take the workload away. */
function stableOf(input: UndoInput, rollout: RolloutStep): ResourceSnapshot | undefined {
  const { placement, revisions } = input;
  const stable = revisions.snapshots.find(({ metadata }) => metadata.name === rollout.status.stableSnapshotName);
  if (placement.spec.rollout?.onFailure !== 'Rollback' || !stable) return undefined;
  const { digest, objects, release } = stable.spec;
  const differs = digest !== revisions.snapshots[0]?.spec.digest;
  return differs && objects > 0 && !release?.uninstalled && !hasUndone(input, stable) ? stable : undefined;
}

/** Why each of these clusters is not available, as far as it has told this leader. */
function problemsOn({ key, last, members }: UndoInput, clusters: readonly string[]): Problem[] {
  return clusters.flatMap((cluster): Problem | [] => {
    const [target, member] = [last?.targets.get(cluster), members.get(cluster)];
    if (!last || !target || !member?.reachable) return [];
    const hooks = member.placements.get(key)?.hooks;
    if (hooks && hasFailedHook(target, hooks))
      return { reason: 'HookFailed', cluster, object: hooks.key, message: hooks.message };
    return assess(last, target, member).unavailable ?? [];
  });
}

/** The revision may be the fix for a cluster that was failing already, so there only its own hooks count. */
function failedObjects(input: UndoInput, { failures, status }: RolloutStep): Cause | undefined {
  const isToBlame = (name: string): boolean =>
    status.alreadyFailing?.includes(name)
      ? problemsOn(input, [name]).some(({ reason }) => reason === 'HookFailed')
      : !input.placementHealth.isAhead(name);
  const clusters = failures.clusters.flatMap(({ name, unhealthy }) => (unhealthy && isToBlame(name) ? name : []));
  if (clusters.length === 0) return undefined;
  const worst = describeWorst(
    problemsOn(input, clusters).filter(({ reason }) => reason === 'Unhealthy' || reason === 'HookFailed'),
  );
  const message = worst?.message ?? `an object or a hook has failed on ${listSome(clusters)}`;
  return { reason: worst?.reason === 'HookFailed' ? 'HookFailed' : 'Unhealthy', clusters, message };
}

function lacksCheckResult({ members }: UndoInput, { checks }: RolloutStep, cluster: string): boolean {
  const asked = checks?.get(cluster);
  const results = asked && progressWith(asked, members.get(cluster))?.results;
  return asked !== undefined && (results?.some(({ state }) => state === 'Pending' || state === 'Unknown') ?? true);
}

function failedCheck(rollout: RolloutStep): Cause | undefined {
  const halt = haltOfChecks({ rollout });
  return halt?.failure.reason === 'CheckFailed' ? { ...halt.failure, clusters: halt.clusters } : undefined;
}

function passedDeadline(
  input: UndoInput,
  rollout: RolloutStep,
  clusters: string[],
  deadline: string,
): Cause | undefined {
  if (clusters.length === 0) return undefined;
  const [problem] = problemsOn(input, clusters);
  const ofChecks = problem ? undefined : haltOfChecks({ rollout });
  if (ofChecks) return { ...ofChecks.failure, clusters };
  const cause = problem ? ` (${problem.object ? `${describeObject(problem.object)}: ` : ''}${problem.message})` : '';
  const message = `${listSome(clusters)} did not become available within ${deadline}${cause}`;
  return { reason: 'ProgressDeadlineExceeded', clusters, message };
}

/**
 * The trial of the latest revision after this step, if it is on one. A deadline fails it only on a cluster that has
 * answered for all of that time, and has lacked availability or a check's result. So neither silence nor a pod that
 * restarts during a soak does. Nor does a cluster that is ahead of a restored hub, which has not taken the revision.
 */
export function judge(
  input: UndoInput,
  rollout: RolloutStep | undefined,
  targets: ReadonlyMap<string, Target>,
): Trial | undefined {
  const { placement, revisions, placementHealth, last, nowMs } = input;
  const [latest] = revisions.snapshots;
  const stable = rollout && stableOf(input, rollout);
  if (!rollout || !latest || !stable) return undefined;
  const snapshotName = latest.metadata.name;
  const goesOn = last?.trial?.snapshotName === snapshotName || latest.spec.continues !== undefined;
  const before = goesOn ? last?.trial?.unavailableSinceMs : undefined;
  const unavailableSinceMs = new Map<string, number>();
  for (const { cluster, spec } of targets.values()) {
    if (spec.snapshotName !== snapshotName || placementHealth.isAhead(cluster)) continue;
    const health = placementHealth.health(cluster);
    const lacksResult = health === 'Available' && lacksCheckResult(input, rollout, cluster);
    if (health === 'Progressing' || health === 'Failed' || lacksResult)
      unavailableSinceMs.set(cluster, before?.get(cluster) ?? nowMs);
  }
  const trial = { snapshotName, stableSnapshotName: stable.metadata.name, unavailableSinceMs, wakeAtMs: Infinity };
  const stage = rollout.status.stages.find(({ phase }) => phase === 'Halted');
  // Status and pruning compare with the stable revision, so it is read even while nothing has failed.
  if (!revisions.get(stable.metadata.name) || !stage || placement.spec.paused) return trial;

  const deadline = placement.spec.rollout?.progressDeadline ?? '10m';
  const dueMs = (cluster: string): number => (unavailableSinceMs.get(cluster) ?? Infinity) + parseDurationMs(deadline);
  const overdue = [...new Set([...rollout.overdue, ...(haltOfChecks({ rollout })?.clusters ?? [])])];
  const late = overdue.filter((cluster) => dueMs(cluster) <= nowMs);
  const cause = failedObjects(input, rollout) ?? failedCheck(rollout) ?? passedDeadline(input, rollout, late, deadline);
  if (!cause) return { ...trial, wakeAtMs: Math.min(...overdue.map(dueMs)) };
  const failure = {
    revision: latest.spec.revision,
    to: stable.spec.revision,
    stage: stage.name,
    reason: cause.reason,
    clusters: cause.clusters.toSorted().slice(0, CLUSTERS_LISTED),
    message: truncate(cause.message, 2048),
  };
  return { ...trial, failure, wakeAtMs: nowMs };
}

/** The rollback that the last plan called for, unless a user or a new revision has come in between. */
export function dueRollback(input: UndoInput): { stable: ResourceSnapshot; rollback: Rollback } | undefined {
  const { placement, revisions, last } = input;
  const { failure: rollback, snapshotName } = last?.trial ?? {};
  if (!rollback || placement.spec.paused || snapshotName !== revisions.snapshots[0]?.metadata.name) return undefined;
  const stable = last?.rollout && stableOf(input, last.rollout);
  return stable && { stable, rollback };
}
