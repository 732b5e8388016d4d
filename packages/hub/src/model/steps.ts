// A revision that has hooks, or is a Helm release, reaches each cluster in steps: the Before hooks, the objects, and the
// After hooks. One pass through them is a run.
import type { MessageInitShape } from '@bufbuild/protobuf';
import { API_VERSION, type Hooks_Step, type HooksSchema, type ReleaseName } from '@skein/common';
import { parseJson, type KubeObject } from '@skein/kube';
import type { Digester } from './digester.ts';
import type { Fault } from './fault.ts';
import { toManifest } from './manifest.ts';
import { memoize } from './memoize.ts';
import type { Entries } from './records.ts';
import { toShard, type Shard } from './shard.ts';

export interface Hook {
  object: KubeObject;
  /** Helm's names, such as `pre-upgrade` and `test`, or `Before` or `After` for a Job that has `skein.dev/hook`. */
  events: string[];
  /** Helm's names, such as `hook-succeeded`. */
  deletePolicies: string[];
}

/** One Helm revision, or the uninstallation of one. */
export interface ReleaseRevision extends ReleaseName {
  /** Names the run. It is the same on a restored hub. */
  id: string;
  /** Differs each time that the release is installed anew. */
  installation: string;
  version: number;
  rollbackTo?: number | undefined;
  uninstalled?: boolean | undefined;
  /** A digest of the rendered chart. A rollback has that of the revision that it restores. */
  content: string;
  /** By object key: a digest of the object as the chart rendered it. */
  documents: Record<string, string>;
  /** The keys of the CRDs from `crds/`. */
  crds: string[];
}

/** What a revision holds besides its objects. It is stored as a shard of its own, since hooks may be Secrets. */
export interface Steps {
  /** Revisions with the same run share one pass through the hooks. */
  run: string;
  /** In the order in which they run. */
  hooks: Hook[];
  release?: ReleaseRevision | undefined;
}

export function toStepsShard(placementKey: string, steps: Steps, digester: Digester): Shard {
  const object = { apiVersion: API_VERSION, kind: 'Steps', metadata: { name: 'steps' }, steps };
  return toShard(placementKey, '', [toManifest(object, digester)], digester);
}

export const stepsIn = memoize(
  ({ manifests }: Shard): Steps | undefined => parseJson<{ steps?: Steps }>(manifests[0]?.json ?? '{}').steps,
);

export type HooksMessage = MessageInitShape<typeof HooksSchema> & { digest: string; run: string; step: Hooks_Step };

/** Where one cluster stands in the steps. */
export interface TargetSteps {
  /** What the agent is sent about the revision's hooks, and about those of `helm test`. */
  message?: HooksMessage | undefined;
  test?: HooksMessage | undefined;
  /** `message` is for a Helm revision that is no revision of the placement yet. */
  early?: boolean;
  /** The cluster is ahead of the hub, and runs the Before hooks of a rewind. */
  rewinding?: boolean;
  /** Why the cluster cannot begin its next step. */
  blocked?: Fault | undefined;
  /** The cluster is not available until it has finished this run. */
  owedRun?: string | undefined;
  /** Since when the cluster has had the objects, while its After hooks wait for them to be healthy. */
  appliedAtMs?: number | undefined;
  /** The next step depends on what the cluster reports. */
  open: boolean;
}

/** A hook's Job or Pod on the hub, which never runs there. It is given the outcome that these clusters report. */
export interface HookCopy {
  key: string;
  uid: string;
  run: string;
  step: Hooks_Step;
  test: boolean;
  /** Helm is uninstalling, which must not wait for a cluster to come back. */
  uninstalls?: boolean;
  /** Its revision has been rolled back, for this cause, so no cluster is going to run it. */
  rolledBack?: string | undefined;
  /** Unset when `spec.hooks` says that it never runs. */
  clusters: string[] | undefined;
  /** Those that would answer too if they were not frozen. They run it once they have thawed. */
  frozen?: string[] | undefined;
}

/** What a plan says of the steps as a whole. */
export interface PlanSteps {
  faults: Fault[];
  /** Why the hub's objects do not become a revision now. */
  hold?: Fault | undefined;
  /** A hook has failed on some cluster, so objects that are still to be sent will not be. */
  failure?: Fault | undefined;
  /** The run of a Helm revision that failed in its hooks, before it changed any object. */
  abandonedRun?: string | undefined;
  copies: HookCopy[];
  /** Which cluster runs the hooks that run once. It is stored before it is sent. */
  once: Entries;
  /** The keys of the other placements whose progress may change this plan. */
  waitsFor: ReadonlySet<string>;
}
