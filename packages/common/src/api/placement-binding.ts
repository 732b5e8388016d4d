import { checkResults } from './checks.ts';
import { objectIdFields } from './object-id.ts';
import { scheduling } from './scheduling.ts';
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
  type KindDefinition,
  type SkeinObject,
  type Static,
} from './schema.ts';
import { inlineWork } from './work.ts';

const spec = object('What the placement wants on this cluster.', {
  clusterName: text('The MemberCluster.', {
    maxLength: 63,
    ...rules(['self == oldSelf', 'clusterName cannot be changed']),
  }),
  snapshotName: optional(
    text('The revision for this cluster. Absent while it waits for its first. status.moved may name a later one.'),
  ),
  boundAt: optional(time('When that revision was bound, in a rollout. The progress deadline counts from here.')),
  frozenAt: optional(time('Since when the progress deadline has stood still, because the cluster is frozen.')),
  waiting: optional(
    options("Set until the cluster has that revision's dependencies, and has run the hooks before its objects.", {
      snapshotName: text('The revision that it keeps meanwhile. Absent if it has none.'),
    }),
  ),
  withdrawn: optional(toggle("Set it to remove the placement's objects from this cluster, under sync.whenRemoved.")),
  rewindFrom: optional(
    text('Set it to status.memberRevision to replace what the member holds. "kubectl skein rewind" does.'),
  ),
  replacedBy: optional(
    list('The cluster is no longer chosen. Its objects stay until they are available on these.', text('A cluster.')),
  ),
  finishedElsewhere: optional(
    list(
      "Jobs that finished on a cluster that this one replaced, and a parent hub's hooks that ended before it came. They do not run here.",
      text('A Job.'),
    ),
  ),
  earlierRuns: optional(
    list(
      'Jobs and Pods that were created anew on the hub. Each is sent once the cluster has let go of the last.',
      text('A Job or Pod.'),
    ),
  ),
  removal: optional(
    oneOf('The hub has decided to take the objects off this cluster, under this policy.', ['Delete', 'Keep']),
  ),
});

const failure = object('An object that is not as it should be.', {
  ...objectIdFields,
  reason: text('The cause, in one word.'),
  message: text('The cause, and what to do.'),
});

const status = options('What the cluster last reported.', {
  observedGeneration: count('The generation that this describes.'),
  conditions: conditions('Synchronized and Available.'),
  lastProcessedSnapshotName: text('The revision that the Works were generated from.'),
  revision: count('Its number.'),
  selected: count('Objects for this cluster.'),
  synchronized: count('Those applied.'),
  available: count('Those healthy too.'),
  drifted: count('Those that differ on the member.'),
  failures: list(
    'The first 20 objects with a fault, or that are no longer placed and stay because the cluster needs them.',
    failure,
  ),
  failuresTruncated: toggle('There are more.'),
  scheduling,
  checks: checkResults,
  lastContact: time('When the cluster fell silent. Absent while it is Ready.'),
  memberRevision: text('Under HubBehind: the revision that the member holds.'),
  moved: object('Under --record-works failing: a move to a later revision that the spec does not show.', {
    from: text('The value of spec.snapshotName that this replaces. With any other value, the spec counts.'),
    to: text('The revision for this cluster.'),
  }),
  works: list('Under --record-works failing: the Works in short, as many as fit.', inlineWork),
  worksSeal: text('Proof that the hub wrote them.'),
});

export const placementBindingDefinition: KindDefinition = {
  description: 'A Placement or ClusterPlacement on one cluster. The hub writes it.',
  spec,
  status,
  columns: [
    ['Placement', 'string', '.metadata.labels.skein\\.dev/placement'],
    ['Cluster', 'string', '.spec.clusterName'],
    ['Revision', 'integer', '.status.revision'],
    ['Selected', 'integer', '.status.selected'],
    ['Synchronized', 'integer', '.status.synchronized'],
    ['Available', 'integer', '.status.available'],
    conditionColumn('Available', 'Reason', 'reason'),
  ],
};

export type PlacementBinding = SkeinObject<typeof spec, typeof status>;
export type BindingSpec = Static<typeof spec>;
export type BindingStatus = Static<typeof status>;
