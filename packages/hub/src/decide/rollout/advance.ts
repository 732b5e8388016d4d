import {
  type BindingSpec,
  type MemberCluster,
  type Override,
  type Placement,
  type ResourceSnapshot,
  type RolloutPolicy,
  type RolloutStatus,
} from '@skein/common';
import { parseJson } from '@skein/kube';
import type { Freeze } from '../../model/freeze.ts';
import type { Members } from '../../model/member.ts';
import { memoize } from '../../model/memoize.ts';
import { roleOf } from '../../model/plan.ts';
import type { ClusterHealth, Failures, RolloutStep } from '../../model/rollout.ts';
import { overridesDigest, overridesFor } from '../overrides/overrides.ts';
import { changeOf } from '../snapshot/same-change.ts';
import { approvalEntries } from './approvals.ts';
import { RolloutChecks, type ChecksInput } from './checks.ts';
import { afterDivision, haltToStore, trackFailures, type UpdatedCluster } from './halt.ts';
import { stageOf, stepRollout, type RolloutCluster, type Sharing } from './rollout.ts';

/** How clusters do with what they were last sent. */
export interface RolloutHealth extends Sharing {
  health(cluster: string): ClusterHealth;
  hasUnhealthyObject(cluster: string): boolean;
  /** The divided objects of which the cluster has replicas that are not available. */
  failingShares(cluster: string): string[];
  hasShare(cluster: string, key: string): boolean;
}

/** Whether a stage's clusters vouch for the later ones, for the change from snapshot `good` to `latest`. */
export interface EvidenceQuestion {
  good: string;
  latest: string;
  stage: string[];
  later: string[];
}

export interface AdvanceInput {
  placement: Placement;
  /** Newest first. */
  snapshots: readonly ResourceSnapshot[];
  /** The next revision only waits for its edits to settle. The latest may have a part of them, so it goes no further. */
  settling?: boolean;
  /** The chosen clusters' bindings. */
  bindings: readonly BindingSpec[];
  /** Every binding, as it was before clusters were chosen anew. */
  bound: ReadonlyMap<string, BindingSpec>;
  cluster: (name: string) => MemberCluster | undefined;
  placementHealth: RolloutHealth;
  members: Pick<Members, 'get'>;
  isIdle?: ChecksInput['isIdle'];
  /** The freeze that holds the latest revision back from a cluster. */
  freezeOn?: (cluster: string) => Freeze | undefined;
  /** Why the stage is no evidence, or `undefined` if it is. */
  missingEvidence: (question: EvidenceQuestion) => string | undefined;
  /** The last step. A new leader has none, and goes by the placement's status. */
  last: { rollout: RolloutStep | undefined } | undefined;
  nowMs: number;
}

export interface Advance {
  bind: ReadonlyMap<string, string>;
  /** The clusters in `bind` that have the change already, so that their progress deadline does not start again. */
  continuing?: ReadonlySet<string>;
  /** With a rollout: the step, given which clusters it leaves replicas of which divided objects. */
  conclude?: (hasShare: (cluster: string, key: string) => boolean) => RolloutStep;
}

const overridesOf = memoize(({ spec }: ResourceSnapshot) => parseJson<Override[]>(spec.overrides ?? '[]'));

/** Whether a cluster that has this revision would get nothing new from the latest, and would run no hook for it. */
function hasSameContent(snapshot: ResourceSnapshot | undefined, { spec: latest }: ResourceSnapshot): boolean {
  const { digest, shards, overrides, dataSources, release } = snapshot?.spec ?? {};
  const isRestored = latest.release?.rollbackTo !== undefined && latest.release.content === release?.content;
  const isSame = shards === latest.shards && overrides === latest.overrides && dataSources === latest.dataSources;
  return digest === latest.digest || (isRestored && isSame);
}

/** The clusters that have the latest change, whether or not they are still chosen. */
function updatedClusters(
  { bound, bindings, cluster, placementHealth, last }: AdvanceInput,
  policy: RolloutPolicy,
  latest: ResourceSnapshot,
  hasChange: (snapshotName: string | undefined) => boolean,
  stages: RolloutStatus['stages'],
  checks: RolloutChecks,
): UpdatedCluster[] {
  const chosen = new Set(bindings.map(({ clusterName }) => clusterName));
  const isCalm = ({ phase }: (typeof stages)[number]): boolean => phase !== 'Progressing' && phase !== 'Halted';
  return [...bound].flatMap(([name, spec]): UpdatedCluster | [] => {
    if (spec.removal || !hasChange(spec.snapshotName)) return [];
    const identity = cluster(name)?.metadata;
    const stage = stageOf(policy, identity ?? { name }).name;
    const status = stages.find((each) => each.name === stage);
    const health = placementHealth.health(name);
    const wasWell = identity
      ? status && status.phase !== 'Waiting' && isCalm(status)
      : stages.length > 0 && stages.every(isCalm);
    // A cluster that was healthy with the revision does not fail it by going silent, or by being deleted under this
    // leader.
    const excused =
      health === 'Unheard'
        ? wasWell
        : (health === 'Unreachable' && status?.passed) || (!identity && last !== undefined);
    return {
      name,
      stage,
      chosen: chosen.has(name),
      available: health === 'Available',
      unhealthy: placementHealth.hasUnhealthyObject(name),
      failedCheck: checks.failureOn(name, status),
      unheard: health === 'Unheard',
      countsAsFailure: roleOf(spec) === 'Chosen' && !excused,
      overrides: () => overridesDigest(overridesFor(overridesOf(latest), identity ?? { name })),
      failingShares: () => placementHealth.failingShares(name),
      hasShare: (key) => placementHealth.hasShare(name, key),
    };
  });
}

/** The clusters that failed with the stable revision, and have not been available since. */
function alreadyFailing(
  { placementHealth }: AdvanceInput,
  clusters: readonly RolloutCluster[],
  recorded: RolloutStatus | undefined,
): string[] {
  const known = new Set(recorded?.alreadyFailing);
  const failsWithStable = ({ name, snapshotName }: RolloutCluster): boolean =>
    snapshotName !== undefined &&
    snapshotName === recorded?.stableSnapshotName &&
    placementHealth.hasUnhealthyObject(name);
  return clusters
    .filter((each) => each.health !== 'Available' && (known.has(each.name) || failsWithStable(each)))
    .map(({ name }) => name);
}

/** Which clusters move to which revision now. */
export function advance(input: AdvanceInput): Advance {
  const { placement, snapshots, bindings, placementHealth, last, nowMs } = input;
  const policy = placement.spec.rollout;
  const paused = placement.spec.paused === true || input.settling === true;
  const [latest] = snapshots;
  if (!latest) return { bind: new Map() };
  const { name: latestName } = latest.metadata;
  const known = new Map(snapshots.map((snapshot) => [snapshot.metadata.name as string | undefined, snapshot]));
  // If no rollout has recorded a stable revision, the oldest one that some cluster runs counts as stable.
  const running = snapshots.filter(({ metadata }) =>
    bindings.some(({ snapshotName }) => snapshotName === metadata.name),
  );

  if (!policy) {
    const to = paused ? running[0] : latest;
    const moving = bindings.filter(({ snapshotName }) =>
      paused ? !known.has(snapshotName) : snapshotName !== latestName,
    );
    return { bind: new Map(to ? moving.map(({ clusterName }) => [clusterName, to.metadata.name]) : []) };
  }

  const change = changeOf(latest);
  const hasChange = (snapshotName: string | undefined): boolean => {
    const snapshot = known.get(snapshotName);
    return (
      snapshot === latest ||
      (latest.spec.continues !== undefined && snapshot !== undefined && changeOf(snapshot) === change)
    );
  };
  const recorded: RolloutStatus | undefined =
    (last ? last.rollout?.status : placement.status?.rollout) ??
    (running.length > 0 && bindings.every(({ boundAt }) => !boundAt)
      ? { snapshotName: '', stages: [], stableSnapshotName: running.at(-1)?.metadata.name }
      : undefined);
  const passed = known.get(recorded?.stableSnapshotName);
  // A revision that only repeats the stable one before it has nothing to prove.
  const repeats =
    passed &&
    ((passed === snapshots[1] && passed.spec.digest === latest.spec.digest) || hasChange(passed.metadata.name));
  // Helm waits for an uninstallation, which therefore has no stages. Later changes to other objects have them again.
  const uninstalls =
    latest.spec.release?.uninstalled && (latest.spec.objects === 0 || !snapshots[1]?.spec.release?.uninstalled);
  // A rollback brings back what has passed every stage, so it reaches all clusters at once and never halts.
  const rollsBack = snapshots.some(({ metadata, spec }) => spec.rollback && spec.undoneTo && hasChange(metadata.name));
  const stable = (repeats || uninstalls || rollsBack ? latest : passed)?.metadata.name;
  const underWay = recorded && hasChange(recorded.snapshotName) ? recorded : undefined;
  const stages = underWay?.stages ?? [];
  const awaitingFix = underWay && new Set(underWay.awaitingFix);
  const previous = {
    snapshotName: latestName,
    stableSnapshotName: stable,
    // Earlier releases do not say `passed`.
    stages: stages.map((stage) => (stage.phase === 'Complete' ? { ...stage, passed: true } : stage)),
  };
  const clusters = bindings.map(({ clusterName: name, snapshotName, boundAt, frozenAt }): RolloutCluster => {
    const snapshot = known.get(snapshotName);
    return {
      name,
      labels: input.cluster(name)?.metadata.labels,
      snapshotName: hasChange(snapshotName) ? latestName : snapshot?.metadata.name,
      boundAt,
      frozenAt,
      freeze: input.freezeOn?.(name),
      sameContent: hasSameContent(snapshot, latest),
      health: placementHealth.health(name),
      wasAvailable: awaitingFix?.has(name) === false,
    };
  });

  const approved = new Set(approvalEntries(placement, latest).map(({ approval }) => approval));
  const identityOf = (name: string): { name: string } => input.cluster(name)?.metadata ?? { name };
  const { members, isIdle } = input;
  const checks = new RolloutChecks({ placement, revision: change, members, identityOf, isIdle, nowMs });
  // The stored halt is newer than the last step if a pass failed after storing it, so read both.
  const recordedFailures = [last?.rollout?.failures, placement.status?.halt].filter(
    (each) => each?.revision === change,
  );
  const failures: Failures =
    stable === latestName
      ? { clusters: [] }
      : trackFailures(
          {
            clusters: recordedFailures.flatMap((each) => each?.clusters ?? []).map((each) => checks.review(each)),
            approval: recordedFailures.at(-1)?.approval,
          },
          updatedClusters(input, policy, latest, hasChange, previous.stages, checks),
          approved,
        );
  const abandoned = failures.clusters.filter(({ left }) => left);
  // No evidence is needed for a first revision, which puts nothing at risk, or for an undo, which a user asked for.
  const isUndo = snapshots.some(
    ({ metadata, spec }) => hasChange(metadata.name) && (spec.undoneTo ?? spec.release?.rollbackTo) !== undefined,
  );
  const good = isUndo
    ? undefined
    : (stable ?? running.findLast(({ metadata }) => !hasChange(metadata.name))?.metadata.name);
  const evidence = good === undefined ? undefined : new Map<string, string | undefined>();
  const rollInput = {
    policy,
    latest: latestName,
    approved,
    paused,
    clusters,
    unhealthy: failures.clusters.flatMap(({ name, left, unhealthy }) => (unhealthy && !left ? name : [])),
    checks,
    failedChecks: failures.clusters.filter(({ check }) => check),
    sharing: placementHealth,
    previous,
    nowMs,
  };
  let step = stepRollout({ ...rollInput, abandoned, evidence });
  while (step.needsEvidence && evidence && good !== undefined) {
    const { name, stage, later } = step.needsEvidence;
    evidence.set(name, input.missingEvidence({ good, latest: latestName, stage, later }));
    step = stepRollout({ ...rollInput, abandoned, evidence });
  }

  const mayRollBack = policy.onFailure === 'Rollback' && step.status.stableSnapshotName !== latestName;
  const failing = mayRollBack ? alreadyFailing(input, clusters, recorded) : [];
  if (failing.length > 0) step.status.alreadyFailing = failing;

  const behind = bindings.filter(({ snapshotName }) => snapshotName !== latestName && hasChange(snapshotName));
  const continuing = new Set(paused ? [] : behind.map(({ clusterName }) => clusterName));
  for (const name of continuing) step.bind.set(name, latestName);
  const overdue = new Set(step.overdue);
  const storedBefore = new Set(placement.status?.halt?.clusters.map(({ name }) => name));
  const halts = (name: string): boolean =>
    overdue.has(name) || (storedBefore.has(name) && placementHealth.health(name) === 'Unheard');
  const conclude: Advance['conclude'] = (hasShare) => {
    const final = afterDivision(failures, hasShare, approved);
    return { ...step, failures: { ...final, revision: change }, halt: haltToStore(change, final, halts) };
  };
  return { bind: step.bind, continuing, conclude };
}
