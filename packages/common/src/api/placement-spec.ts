import { stageChecks } from './checks.ts';
import {
  anyJson,
  count,
  duration,
  intOrText,
  list,
  object,
  oneOf,
  optional,
  options,
  rules,
  text,
  toggle,
  type Static,
} from './schema.ts';
import { clusterSelector, clusterSelectorFields, resourceSelector, resourceSelectorFields } from './selectors.ts';
import { syncPolicy } from './sync-policy.ts';

const helmRelease = object('A Helm release on the hub: its objects, its CRDs and its hooks. It takes no other part.', {
  name: text("The release's name.", { minLength: 1, maxLength: 53 }),
  namespace: optional(text("In a ClusterPlacement: the release's namespace.", { minLength: 1, maxLength: 63 })),
});

const placedResource = options(
  'Objects that match every part given.',
  {
    ...resourceSelectorFields,
    namespaceOnly: toggle('In a ClusterPlacement: place a selected Namespace without its contents.'),
    helmRelease,
  },
  rules([
    '!has(self.helmRelease) || !(has(self.apiVersion) || has(self.kind) || has(self.name) || has(self.labelSelector) || has(self.namespaceOnly))',
    'helmRelease needs an entry of its own',
  ]),
);

const hookRule = object('How often some hooks run.', {
  resources: optional(list('Default: all hooks.', resourceSelector, { minItems: 1, maxItems: 32 })),
  run: oneOf('Once runs them on the first cluster to reach them, as a shared database needs.', [
    'EachCluster',
    'Once',
    'Never',
  ]),
});

const dependency = object('Another placement.', {
  kind: optional(
    oneOf('Default: the kind of this placement. A Placement is one of the same namespace.', [
      'Placement',
      'ClusterPlacement',
    ]),
  ),
  name: text('Its name.', { pattern: '^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$', maxLength: 253 }),
});

const toleration = options(
  "Tolerates a cluster's taints, as a pod does a node's.",
  {
    key: text('Empty, with Exists, for every taint.', { maxLength: 317 }),
    operator: oneOf('Default Equal.', ['Equal', 'Exists']),
    value: text('For Equal.', { maxLength: 63 }),
    effect: oneOf('Default: both.', ['NoSchedule', 'NoExecute']),
  },
  rules([
    "(has(self.key) && self.key != '') || (has(self.operator) && self.operator == 'Exists')",
    'a toleration without a key needs operator Exists',
  ]),
);

const clusters = options(
  'Where the objects go. Default: every cluster.',
  {
    ...clusterSelectorFields,
    count: count('How many of the matching clusters to choose. The choice is sticky.', { minimum: 1 }),
    spreadBy: text('A cluster label. Choices are spread evenly over its values.', { minLength: 1, maxLength: 317 }),
    prefer: list(
      'Groups of clusters, in order. Each fills before the next, and other matching clusters come last.',
      clusterSelector,
      { minItems: 1, maxItems: 16 },
    ),
    returnAfter: duration(
      'How long a preferred cluster must be well, with room, before replicas come back. Default 5m.',
    ),
    tolerations: list('Taints that do not keep this placement away.', toleration, { maxItems: 32 }),
  },
  rules(
    ['!has(self.spreadBy) || has(self.count)', 'spreadBy needs count'],
    ['!has(self.returnAfter) || has(self.prefer)', 'returnAfter needs prefer'],
  ),
);

const weight = object('The weight of some clusters.', {
  clusters: clusterSelector,
  weight: count('Relative to the others.', { maximum: 1_000_000 }),
});

const replicas = options(
  'How replicas are shared out. Shares change at once, without a revision.',
  {
    mode: oneOf('Duplicate runs all replicas on each cluster. Divide shares them out.', ['Duplicate', 'Divide'], {
      default: 'Duplicate',
    }),
    weights: list('The first entry that matches a cluster holds. Unlisted clusters weigh 1.', weight, {
      maxItems: 100,
    }),
    weightBy: oneOf('Capacity weighs each cluster by the replicas that it has room for. Default Weights.', [
      'Weights',
      'Capacity',
    ]),
    whenUnschedulable: oneOf('Move sends replicas that find no node to clusters with room. Default Wait.', [
      'Wait',
      'Move',
    ]),
    moveAfter: duration('How long replicas must have been unschedulable before they move. Default 2m.'),
  },
  rules(
    ["!has(self.weights) || self.mode == 'Divide'", 'weights need mode Divide'],
    [
      "!has(self.weightBy) || self.weightBy != 'Capacity' || (self.mode == 'Divide' && !has(self.weights))",
      'weightBy Capacity needs mode Divide, and takes no weights',
    ],
    [
      "!has(self.moveAfter) || (has(self.whenUnschedulable) && self.whenUnschedulable == 'Move')",
      'moveAfter needs whenUnschedulable Move',
    ],
  ),
);

const patchOperation = object(
  'An RFC 6902 operation.',
  {
    op: oneOf('The operation.', ['add', 'remove', 'replace', 'move', 'copy', 'test']),
    path: text('A JSON Pointer.', { pattern: '^/', maxLength: 1024 }),
    from: optional(text('For move and copy.', { pattern: '^/', maxLength: 1024 })),
    value: optional(anyJson('For add, replace and test.', { nullable: true })),
  },
  rules([
    "(self.op == 'move' || self.op == 'copy') == has(self.from)",
    'move and copy need from, and no other operation takes it',
  ]),
);

const dataFrom = object(
  'Gives Secrets or ConfigMaps the data of another object of their kind and namespace. Objects whose names fit are not placed themselves.',
  { name: text('Such as db-${cluster.name}.', { minLength: 1, maxLength: 1024 }) },
  rules([
    "!self.name.matches('^([$][{][^}]*[}]|[-.])*$')",
    'dataFrom.name needs fixed text besides its variables, such as db-, which tells sources from other objects',
  ]),
);

const override = options(
  'A change to some objects on some clusters. ${cluster.name}, ${cluster.labels.KEY} and ${cluster.annotations.KEY} work in its strings. ${cluster.annotations.KEY|number:-3} gives a number, and 3 where the key is missing.',
  {
    clusters: clusterSelector,
    resources: list('Default: all objects.', resourceSelector, { minItems: 1, maxItems: 32 }),
    patch: anyJson<Record<string, unknown>>('A strategic merge patch, as in kustomize.', { type: 'object' }),
    jsonPatch: list('A JSON Patch.', patchOperation, { minItems: 1, maxItems: 100 }),
    omit: toggle('Leave the objects out.'),
    dataFrom,
  },
  rules(
    [
      '(has(self.patch) ? 1 : 0) + (has(self.jsonPatch) ? 1 : 0) + (has(self.omit) && self.omit ? 1 : 0) + (has(self.dataFrom) ? 1 : 0) == 1',
      'an override needs exactly one of patch, jsonPatch, omit and dataFrom',
    ],
    [
      "!has(self.dataFrom) || (has(self.resources) && self.resources.all(r, has(r.name) && has(r.kind) && r.kind in ['Secret', 'ConfigMap']))",
      'dataFrom needs resources, each with a name and the kind Secret or ConfigMap',
    ],
  ),
);

const statusReporting = options('How member status comes back. A change takes effect at once, without a revision.', {
  toOriginal: oneOf(
    "What to write to each hub object's status. Mirror needs exactly one cluster.",
    ['Aggregate', 'Mirror', 'None'],
    { default: 'Aggregate' },
  ),
  replicaCounts: oneOf(
    'Total sums workload counters. Scaled scales them to spec.replicas. Auto scales for objects that Helm or Flux applied or a member autoscales.',
    ['Auto', 'Total', 'Scaled'],
    { default: 'Auto' },
  ),
  toWork: toggle("Also keep each member's raw status in its Work.", { default: false }),
});

const stage = object('Clusters that change together.', {
  name: text("The stage's name.", { pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$', maxLength: 63 }),
  clusters: optional(clusterSelector),
  soak: optional(duration('How long the stage must stay available before the next begins.')),
  checks: optional(stageChecks),
  approval: optional(
    oneOf('Manual: each revision needs approval to leave this stage.', ['None', 'Manual'], { default: 'None' }),
  ),
});

const rollout = options('How a new revision spreads. Omitted: to all clusters at once.', {
  maxUnavailable: intOrText(
    "How many of a stage's clusters may be unavailable at once: a number, or a percentage rounded up.",
    {
      default: '25%',
      ...rules([
        "type(self) == int ? self >= 1 : self.matches('^(100|[1-9][0-9]?)%$')",
        'must be at least 1, or from 1% to 100%',
      ]),
    },
  ),
  stages: list('In order. A cluster is in the first that matches it; clusters in none go last.', stage, {
    maxItems: 32,
    'x-kubernetes-list-type': 'atomic',
    ...rules(['self.all(a, self.exists_one(b, a.name == b.name))', 'stage names must differ']),
  }),
  onFailure: oneOf(
    'Halt: a revision that fails waits for a person. Rollback: its clusters return to the last revision that passed every stage.',
    ['Halt', 'Rollback'],
    { default: 'Halt' },
  ),
  progressDeadline: duration('The rollout halts when an updated cluster is not available after this long.', {
    default: '10m',
  }),
});

export const placementSpecFields = {
  resources: list('What to place. Default, in a Placement: the whole namespace.', placedResource, {
    minItems: 1,
    maxItems: 500,
    ...rules(['self.filter(r, has(r.helmRelease)).size() <= 1', 'a placement names at most one helmRelease']),
  }),
  includeDependencies: toggle('Also place the ConfigMaps, Secrets, claims and accounts that these objects refer to.', {
    default: true,
  }),
  includeRelated: list(
    'Also place the objects of these kinds that scale or protect a placed workload.',
    oneOf('A kind.', ['HorizontalPodAutoscaler', 'PodDisruptionBudget']),
    { minItems: 1, maxItems: 2, 'x-kubernetes-list-type': 'set' },
  ),
  clusters,
  replicas,
  overrides: list('Applied in order.', override, { maxItems: 100 }),
  hooks: list('The first rule that matches a hook holds. Default: each cluster runs every hook.', hookRule, {
    maxItems: 32,
  }),
  dependsOn: list(
    'On each cluster, these are available before this one changes, and are removed after it.',
    dependency,
    { maxItems: 32 },
  ),
  sync: syncPolicy,
  statusReporting,
  rollout,
  failover: object('When to replace an unreachable cluster. Omitted: never.', {
    after: duration('How long it must have been unreachable.'),
  }),
  revisionHistoryLimit: count('How many earlier revisions to keep for undo.', { default: 10, maximum: 100 }),
  paused: toggle('Members keep the revision that they have. Status still flows.', { default: false }),
};

export type PlacedResource = Static<typeof placedResource>;
export type Override = Static<typeof override>;
export type Toleration = Static<typeof toleration>;
export type RolloutPolicy = Static<typeof rollout>;
