import type { MessageInitShape } from '@bufbuild/protobuf';
import type { AssignmentSchema, BindingSpec, Placement, PlacementBinding, ResourceSnapshot } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import type { ClusterIdentity } from './cluster-override.ts';
import type { Autoscaling } from './autoscaling.ts';
import type { PlanCapacity } from './capacity.ts';
import type { Fault } from './fault.ts';
import type { Freeze } from './freeze.ts';
import { memoize } from './memoize.ts';
import type { Pins, Trial } from './pins.ts';
import type { Entries } from './records.ts';
import type { References } from './references.ts';
import type { HeldRevisions, Revision } from './revision.ts';
import type { RolloutStep } from './rollout.ts';
import type { Schedule } from './schedule.ts';
import type { Selection } from './selection.ts';
import type { PlanSteps, TargetSteps } from './steps.ts';
import type { Works } from './works.ts';

export type WantedAssignment = MessageInitShape<typeof AssignmentSchema> & { digest: string };

/** `Replaced` still runs the objects, until they are available elsewhere. `Removing` is being cleared. */
export type Role = 'Chosen' | 'Replaced' | 'Removing';

export function roleOf(spec: BindingSpec): Role {
  if (spec.removal) return 'Removing';
  return spec.replacedBy ? 'Replaced' : 'Chosen';
}

/** The name of the revision whose objects the cluster is sent. It may be bound to a later one already. */
export function sentSnapshot(spec: BindingSpec): string | undefined {
  return (spec.waiting ?? spec).snapshotName;
}

/** What a placement wants on one cluster. */
export interface Target {
  cluster: string;
  role: Role;
  /** The binding's spec as it should be. */
  spec: BindingSpec;
  revision?: Revision | undefined;
  works: Works;
  /** What the agent is sent. Without one it is sent nothing, and keeps what it has. */
  assignment?: WantedAssignment | undefined;
  /** Sets this withdrawal apart from earlier ones, so that a late receipt for those is not taken for its own. */
  withdrawal?: string;
  faults: Fault[];
  /** Divided objects of which it keeps more than its share, until that runs elsewhere. */
  overShare: ReadonlySet<string>;
  /** The agent has yet to accept its divided counts. If it refuses, it may hold whole ones. */
  countsUnaccepted?: boolean;
  /** Only for a placement that has hooks, a Helm release or `dependsOn`. */
  steps?: TargetSteps | undefined;
  /** The cluster, as its overrides were chosen and filled in. */
  identity?: ClusterIdentity;
  /** The cluster is frozen, or has windows. */
  mayFreeze?: boolean;
  /** The freeze that holds what it is sent, and its leftovers. Unset for a revision that is let through. */
  freeze?: Freeze | undefined;
  /** What the cluster lacks only because it is frozen. */
  deferred?: Fault | undefined;
}

/** All that the hub has decided for one placement. Never changed once published. */
export interface Plan {
  key: string;
  /** As it was when the plan was made. */
  placement: Placement;
  selection: Selection;
  latest: ResourceSnapshot | undefined;
  /** `latest` is new in this plan, and must be stored before anything else is. */
  revised: boolean;
  held: HeldRevisions;
  pins?: Pins | undefined;
  trial?: Trial | undefined;
  /** The hub's objects have changed, and their revision is still to be made. */
  settling: boolean;
  /** What the tenant rules refuse of the placement. */
  refusals?: readonly Fault[];
  schedule: Schedule;
  /** Only for a placement that goes by clusters' room, or chose its clusters by that. */
  capacity?: PlanCapacity | undefined;
  rollout: RolloutStep | undefined;
  targets: ReadonlyMap<string, Target>;
  steps?: PlanSteps | undefined;
  autoscaling?: Autoscaling | undefined;
  /** By cluster that it would leave: the placement that depends on this one, and must leave first. */
  keptFor?: ReadonlyMap<string, string>;
  /** By cluster: since when only the placements that depend on this one could have kept it there. */
  leavingSinceMs?: ReadonlyMap<string, number>;
  /** By key: the hub's UID of each Job and Pod that clusters may have. */
  runs: ReadonlyMap<string, string>;
  references: References;
  /** The settings that clusters keep while they are frozen. */
  frozen?: Entries;
  /** When this leader saw the change that made the latest revision. */
  changedAtMs: number | undefined;
  /** When time alone next changes the plan. */
  wakeAtMs: number;
}

/** Whether the next step depends on what members report. */
export const awaitsMembers = memoize(({ targets, rollout, latest, autoscaling, capacity }: Plan): boolean => {
  if (autoscaling || capacity?.awaitsHealth) return true;
  if (rollout && rollout.status.stableSnapshotName !== latest?.metadata.name) return true;
  // A rollback is stable at once, and the stages' counts must still follow the clusters as they return.
  if (latest?.spec.rollback && rollout?.status.stages.some(({ clusters, available }) => available < clusters))
    return true;
  return targets
    .values()
    .some(
      ({ role, overShare, spec, countsUnaccepted, steps }) =>
        role !== 'Chosen' || steps?.open || countsUnaccepted || overShare.size > 0 || spec.earlierRuns !== undefined,
    );
});

/** The published plans, and whether each is still current. */
export interface PublishedPlans {
  get(placementKey: string): Plan | undefined;
  /** Whether the placement or some cluster has changed since its plan was made. */
  isOutdated(placementKey: string): boolean;
  /** The same, or an object that it may select has. */
  isStale(placementKey: string): boolean;
  /** Whether its selection has the object, even if no plan could be made of it, or the next one might. */
  maySelect(placementKey: string, objectKey: string): boolean;
  /** Why the last try to make a plan failed. */
  failure(placementKey: string): string | undefined;
}

/** Without a rollout, steps or freezes, a move to the latest revision follows from the snapshot, and can be recorded later. */
export function mustStoreFirst(stored: PlacementBinding | undefined, { spec, steps, mayFreeze }: Target): boolean {
  if (!stored || stored.spec.snapshotName === undefined || spec.boundAt || steps || mayFreeze)
    return !jsonEqual(stored?.spec, spec);
  return !jsonEqual({ ...stored.spec, snapshotName: spec.snapshotName }, spec);
}
