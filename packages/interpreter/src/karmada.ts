// Turns Karmada's interpreter documents into ResourceInterpreters.
import {
  API_VERSION,
  OPERATIONS,
  type InterpreterSpec,
  type ResourceInterpreter,
  type WebhookSpec,
} from '@skein/common';
import { getAt, groupOf, type KubeObject } from '@skein/kube';
import { fieldsOf, recordsOf, textOf, type Fields } from './model/fields.ts';
import { SCRIPTS } from './lua/hooks.ts';

export interface Conversion {
  interpreters: ResourceInterpreter[];
  /** What could not be carried over, and why. */
  dropped: string[];
}

const NO_RETAIN =
  "server-side apply keeps fields that the hub does not set, and a Placement's sync.ignoreFields keeps others";
const NO_COMPONENTS = 'Skein does not schedule by components';
const WHY_NOT = new Map([
  ['retention', NO_RETAIN],
  ['Retain', NO_RETAIN],
  ['componentResource', NO_COMPONENTS],
  ['InterpretComponent', NO_COMPONENTS],
]);

function notRun(what: string): string {
  return `${what} is not carried over: ${WHY_NOT.get(what) ?? 'Skein has no such operation'}`;
}

function toInterpreter(name: string, spec: InterpreterSpec): ResourceInterpreter {
  return { apiVersion: API_VERSION, kind: 'ResourceInterpreter', metadata: { name }, spec };
}

function convertCustomization(document: KubeObject): Conversion {
  const lua: Record<string, string> = {};
  const dropped: string[] = [];
  for (const [key, customization] of Object.entries(fieldsOf(getAt(document, '/spec/customizations')))) {
    const field = Object.values(SCRIPTS).find(({ karmadaKey }) => karmadaKey === key)?.field;
    const script = textOf(fieldsOf(customization)['luaScript']);
    if (!field) dropped.push(notRun(key));
    else if (script) lua[field] = script;
    else dropped.push(`${key} is not carried over: it has no luaScript`);
  }
  const target = getAt(document, '/spec/target') as InterpreterSpec['target'];
  const empty = Object.keys(lua).length === 0;
  return {
    interpreters: empty ? [] : [toInterpreter(document.metadata.name, { target, lua })],
    dropped: empty ? [...dropped, 'it has no script that Skein runs'] : dropped,
  };
}

function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

function targetsOf(rule: Fields, dropped: string[]): InterpreterSpec['target'][] {
  const [groups, kinds] = [textsOf(rule['apiGroups']), textsOf(rule['kinds'])];
  if (groups.includes('*') || kinds.includes('*'))
    dropped.push('a rule for every group or kind (*) is not carried over: name each kind');
  // An interpreter serves every version of its kind, so any one stands for *.
  const versions = textsOf(rule['apiVersions']).map((version) => (version === '*' ? 'v1' : version));
  const named = (names: string[]): string[] => names.filter((name) => name !== '*');
  return named(groups).flatMap((group) =>
    versions.flatMap((version) =>
      named(kinds).map((kind) => ({ apiVersion: group ? `${group}/${version}` : version, kind })),
    ),
  );
}

function convertWebhook(webhook: Fields, dropped: string[]): InterpreterSpec[] {
  const asked = new Map<string, { target: InterpreterSpec['target']; names: string[] }>();
  for (const rule of recordsOf(webhook['rules'])) {
    const names = textsOf(rule['operations']).flatMap((name) =>
      name === '*' ? [...OPERATIONS, 'Retain', 'InterpretComponent'] : name,
    );
    dropped.push(...names.filter((name) => !Object.hasOwn(SCRIPTS, name)).map(notRun));
    for (const target of targetsOf(rule, dropped)) {
      const key = `${target.apiVersion}/${target.kind}`;
      asked.set(key, { target, names: [...(asked.get(key)?.names ?? []), ...names] });
    }
  }
  const { clientConfig, timeoutSeconds } = webhook as WebhookSpec;
  return [...asked.values()].flatMap(({ target, names }) => {
    const operations = OPERATIONS.filter((operation) => names.includes(operation));
    const timeout = timeoutSeconds === undefined ? {} : { timeoutSeconds };
    return operations.length > 0 ? { target, webhook: { clientConfig, operations, ...timeout } } : [];
  });
}

function convertWebhooks(document: KubeObject): Conversion {
  const dropped: string[] = [];
  const specs = recordsOf(document['webhooks']).flatMap((webhook) => convertWebhook(webhook, dropped));
  const { name } = document.metadata;
  const nameOf = ({ target }: InterpreterSpec, i: number): string =>
    specs.length === 1
      ? name
      : `${name.slice(0, 180)}-${`${i + 1}`.padStart(`${specs.length}`.length, '0')}-${target.kind.toLowerCase()}`;
  if (specs.length === 0) dropped.push('it has no rule that Skein can use');
  return { interpreters: specs.map((spec, i) => toInterpreter(nameOf(spec, i), spec)), dropped: [...new Set(dropped)] };
}

/** `undefined` for a document that is not one of Karmada's two interpreter kinds. */
export function convertFromKarmada(document: KubeObject): Conversion | undefined {
  if (groupOf(document.apiVersion) !== 'config.karmada.io') return undefined;
  if (document.kind === 'ResourceInterpreterCustomization') return convertCustomization(document);
  return document.kind === 'ResourceInterpreterWebhookConfiguration' ? convertWebhooks(document) : undefined;
}
