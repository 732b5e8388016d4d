// The `rules` form of a ResourceInterpreter.
import { compareText, SkeinError, type FieldRule, type InterpreterRules, type Operation } from '@skein/common';
import {
  addQuantities,
  canonicalJson,
  formatQuantity,
  getAt,
  messageOf,
  parseQuantity,
  type KubeObject,
} from '@skein/kube';
import type { Fleet } from '../model/fleet.ts';
import { hasObserved } from '../model/generation.ts';
import type { Dependency, HealthResult } from '../model/contract.ts';
import { conditionOf, fieldAt, fieldsOf, isBlank, sortedTimes, textOf, withValueAt } from '../model/fields.ts';
import { describeCondition, replicasAt } from '../builtin/generic.ts';
import { HEALTHY, progressing, unhealthy, UNOBSERVED, type Interpretation } from '../model/interpretation.ts';
import { podDependencies } from '../pods/dependencies.ts';

type Amount = number | bigint;

export function ruledOperations(rules: InterpreterRules = {}): Operation[] {
  const given: [unknown, Operation][] = [
    [rules.health, 'InterpretHealth'],
    [rules.status, 'AggregateStatus'],
    [rules.replicasPath, 'InterpretReplica'],
    [rules.replicasPath, 'ReviseReplica'],
    [rules.podTemplatePath ?? rules.dependencies, 'InterpretDependency'],
  ];
  return given.filter(([rule]) => rule !== undefined).map(([, operation]) => operation);
}

/** Rules list values as text, so `true` and `3` match `"true"` and `"3"`. */
function asText(value: unknown): string {
  return typeof value === 'string' ? value : canonicalJson(value);
}

function add(a: Amount, b: Amount): Amount {
  const integers = [a, b].every((amount) => typeof amount === 'bigint' || Number.isInteger(amount));
  const sum = Number(a) + Number(b);
  return integers && !Number.isSafeInteger(sum) ? BigInt(a) + BigInt(b) : sum;
}

function isAmount(value: unknown): value is Amount {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** The sum, minimum or maximum of numbers, or of quantities such as `500m`. */
function calculate({ merge: how, path }: FieldRule, values: unknown[]): unknown {
  if (values.length === 0) return undefined;
  if (how === 'Sum' && values.every(isAmount)) return values.reduce(add);
  try {
    if (how === 'Sum') return formatQuantity(addQuantities(values.map(parseQuantity)));
    const sizes: Amount[] = values.every(isAmount) ? values : values.map((value) => parseQuantity(value).nanos);
    return values[sizes.indexOf(sizes.reduce((a, b) => ((how === 'Min' ? b < a : b > a) ? b : a)))];
  } catch (cause) {
    throw new SkeinError('InterpreterFailed', `the rule ${how} for ${path} failed: ${messageOf(cause)}`, { cause });
  }
}

/**
 * Merges one field. `everyone` says that every cluster gave a value for the present content, which the best result
 * requires.
 */
function merge(rule: FieldRule, values: unknown[], everyone: boolean): unknown {
  const { worstFirst = [] } = rule;
  switch (rule.merge) {
    case 'Sum':
    case 'Max':
      return calculate(rule, values);
    case 'Min':
      return everyone ? calculate(rule, values) : undefined;
    case 'Latest':
      return sortedTimes(values).at(-1);
    case 'Union': {
      const distinct = [...new Map(values.flat().map((item) => [canonicalJson(item), item]))];
      return values.length > 0 ? distinct.sort(([a], [b]) => compareText(a, b)).map(([, item]) => item) : undefined;
    }
    case 'Worst': {
      const rank = (value: unknown): number => worstFirst.indexOf(asText(value));
      const [worst] = values.toSorted((a, b) => rank(a) - rank(b));
      return everyone || rank(worst) < worstFirst.length - 1 ? worst : undefined;
    }
  }
}

export function isWithin(path: string, parent: string): boolean {
  return path === parent || path.startsWith(`${parent}/`);
}

/** Sets the fields that the rules name, of those under the fleet's status path. */
export function applyFieldRules(object: KubeObject, rules: readonly FieldRule[], fleet: Fleet): KubeObject {
  return rules
    .filter(({ path }) => isWithin(path, fleet.path))
    .reduce((result, rule) => {
      const values = fleet.members
        .map(({ status, view }) => status && getAt(view.observed, rule.path))
        .filter((value) => value !== undefined && value !== null);
      const everyone =
        fleet.whole && values.length === fleet.members.length && fleet.members.every(({ settled }) => settled);
      return withValueAt(result, rule.path, merge(rule, values, everyone));
    }, object);
}

function healthByRule(
  object: KubeObject,
  rule: NonNullable<InterpreterRules['health']>,
  statusPath: string,
  usual: Interpretation['health'],
): HealthResult {
  const status = fieldsOf(getAt(object, statusPath));
  if (rule.statusOptional && isBlank(status)) return HEALTHY;
  if (rule.path === undefined && rule.condition === undefined) return usual(object);
  if (!hasObserved(object, status)) return UNOBSERVED;
  if (rule.path !== undefined) {
    const [value, field] = [asText(getAt(object, rule.path)), fieldAt(rule.path)];
    if (rule.healthy?.includes(value)) return { ...HEALTHY, field };
    return rule.failed?.includes(value)
      ? unhealthy(`${rule.path} is ${value}`, field)
      : progressing(`${rule.path} is not ${rule.healthy?.join(' or ')}`, field);
  }
  const conditions = `${fieldAt(statusPath)}.conditions`;
  const stalled = conditionOf(status, 'Stalled');
  if (stalled?.status === 'True') return unhealthy(describeCondition(stalled), `${conditions}[Stalled]`);
  const [condition, field] = [conditionOf(status, rule.condition ?? ''), `${conditions}[${rule.condition}]`];
  if (condition?.status === 'True') return { ...HEALTHY, field };
  return progressing(condition ? describeCondition(condition) : `it has no ${rule.condition} condition`, field);
}

function dependenciesByRule(
  object: KubeObject,
  { podTemplatePath, dependencies = [] }: InterpreterRules,
): Dependency[] {
  const { namespace } = object.metadata;
  const named = dependencies.flatMap(({ apiVersion, kind, namePath }) => {
    const name = textOf(getAt(object, namePath));
    return name ? { apiVersion, kind, namespace, name } : [];
  });
  return [...(podTemplatePath ? podDependencies(fieldsOf(getAt(object, podTemplatePath)), namespace) : []), ...named];
}

/** What the rules say about one operation. Aggregation is {@link applyFieldRules}, on top of the kind's usual one. */
export function ruleInterpretation(
  rules: InterpreterRules,
  operation: Operation,
  statusPath: string,
  usualHealth: Interpretation['health'],
): Partial<Interpretation> {
  const { health, replicasPath = '' } = rules;
  if (operation === 'InterpretHealth' && health)
    return { health: (object) => healthByRule(object, health, statusPath, usualHealth) };
  if (operation === 'InterpretReplica') return { replicas: replicasAt(replicasPath).replicas };
  if (operation === 'ReviseReplica') return { reviseReplicas: replicasAt(replicasPath).reviseReplicas };
  if (operation === 'InterpretDependency') return { dependencies: (object) => dependenciesByRule(object, rules) };
  return {};
}
