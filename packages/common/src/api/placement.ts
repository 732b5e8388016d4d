import { checkRound, failedCheck } from './checks.ts';
import { placementSpecFields } from './placement-spec.ts';
import { REJECTIONS } from './reasons.ts';
import { pinned, rollback } from './rollback.ts';
import {
  conditionColumn,
  conditions,
  count,
  list,
  object,
  oneOf,
  optional,
  options,
  rules,
  text,
  time,
  toggle,
  type Column,
  type KindDefinition,
  type SkeinObject,
  type Static,
} from './schema.ts';
import { timeline } from './timeline.ts';

const MIRROR_NEEDS_ONE: [string, string] = [
  "!has(self.statusReporting) || self.statusReporting.toOriginal != 'Mirror' || (has(self.clusters) && ((has(self.clusters.count) && self.clusters.count == 1) || (has(self.clusters.names) && size(self.clusters.names) == 1)))",
  'statusReporting.toOriginal Mirror needs exactly one cluster: give one name in clusters.names, or set clusters.count to 1',
];

const HAS_CHOICE =
  "(has(self.clusters) && has(self.clusters.count)) || (has(self.replicas) && self.replicas.mode == 'Divide')";

/** Where every matching cluster runs every replica, there is nothing to prefer and nowhere to move to. */
const NEED_A_CHOICE: [string, string][] = [
  [
    `!has(self.clusters) || !has(self.clusters.prefer) || ${HAS_CHOICE}`,
    'clusters.prefer needs clusters.count, or replicas.mode Divide',
  ],
  [
    `!has(self.replicas) || !has(self.replicas.whenUnschedulable) || self.replicas.whenUnschedulable != 'Move' || ${HAS_CHOICE}`,
    'replicas.whenUnschedulable Move needs clusters.count, or replicas.mode Divide',
  ],
];

const spec = options('What goes where, and how.', placementSpecFields, {
  default: {},
  ...rules(
    MIRROR_NEEDS_ONE,
    ...NEED_A_CHOICE,
    ['!has(self.resources) || self.resources.all(r, !has(r.namespaceOnly))', 'namespaceOnly is for a ClusterPlacement'],
    [
      '!has(self.resources) || self.resources.all(r, !has(r.helmRelease) || !has(r.helmRelease.__namespace__))',
      'helmRelease.namespace is for a ClusterPlacement',
    ],
  ),
});

const clusterSpec = options('What goes where, and how.', placementSpecFields, {
  required: ['resources'],
  ...rules(
    MIRROR_NEEDS_ONE,
    ...NEED_A_CHOICE,
    [
      '!has(self.sync) || !has(self.sync.serviceAccountName)',
      'sync.serviceAccountName is for a Placement, which has a namespace',
    ],
    [
      '!has(self.resources) || self.resources.all(r, !has(r.helmRelease) || has(r.helmRelease.__namespace__))',
      'helmRelease needs a namespace in a ClusterPlacement',
    ],
    [
      "!has(self.dependsOn) || self.dependsOn.all(d, !has(d.kind) || d.kind == 'ClusterPlacement')",
      'a ClusterPlacement can depend only on ClusterPlacements',
    ],
  ),
});

const rejection = object('Clusters that were not chosen, for one cause.', {
  reason: oneOf('The cause, in one word.', REJECTIONS),
  message: text('The cause.'),
  count: count('How many clusters. More than are listed when the list was cut.'),
  clusters: list('Their names.', text('A name.')),
});

const stageStatus = object('One stage of the rollout.', {
  name: text('The name in the spec, or (rest) for clusters in no stage.'),
  phase: oneOf('Where the stage stands.', [
    'Waiting',
    'Progressing',
    'Halted',
    'Soaking',
    'AwaitingApproval',
    'Complete',
  ]),
  reason: optional(
    oneOf(
      'NoEvidence: it awaits approval because the change did not run in it, and would run later. Unhealthy: it is halted, before any deadline, because an object has failed. CheckFailed: it is halted because a check was out of bounds. Frozen: it waits for a frozen cluster.',
      ['NoEvidence', 'Unhealthy', 'CheckFailed', 'Frozen'],
    ),
  ),
  message: optional(text('Why it is halted or is no evidence, or what it waits for.')),
  passed: optional(toggle('While the rollout lasts: it has been complete, so it needs no evidence if it opens again.')),
  clusters: count('Clusters in the stage.'),
  updated: count('Those bound to this revision.'),
  available: count('Those available at this revision.'),
  soakStartedAt: optional(time('Since when all have been available.')),
  checks: optional(checkRound),
  unavailableSince: optional(time('Of a complete stage: since when some cluster has not been available.')),
});

const rolloutStatus = object('The progress of the latest revision.', {
  snapshotName: text('The revision that is rolling out.'),
  stableSnapshotName: optional(
    text('The last revision that passed every stage. A new cluster in a waiting stage gets it.'),
  ),
  stages: list('In order.', stageStatus),
  awaitingFix: optional(
    list(
      'Clusters on an unfinished revision that have not been available since this one was made. Once one has failed, it gets this revision out of turn.',
      text('A name.'),
    ),
  ),
  alreadyFailing: optional(
    list(
      'With onFailure Rollback: clusters that failed with the stable revision, and have not been available since. A failed object there causes a rollback only at the progress deadline.',
      text('A name.'),
    ),
  ),
});

const suspect = object('A cluster that was given the revision, and has failed a check or not been available since.', {
  name: text('The cluster.'),
  stage: text('The stage that it was in.'),
  unhealthy: optional(toggle('An object has failed there.')),
  check: optional(failedCheck),
  left: optional(toggle('It is no longer chosen, is in another stage, or no longer runs what it failed with.')),
  overrides: optional(text('A digest of the overrides that it had. Under others it cannot recover.')),
  objects: optional(
    list('Divided objects that failed there. Without replicas of each it cannot recover.', text('An object.')),
  ),
});

const halt = object('What has halted the rollout. No change to the set of clusters lifts a halt.', {
  revision: count('The revision that brought the change.'),
  approval: optional(
    text(
      'Once a cluster has left: REVISION/ and this, added to skein.dev/approved, lets the rollout go on without it.',
    ),
  ),
  clusters: list('At most 100.', suspect),
});

const scaledCluster = object("One cluster's part.", {
  name: text('The cluster.'),
  replicas: count('Its pods.'),
  minReplicas: count('Its minimum. 0 while its pods move away.'),
  maxReplicas: count('Its maximum. 0 while its pods move away.'),
});

const autoscaler = object('The autoscaler of a divided workload.', {
  key: text('The autoscaler, as group/Kind/namespace/name.'),
  target: text('The workload, in the same form.'),
  replicas: count("The fleet's count."),
  minReplicas: count("The fleet's minimum."),
  maxReplicas: count("The fleet's maximum."),
  limit: optional(text('What keeps the count from following the load.')),
  clusters: list('The 20 clusters that run the most pods.', scaledCluster),
  runningClusters: count('How many clusters run any.'),
});

const status = options(
  'What the hub last saw.',
  {
    observedGeneration: count('The generation that this describes.', { minimum: -1 }),
    conditions: conditions('Scheduled, Synchronized, Available, Ready, Reconciling, Stalled and StatusReported.'),
    revision: count('The latest revision.'),
    snapshotName: text('Its ResourceSnapshot.'),
    objects: count('Objects in it.'),
    scheduledClusters: count('Clusters chosen.'),
    synchronizedClusters: count('Those that have applied the latest revision.'),
    availableClusters: count('Those on which it is healthy too.'),
    rejections: list('Why each other cluster was not chosen.', rejection),
    rejectionsTruncated: toggle('Not every cause or cluster is listed.'),
    autoscalers: list('The first 100 autoscalers of divided workloads.', autoscaler),
    rollout: rolloutStatus,
    halt,
    timeline,
    pinned,
    rollback,
    // The status has a default, because kstatus takes an object with no status for ready.
  },
  { default: { observedGeneration: -1 } },
);

const columns: Column[] = [
  conditionColumn('Ready'),
  conditionColumn('Ready', 'Reason', 'reason'),
  ['Revision', 'integer', '.status.revision'],
  ['Objects', 'integer', '.status.objects'],
  ['Clusters', 'integer', '.status.scheduledClusters'],
  ['Available', 'integer', '.status.availableClusters'],
  ['Message', 'string', '.status.conditions[?(@.type=="Ready")].message', 'wide'],
];

export const placementDefinition: KindDefinition = {
  description: 'Places objects of its own namespace on member clusters.',
  spec,
  status,
  columns,
};

export const clusterPlacementDefinition: KindDefinition = {
  description: 'Places cluster-scoped objects, and whole namespaces, on member clusters.',
  spec: clusterSpec,
  status,
  columns,
};

/** A Placement, or a ClusterPlacement, which has no namespace. */
export type Placement = SkeinObject<typeof spec, typeof status>;
export type PlacementSpec = Static<typeof spec>;
export type PlacementStatus = Static<typeof status>;
export type RolloutStatus = Static<typeof rolloutStatus>;
export type Halt = Static<typeof halt>;
export type StageStatus = Static<typeof stageStatus>;
