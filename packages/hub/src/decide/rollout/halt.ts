// A halt belongs to the revision. A cluster that has been given the revision and is not available with it counts as
// failing until it is. Taking the cluster or its work away proves nothing, so that halts the rollout until a user approves.
import type { FailedCheck, Halt } from '@skein/common';
import type { FailingCluster, Failures } from '../../model/rollout.ts';

/** A new leader remembers this many failing clusters, and this many divided objects of each. */
const MAX_STORED_CLUSTERS = 100;
const MAX_OBJECTS = 10;

/** A cluster that is bound to the revision, or was until this step. */
export interface UpdatedCluster {
  name: string;
  stage: string;
  chosen: boolean;
  available: boolean;
  /** An object has failed there. */
  unhealthy: boolean;
  /** A check that its agent reports as failed. */
  failedCheck?: FailedCheck | undefined;
  /** This leader has yet to hear from it. */
  unheard: boolean;
  /** If the cluster is not available, that counts as a failure of the revision. */
  countsAsFailure: boolean;
  /** A digest of the overrides that its labels give it. */
  overrides: () => string;
  /** The divided objects of which it has replicas that are not available. */
  failingShares: () => string[];
  hasShare: (key: string) => boolean;
}

/** An approval that was given before the halt says nothing about it, so each halt asks for one that is not there yet. */
function unusedApproval(stage: string, approved: ReadonlySet<string>): string {
  for (let nth = 1; ; nth++) {
    const approval = nth === 1 ? stage : `${stage}/${nth}`;
    if (!approved.has(approval)) return approval;
  }
}

function withApproval({ clusters, approval }: Failures, approved: ReadonlySet<string>): Failures {
  const gone = clusters.find(({ left }) => left);
  return { clusters, approval: gone && (approval ?? unusedApproval(gone.stage, approved)) };
}

/** `undefined` once the cluster has recovered: it is available, and still runs what it failed with. */
function follow(before: FailingCluster, now: UpdatedCluster | undefined): FailingCluster | undefined {
  const { objects = [] } = before;
  const runsTheSame = now && now.overrides() === (before.overrides ?? '') && objects.every(now.hasShare);
  if (!runsTheSame) return { ...before, left: true };
  // A failed check stands although the cluster is available, and although later samples may pass.
  const check = before.check ?? now.failedCheck;
  if (now.available && !check) return undefined;
  const failing = [...new Set([...objects, ...now.failingShares()])].slice(0, MAX_OBJECTS);
  const left = !now.chosen || now.stage !== before.stage || (now.unheard && before.left);
  // A crash loop looks like a slow start between two crashes, so a failure stands until the cluster is available.
  const unhealthy = (!now.available && (before.unhealthy || now.unhealthy)) || undefined;
  return { ...before, objects: failing.length > 0 ? failing : undefined, unhealthy, check, left: left || undefined };
}

/** The failing clusters, updated from the clusters' present health. While any has `left`, the rollout is halted. */
export function trackFailures(
  before: Failures,
  updated: readonly UpdatedCluster[],
  approved: ReadonlySet<string>,
): Failures {
  const excused = before.approval !== undefined && approved.has(before.approval);
  const failingByName = new Map(before.clusters.map((each) => [each.name, each]));
  for (const { name, left } of failingByName.values()) if (excused && left) failingByName.delete(name);
  for (const { name, stage, chosen, available, countsAsFailure, failedCheck, overrides } of updated) {
    if (((failedCheck && chosen) || (countsAsFailure && !available)) && !failingByName.has(name))
      failingByName.set(name, { name, stage, overrides: overrides() || undefined });
  }
  const byName = new Map(updated.map((each) => [each.name, each]));
  const clusters = [...failingByName.values()].flatMap((each) => follow(each, byName.get(each.name)) ?? []);
  return withApproval({ clusters, approval: excused ? undefined : before.approval }, approved);
}

/** The failing clusters once the shares of this step are known, so that a lost share is stored before it is sent. */
export function afterDivision(
  { clusters, approval }: Failures,
  hasShare: (cluster: string, key: string) => boolean,
  approved: ReadonlySet<string>,
): Failures {
  const keepsShares = ({ name, objects = [] }: FailingCluster): boolean => objects.every((key) => hasShare(name, key));
  return withApproval(
    { clusters: clusters.map((each) => (keepsShares(each) ? each : { ...each, left: true })), approval },
    approved,
  );
}

/** What must outlive this leader: the failing clusters that have left, and those that halt the rollout where they are. */
export function haltToStore(
  revision: number,
  { clusters, approval }: Failures,
  halts: (cluster: string) => boolean,
): Halt | undefined {
  const inPlace = clusters.filter(({ name, left, unhealthy, check }) => !left && (unhealthy || check || halts(name)));
  const kept = [...clusters.filter(({ left }) => left), ...inPlace];
  return kept.length > 0 ? { revision, approval, clusters: kept.slice(0, MAX_STORED_CLUSTERS) } : undefined;
}
