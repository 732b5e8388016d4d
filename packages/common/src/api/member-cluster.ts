import { CLUSTER_NAME_PATTERN } from './names.ts';
import { objectIdFields } from './object-id.ts';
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
  type KindDefinition,
  type SkeinObject,
  type Static,
} from './schema.ts';

const taint = object('Keeps away placements that do not tolerate it.', {
  key: text('The key.', { minLength: 1, maxLength: 317 }),
  value: optional(text('The value.', { maxLength: 63 })),
  effect: oneOf('NoSchedule stops new placements. NoExecute also moves the present ones.', ['NoSchedule', 'NoExecute']),
});

const spec = options(
  'What may be placed here.',
  {
    taints: list("The cluster's taints.", taint, { maxItems: 64 }),
    allowedNamespaces: list(
      'Namespaces whose Placements may use this cluster; a trailing * matches a prefix. Default: all. Removing one orphans its objects.',
      text('A name or prefix.', { pattern: '^[-a-z0-9]*[-a-z0-9*]$', maxLength: 63 }),
      { maxItems: 5000 },
    ),
    leaving: oneOf('Withdraws every placement, and keeps or deletes its objects. "kubectl skein leave" sets it.', [
      'Keep',
      'Delete',
    ]),
  },
  { default: {} },
);

const status = options('What the agent last reported.', {
  conditions: conditions('Joined and Ready.'),
  agentVersion: text("The agent's release."),
  agentCapabilities: list('The optional features that the agent has.', text('A feature.')),
  kubernetesVersion: text("The version of the member's API server."),
  certificateExpiresAt: time("When the agent's certificate expires unless it is renewed."),
  lastContact: time('When the cluster fell silent. Absent while it is Ready.'),
  capacity: object('What its nodes can allocate.', {
    nodes: count('Nodes.'),
    cpu: text('Cores, as a quantity.'),
    memory: text('Memory, as a quantity.'),
    pods: count('Pods.'),
  }),
  orphans: object('Objects that Skein placed and the hub has no record of. They stay until "kubectl skein prune".', {
    total: count('How many. More than are listed when the list was cut.'),
    digest: text('Names this exact set.'),
    objects: list(
      'The first 200.',
      object('An orphan.', { ...objectIdFields, placement: text('The placement that it came from.') }),
    ),
  }),
});

export const memberClusterDefinition: KindDefinition = {
  description: 'A cluster that has joined the hub. Deleting it cuts its agent off and leaves its workloads running.',
  spec,
  status,
  shortNames: ['member', 'members'],
  root: rules([`self.metadata.name.matches('${CLUSTER_NAME_PATTERN.source}')`, 'the name must be a DNS label']),
  columns: [
    conditionColumn('Joined'),
    conditionColumn('Ready'),
    ['Kubernetes', 'string', '.status.kubernetesVersion'],
    ['Nodes', 'integer', '.status.capacity.nodes'],
    ['Agent', 'string', '.status.agentVersion', 'wide'],
    ['Orphans', 'integer', '.status.orphans.total', 'wide'],
    ['Message', 'string', '.status.conditions[?(@.type=="Ready")].message', 'wide'],
  ],
};

export type MemberCluster = SkeinObject<typeof spec, typeof status>;
export type Taint = Static<typeof taint>;
