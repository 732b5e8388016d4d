import { objectIdFields } from './object-id.ts';
import { HEALTHS, MANIFEST_STATES } from './reasons.ts';
import {
  anyJson,
  conditionColumn,
  conditions,
  count,
  list,
  object,
  oneOf,
  optional,
  options,
  text,
  toggle,
  type KindDefinition,
  type SkeinObject,
  type Static,
} from './schema.ts';
import { syncPolicy } from './sync-policy.ts';

const countShare = object("The cluster's part of one count.", {
  path: text('The field, as a JSON Pointer.'),
  value: count('The part, before overrides.'),
  of: count("The hub's value."),
});

const autoscalerBounds = object("The cluster's part of the fleet's autoscaler.", {
  minReplicas: count('Its minimum.'),
  maxReplicas: count('Its maximum.'),
  replicas: count('The pods that it runs. Targets for a whole fleet are divided in this proportion.'),
  of: count('The pods of the fleet.'),
});

const difference = object("How this cluster's copy of an object differs from the shard's.", {
  key: text('The object, as group/Kind/namespace/name.'),
  basis: text('A digest of all that the difference was made from.'),
  omit: optional(toggle('The cluster does not get it.')),
  replicas: optional(count("The cluster's share of divided replicas.")),
  of: optional(count('The total that it is a share of.')),
  completions: optional(count("The cluster's share of a divided Job's completions.")),
  counts: optional(list('Counts that are divided with the replicas that they refer to.', countShare)),
  bounds: optional(autoscalerBounds),
  dataFrom: optional(text("The object whose data it gets before the patch. That data is in the revision's sources.")),
  patch: optional(text('A JSON Patch, with overrides and shares in it.')),
});

const contentFields = {
  bucket: text("The shard's place in the snapshot."),
  shard: text("The shard's content address."),
  differences: optional(list('Objects that differ on this cluster.', difference)),
};

const spec = object('What the cluster is sent. The hub undoes edits.', {
  clusterName: text('The MemberCluster.'),
  ...contentFields,
  sync: syncPolicy,
});

const driftedField = object('A field that differs on the member.', {
  path: text('A JSON Pointer.'),
  wanted: optional(text("The hub's value, as JSON. Secret values are masked.")),
  found: optional(text("The member's value.")),
  manager: optional(text('The field manager that set it.')),
  firstSeen: optional(text('When the agent first saw it.')),
});

const podProblem = object('A failing pod.', {
  name: text('The pod.'),
  container: optional(text('The container.')),
  reason: text('Why it fails.'),
  exitCode: optional(count('Its last exit code.', { minimum: -(2 ** 31) })),
  restarts: count('Its restarts.'),
  missing: optional(text('An object that it needs and that does not exist.')),
});

const stateFields = {
  state: oneOf('Whether it is applied.', MANIFEST_STATES),
  health: oneOf('Whether it works.', HEALTHS),
  healthRule: optional(
    text(
      'The rule that judged its health: built-in, catalogue, general or ResourceInterpreter NAME. Unset for a built-in kind that is healthy.',
    ),
  ),
  healthField: optional(text('The field that decided, where the rule can name one.')),
  message: optional(text('Why not, and what to do.')),
};

const manifestStatus = object('One object on the member.', {
  ...objectIdFields,
  ...stateFields,
  drift: optional(list('Fields that differ.', driftedField)),
  driftTruncated: optional(toggle('More fields differ.')),
  pods: optional(list('Up to three failing pods.', podProblem)),
  status: optional(anyJson("With statusReporting.toWork: the member's status.")),
});

export const inlineWork = object('One shard on this cluster.', {
  ...contentFields,
  objects: list(
    'Its objects, grouped by what the cluster last reported.',
    object('Objects that stand alike.', {
      keys: list('The objects.', text('An object, as group/Kind/namespace/name.')),
      ...stateFields,
    }),
  ),
});

const status = options('What the cluster last reported.', {
  observedGeneration: count('The generation that this describes.'),
  conditions: conditions('Synchronized and Available.'),
  objects: count('Objects in this Work.'),
  manifests: list('Each of them.', manifestStatus),
  truncated: toggle('Details were left out to keep this object small.'),
});

export const workDefinition: KindDefinition = {
  description: 'One shard of a placement for one cluster. The hub writes it.',
  spec,
  status,
  columns: [
    ['Placement', 'string', '.metadata.labels.skein\\.dev/placement'],
    ['Cluster', 'string', '.spec.clusterName'],
    ['Objects', 'integer', '.status.objects'],
    conditionColumn('Synchronized'),
    conditionColumn('Available'),
    conditionColumn('Available', 'Reason', 'reason'),
  ],
};

export type Work = SkeinObject<typeof spec, typeof status>;
export type InlineWork = Static<typeof inlineWork>;
export type WorkSpec = Static<typeof spec>;
export type WorkStatus = Static<typeof status>;
export type Difference = Static<typeof difference>;
export type AutoscalerBounds = Static<typeof autoscalerBounds>;
export type CountShare = Static<typeof countShare>;
export type ManifestStatus = Static<typeof manifestStatus>;
