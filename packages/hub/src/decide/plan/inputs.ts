import type { MemberCluster, Placement, PlacementBinding, ResourceSnapshot, ShardReference, Work } from '@skein/common';
import type { ServedResource } from '@skein/kube';
import type { Caches } from '../../model/caches.ts';
import type { Estimate, Questions } from '../../model/capacity.ts';
import type { ClusterIdentity } from '../../model/cluster-override.ts';
import type { Digester } from '../../model/digester.ts';
import type { HookAnswers, HookCall } from '../../model/hooks.ts';
import type { Members } from '../../model/member.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Plan } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';
import type { Draft, DraftChanges } from '../../model/selection.ts';
import type { Shard } from '../../model/shard.ts';
import type { Capacity } from '../capacity/capacity.ts';
import type { Freezes } from '../freeze/freezes.ts';
import type { PlacementHealth } from '../health/placement-health.ts';
import type { Hooks, KindRules } from '../hooks/hooks.ts';
import type { DependencyMemo, DependencyReader } from '../select/dependency-reader.ts';
import type { Revisions } from '../snapshot/revisions.ts';
import type { Dependents, OtherPlacements } from '../steps/depends-on.ts';
import type { TenantInputs } from '../tenancy/rules.ts';

/** What the hub's API server holds under one placement's name. */
export interface StoredRecords {
  /** Its own sealed snapshots. */
  snapshots: readonly ResourceSnapshot[];
  /** The highest number of any sealed snapshot, also of an earlier placement of this name. */
  highestRevision: number;
  /** The name of the latest snapshot that an earlier leader made. */
  inheritedSnapshot?: string | undefined;
  /** The name of the last snapshot that this leader is sure to have stored. */
  madeSnapshot?: string | undefined;
  /** By cluster. */
  bindings: ReadonlyMap<string, PlacementBinding>;
  /** Its sealed Works. They are read only while there is no last plan. */
  works: readonly Work[];
  runs: Entries;
  shares: Entries;
  /** Each cluster's part of each autoscaled workload. */
  parts?: Entries;
  references: Entries;
  /** What was decided by clusters' room. */
  capacity?: Entries | undefined;
  /** The settings that clusters keep while they are frozen. */
  frozen?: Entries;
  /** Which cluster runs the hooks that run once. */
  once?: Entries;
  /** By key: the APIServices that the hub is replacing, and that count as there meanwhile. */
  replacements?: Entries;
}

/** Everything that decides a placement. `plan` changes none of it but `memo`, which only saves work. */
export interface PlanInputs {
  placement: Placement;
  nowMs: number;
  /** Twelve hexadecimal digits that no other plan is given. They name a new timeline or withdrawal. */
  nonce: string;

  /** The hub's objects. */
  objects: ObjectSource;
  /** By name. */
  clusters: ReadonlyMap<string, MemberCluster>;
  stored: StoredRecords;
  hasRollout: (placementKey: string) => boolean;
  /** Unset for a preview, which takes no steps: it runs no hook, and waits neither for Helm nor for another placement. */
  others?: OtherPlacements | undefined;
  /** What agents have reported. */
  members: Members;
  tenancy?: TenantInputs | undefined;
  /** For a caller that has no reports: the selected types that a cluster lacks. */
  missingTypes?: (cluster: string) => string[];
  /** For the same caller: a cluster's room for a workload. */
  estimates?: (cluster: string, key: string) => Estimate | undefined;

  /** The last plan that was published, and the last draft with what has changed since. A new leader has neither. */
  last?: Plan | undefined;
  draft?: Draft | undefined;
  changes?: DraftChanges | undefined;

  // What `plan` asks for when it needs it. See `Needs`.
  shards: ReadonlyMap<string, Shard | undefined>;
  answers: HookAnswers;
  caughtUp: boolean;

  kinds: KindRules;
  digester: Digester;
  memo: DependencyMemo;
}

/** What a plan cannot be made without. The caller fetches it, adds it to the inputs, and calls `plan` again. */
export interface Needs {
  /** For `shards`. */
  shards: ShardReference[];
  /** For `answers`. */
  hooks: HookCall[];
  /** For `caughtUp`: the caches that must pass the read barrier. */
  caches?: Caches | undefined;
}

export interface PlanResult {
  /** Unset while there are needs, or one of `typesRead` has yet to be listed. */
  plan?: Plan | undefined;
  needs?: Needs | undefined;
  /** There is no plan until agents have answered these questions, or the time is up. */
  awaited?: { questions: Questions; untilMs: number } | undefined;
  /** The draft for the inputs' objects, once it is known. */
  draft?: Draft | undefined;
  /** After a pass over all objects: the types that must be watched. */
  typesRead?: ServedResource[] | undefined;
  /** The IDs of the answers that were looked for. */
  answersUsed: ReadonlySet<string>;
}

/** What the stages of one call of `plan` share. */
export interface PlanPass extends PlanInputs {
  key: string;
  hooks: Hooks;
  dependencies: DependencyReader;
  dependents: Dependents;
  freezes: Freezes;
  revisions: Revisions;
  placementHealth: PlacementHealth;
  capacity: Capacity;
  identityOf: (cluster: string) => ClusterIdentity;
}
