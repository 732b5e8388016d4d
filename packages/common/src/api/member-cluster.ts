import { CLUSTER_NAME_PATTERN } from './names.ts';
import { objectIdFields } from './object-id.ts';
import {
  conditionColumn,
  conditions,
  count,
  duration,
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

const taint = object('Keeps away placements that do not tolerate it.', {
  key: text('The key.', { minLength: 1, maxLength: 317 }),
  value: optional(text('The value.', { maxLength: 63 })),
  effect: oneOf('NoSchedule stops new placements. NoExecute also moves the present ones.', ['NoSchedule', 'NoExecute']),
});

const changeWindow = object('A recurring time in which changes may arrive.', {
  schedule: text('When it opens, as five cron fields such as "0 2 * * 1-5".', { minLength: 1, maxLength: 256 }),
  duration: duration('How long it stays open, from 1s to 366d.'),
  timeZone: optional(text("The schedule's time zone, such as Europe/Berlin. Default: UTC.", { maxLength: 64 })),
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
    frozen: toggle(
      'Holds every revision and removal. Drift repair, status and scaling go on. "kubectl skein freeze" sets it.',
    ),
    windows: list('The cluster is frozen outside these. While one of them is not valid, it is always.', changeWindow, {
      maxItems: 16,
    }),
    leaving: oneOf('Withdraws every placement, and keeps or deletes its objects. "kubectl skein leave" sets it.', [
      'Keep',
      'Delete',
    ]),
  },
  { default: {} },
);

const status = options('What the agent last reported.', {
  conditions: conditions('Joined, Ready and Frozen.'),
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
  leaves: object('For a region, which is a hub itself: its own members.', {
    total: count('How many it has.'),
    ready: count('How many of them are Ready.'),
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
    conditionColumn('Frozen'),
    ['Kubernetes', 'string', '.status.kubernetesVersion'],
    ['Nodes', 'integer', '.status.capacity.nodes'],
    ['Agent', 'string', '.status.agentVersion', 'wide'],
    ['Leaves', 'integer', '.status.leaves.total', 'wide'],
    ['Orphans', 'integer', '.status.orphans.total', 'wide'],
    ['Message', 'string', '.status.conditions[?(@.type=="Ready")].message', 'wide'],
  ],
};

export type MemberCluster = SkeinObject<typeof spec, typeof status>;
export type ChangeWindow = Static<typeof changeWindow>;
export type Taint = Static<typeof taint>;
