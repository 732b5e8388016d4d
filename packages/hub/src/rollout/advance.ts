import {
  ANNOTATIONS,
  type BindingSpec,
  type MemberCluster,
  type Placement,
  type ResourceSnapshot,
  type RolloutStatus,
} from '@skein/common';
import { stepRollout, type ClusterHealth, type RolloutCluster, type RolloutStep, type Sharing } from './rollout.ts';

export interface AdvanceInput {
  placement: Placement;
  /** Newest first. */
  snapshots: readonly ResourceSnapshot[];
  /** The chosen clusters' bindings. */
  bindings: readonly BindingSpec[];
  cluster: (name: string) => MemberCluster | undefined;
  health: (cluster: string) => ClusterHealth;
  sharing: Sharing;
  previous: RolloutStatus | undefined;
  nowMs: number;
}

function approvedStages({ metadata }: Placement, revision: number): Set<string> {
  const approvals = (metadata.annotations?.[ANNOTATIONS.approved] ?? '')
    .split(',')
    .map((entry) => entry.trim().split('/'));
  return new Set(approvals.flatMap(([number, stage]) => (Number(number) === revision && stage ? [stage] : [])));
}

/** Which clusters move to which revision now. */
export function advance(input: AdvanceInput): { bind: ReadonlyMap<string, string>; rollout?: RolloutStep } {
  const { placement, snapshots, bindings, nowMs } = input;
  const { rollout: policy, paused = false } = placement.spec;
  const [latest] = snapshots;
  if (!latest) return { bind: new Map() };
  const known = new Map(snapshots.map((snapshot) => [snapshot.metadata.name as string | undefined, snapshot]));
  // Where no rollout has said which revision is good, the oldest that some cluster runs is.
  const running = snapshots.filter(({ metadata }) =>
    bindings.some(({ snapshotName }) => snapshotName === metadata.name),
  );

  if (!policy) {
    const to = paused ? running[0] : latest;
    const moving = bindings.filter(({ snapshotName }) =>
      paused ? !known.has(snapshotName) : snapshotName !== latest.metadata.name,
    );
    return { bind: new Map(to ? moving.map(({ clusterName }) => [clusterName, to.metadata.name]) : []) };
  }

  const previous =
    input.previous ??
    (running.length > 0 && bindings.every(({ boundAt }) => !boundAt)
      ? { snapshotName: '', stages: [], stableSnapshotName: running.at(-1)?.metadata.name }
      : undefined);
  const passed = known.get(previous?.stableSnapshotName);
  // A revision that only repeats the stable one before it has nothing to prove.
  const stable = (passed && passed === snapshots[1] && passed.spec.digest === latest.spec.digest ? latest : passed)
    ?.metadata.name;
  const clusters = bindings.map(({ clusterName: name, snapshotName, boundAt }): RolloutCluster => {
    const snapshot = known.get(snapshotName);
    return {
      name,
      labels: input.cluster(name)?.metadata.labels,
      snapshotName: snapshot?.metadata.name,
      boundAt,
      sameContent: snapshot?.spec.digest === latest.spec.digest,
      health: input.health(name),
    };
  });
  const rollout = stepRollout({
    policy,
    latest: latest.metadata.name,
    approved: approvedStages(placement, latest.spec.revision),
    paused,
    clusters,
    sharing: input.sharing,
    previous: previous && { ...previous, stableSnapshotName: stable },
    nowMs,
  });
  return { bind: rollout.bind, rollout };
}
