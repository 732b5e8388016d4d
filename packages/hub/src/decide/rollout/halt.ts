// A halt belongs to the revision. A cluster that has been given the revision and is not available with it is a suspect
// until it is. Taking the cluster or its work away proves nothing, so that halts the rollout until a user approves.
import type { Halt } from '@skein/common';
import type { Suspect, Suspicion } from '../../model/rollout.ts';

/** A new leader remembers this many suspects, and this many divided objects of each. */
const MAX_STORED_SUSPECTS = 100;
const MAX_OBJECTS = 10;

/** A cluster that is bound to the revision, or was until this step. */
export interface Trial {
  name: string;
  stage: string;
  chosen: boolean;
  available: boolean;
  /** This leader has yet to hear from it. */
  unheard: boolean;
  /** Its ill health is held against the revision, even if it is no suspect yet. */
  answerable: boolean;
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

function withApproval({ clusters, approval }: Suspicion, approved: ReadonlySet<string>): Suspicion {
  const gone = clusters.find(({ left }) => left);
  return { clusters, approval: gone && (approval ?? unusedApproval(gone.stage, approved)) };
}

/** `undefined` once the cluster has recovered: it is available, and still runs what it failed with. */
function follow(suspect: Suspect, trial: Trial | undefined): Suspect | undefined {
  const { objects = [] } = suspect;
  const runsTheSame = trial && trial.overrides() === (suspect.overrides ?? '') && objects.every(trial.hasShare);
  if (!runsTheSame) return { ...suspect, left: true };
  if (trial.available) return undefined;
  const failing = [...new Set([...objects, ...trial.failingShares()])].slice(0, MAX_OBJECTS);
  const left = !trial.chosen || trial.stage !== suspect.stage || (trial.unheard && suspect.left);
  return { ...suspect, objects: failing.length > 0 ? failing : undefined, left: left || undefined };
}

/** The suspects after one more look at the clusters. While any has `left`, the rollout is halted. */
export function trackSuspects(before: Suspicion, trials: readonly Trial[], approved: ReadonlySet<string>): Suspicion {
  const excused = before.approval !== undefined && approved.has(before.approval);
  const suspects = new Map(before.clusters.map((each) => [each.name, each]));
  for (const { name, left } of suspects.values()) if (excused && left) suspects.delete(name);
  for (const { name, stage, available, answerable, overrides } of trials) {
    if (answerable && !available && !suspects.has(name))
      suspects.set(name, { name, stage, overrides: overrides() || undefined });
  }
  const byName = new Map(trials.map((trial) => [trial.name, trial]));
  const clusters = [...suspects.values()].flatMap((suspect) => follow(suspect, byName.get(suspect.name)) ?? []);
  return withApproval({ clusters, approval: excused ? undefined : before.approval }, approved);
}

/** The suspects once the shares of this step are known, so that a lost share is stored before it is sent. */
export function afterDivision(
  { clusters, approval }: Suspicion,
  hasShare: (cluster: string, key: string) => boolean,
  approved: ReadonlySet<string>,
): Suspicion {
  const keepsShares = ({ name, objects = [] }: Suspect): boolean => objects.every((key) => hasShare(name, key));
  return withApproval(
    { clusters: clusters.map((each) => (keepsShares(each) ? each : { ...each, left: true })), approval },
    approved,
  );
}

/** What must outlive this leader: the suspects that have left, and those that `halts` the rollout where they are. */
export function haltToStore(
  revision: number,
  { clusters, approval }: Suspicion,
  halts: (cluster: string) => boolean,
): Halt | undefined {
  const kept = [...clusters.filter(({ left }) => left), ...clusters.filter(({ name, left }) => !left && halts(name))];
  return kept.length > 0 ? { revision, approval, clusters: kept.slice(0, MAX_STORED_SUSPECTS) } : undefined;
}
