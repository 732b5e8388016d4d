import type { TString } from '@sinclair/typebox';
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
  toggle,
  type KindDefinition,
  type SkeinObject,
  type Static,
} from './schema.ts';

export const OPERATIONS = [
  'InterpretStatus',
  'InterpretHealth',
  'AggregateStatus',
  'InterpretReplica',
  'ReviseReplica',
  'InterpretDependency',
] as const;

export type Operation = (typeof OPERATIONS)[number];

function pointer(description: string): TString {
  return text(`${description} A JSON Pointer.`, { pattern: '^(/[^/]+)+$', maxLength: 256 });
}

function script(description: string): TString {
  return text(description, { minLength: 1, maxLength: 262_144 });
}

const type = {
  apiVersion: text('Such as example.com/v1.', { pattern: '^([a-z0-9.-]+/)?[a-z][a-z0-9-]*$', maxLength: 317 }),
  kind: text('Such as Database.', { minLength: 1, maxLength: 63 }),
};

const target = object(
  'The kind that this describes. It also serves versions of the kind that have no interpreter of their own. An exact kind wins over a wildcard.',
  {
    apiVersion: text('Such as example.com/v1. A * in the group stands for any characters, and the version may be *.', {
      pattern: '^(([a-z0-9.*-]+/)?[a-z][a-z0-9-]*|[a-z0-9.*-]+/[*])$',
      maxLength: 317,
    }),
    kind: text('Such as Database. A * stands for any characters.', { minLength: 1, maxLength: 63 }),
  },
  rules(["self.apiVersion != 'v1' || self.kind != 'Secret'", 'Secrets are never shown to interpreters']),
);

const fieldRule = object(
  "How one field of the members' statuses becomes the hub's.",
  {
    path: pointer('The field, such as /status/readyShards.'),
    merge: oneOf('Latest is for times, Union for lists.', ['Sum', 'Min', 'Max', 'Union', 'Latest', 'Worst']),
    worstFirst: optional(
      list('For Worst: the values in order. One not listed is worse than all.', text('A value.', { maxLength: 256 }), {
        minItems: 1,
        maxItems: 64,
      }),
    ),
  },
  rules(["(self.merge == 'Worst') == has(self.worstFirst)", 'worstFirst goes with merge: Worst, and Worst needs it']),
);

const values = (description: string): ReturnType<typeof list<TString>> =>
  list(description, text('A value.', { maxLength: 256 }), { minItems: 1, maxItems: 64 });

const healthRule = options(
  'When the object is healthy on a member.',
  {
    condition: text('The type of a condition that must be True.', { minLength: 1, maxLength: 316 }),
    path: pointer('Instead of a condition: a field.'),
    healthy: values('The values of that field that are healthy.'),
    failed: values('The values of that field that mean it has failed. Any other is progressing.'),
    statusOptional: toggle(
      'An object with no status is healthy. Given alone, it leaves any other object to the usual rule.',
    ),
  },
  rules(
    [
      'has(self.condition) ? !has(self.path) : has(self.path) || has(self.statusOptional)',
      'give either condition or path, or only statusOptional',
    ],
    ['has(self.path) == has(self.healthy)', 'path and healthy go together'],
    ['has(self.path) || !has(self.failed)', 'failed needs path'],
  ),
);

const reference = object('An object in the same namespace that a field names.', {
  ...type,
  namePath: pointer('The field that holds its name.'),
});

const countRule = object("A field that counts some of the object's replicas. A percentage in it is left as it is.", {
  path: pointer('The field, such as /spec/maxUnavailable.'),
  type: oneOf(
    'Partition: the first so many are not updated. Maximum: each cluster is allowed at least 1. Minimum: so many must stay, and each cluster can spare one if the whole can.',
    ['Partition', 'Maximum', 'Minimum'],
  ),
});

const declarative = options('Interpretation with no code.', {
  status: list('Fields that no rule names are merged as for any kind.', fieldRule, { minItems: 1, maxItems: 64 }),
  health: healthRule,
  replicasPath: pointer('Where the number of replicas is.'),
  counts: list('Counts that are divided with the replicas.', countRule, { minItems: 1, maxItems: 16 }),
  podTemplatePath: pointer('A pod template, whose ConfigMaps, Secrets, account and claims are dependencies.'),
  dependencies: list('Other dependencies.', reference, { minItems: 1, maxItems: 64 }),
});

const lua = options('A Lua 5.1 script for each operation.', {
  interpretStatus: script('Defines ReflectStatus(object), which returns a table.'),
  interpretHealth: script(
    'Defines InterpretHealth(object), which returns a boolean, or a table of health and message.',
  ),
  aggregateStatus: script('Defines AggregateStatus(object, items), which returns the object.'),
  interpretReplica: script('Defines GetReplicas(object), which returns a number, and requirements or nil.'),
  reviseReplica: script('Defines ReviseReplica(object, replicas), which returns the object.'),
  interpretDependency: script('Defines GetDependencies(object), which returns a list.'),
});

const argoCD = object('A check in the form that Argo CD has.', {
  health: script('A Lua script that reads the global obj, and returns a table of status and message.'),
});

const expression = (description: string): TString => text(description, { minLength: 1, maxLength: 16_384 });

const celHealth = object("Expressions over the object's top-level fields, as in Flux's healthCheckExprs.", {
  inProgress: optional(expression('Tried first. While it is true, the object is progressing.')),
  failed: optional(expression('Tried second. When it is true, the object has failed.')),
  current: expression('Tried last. When it is true, the object is healthy. Otherwise it is progressing.'),
});

const service = object('A Service of the cluster in which skein-hub runs.', {
  namespace: text('Its namespace.', { pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$', maxLength: 63 }),
  name: text('Its name.', { pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$', maxLength: 63 }),
  port: optional(count('Default 443.', { minimum: 1, maximum: 65_535 })),
  path: optional(text('The path of the URL.', { pattern: '^/', maxLength: 2048 })),
});

const clientConfig = options(
  'How to reach it.',
  {
    url: text('An https URL.', { pattern: '^https://', maxLength: 2048 }),
    service,
    caBundle: text('The PEM certificates to trust, in base64. Default: the usual public ones.', { format: 'byte' }),
  },
  rules(['has(self.url) != has(self.service)', 'give either url or service']),
);

const webhook = object('A server that answers over HTTPS.', {
  clientConfig,
  operations: list('What it is asked.', oneOf('An operation.', OPERATIONS), { minItems: 1, maxItems: 6 }),
  timeoutSeconds: optional(count('How long it may take.', { minimum: 1, maximum: 30, default: 10 })),
});

const statusPath = text('A JSON Pointer.', {
  pattern: '^(/[^/]+)+$',
  maxLength: 256,
  ...rules([
    "!self.matches('^/((apiVersion|kind|metadata)(/.*)?|spec)$')",
    'a status path cannot be /spec, nor lie in apiVersion, kind or metadata',
  ]),
});

export const resourceInterpreterSpec = object('Each operation may be given in one form only.', {
  target,
  statusPaths: optional(
    list('Where the kind keeps its status. Only these are written, and none is placed. Default /status.', statusPath, {
      minItems: 1,
      maxItems: 8,
    }),
  ),
  rules: optional(declarative),
  lua: optional(lua),
  argoCD: optional(argoCD),
  cel: optional(object('Interpretation in the Common Expression Language.', { health: celHealth })),
  webhook: optional(webhook),
});

const status = options('Whether it works.', {
  observedGeneration: count('The generation that this describes.'),
  conditions: conditions('Valid, and Failing while a script or webhook fails.'),
});

export const resourceInterpreterDefinition: KindDefinition = {
  description: 'What a kind means: its health, status, replicas and dependencies.',
  spec: resourceInterpreterSpec,
  status,
  columns: [
    ['Kind', 'string', '.spec.target.kind'],
    ['API version', 'string', '.spec.target.apiVersion'],
    conditionColumn('Valid'),
    conditionColumn('Failing'),
    ['Message', 'string', '.status.conditions[?(@.type=="Failing")].message', 'wide'],
  ],
};

export type ResourceInterpreter = SkeinObject<typeof resourceInterpreterSpec, typeof status>;
export type InterpreterSpec = Static<typeof resourceInterpreterSpec>;
export type InterpreterRules = Static<typeof declarative>;
export type CelHealth = Static<typeof celHealth>;
export type CountRule = Static<typeof countRule>;
export type FieldRule = Static<typeof fieldRule>;
export type WebhookSpec = Static<typeof webhook>;
