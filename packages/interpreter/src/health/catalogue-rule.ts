// Applies an entry of the catalogue to an object.
import { truncate } from '@skein/common';
import { ownField, type KubeObject } from '@skein/kube';
import { describeCondition } from '../builtin/generic.ts';
import type { HealthResult } from '../model/contract.ts';
import { fieldsOf, textOf } from '../model/fields.ts';
import { UNOBSERVED } from '../model/interpretation.ts';
import { fits } from '../model/wildcard.ts';
import { CATALOGUE, type Entry, type Test } from './catalogue.ts';
import { isCurrent } from './general-conditions.ts';
import { conditionsIn, type FoundCondition } from './status-parts.ts';

interface Found {
  field: string;
  value: unknown;
}

/** What a test looked at, and what it saw there. */
interface Outcome {
  passes: boolean;
  field: string;
  message: string;
  /** The condition that it read describes earlier content. */
  stale?: boolean;
}

export function catalogueEntry(groupKind: string): Entry | undefined {
  return Object.values(CATALOGUE)
    .flat()
    .find(({ kinds }) => kinds.some((pattern) => fits(pattern, groupKind)));
}

function find(object: KubeObject, path: string): Found[] {
  return path.split('.').reduce<Found[]>(
    (parents, step) =>
      parents.flatMap((parent) => {
        const key = step.replace('[]', '');
        const [field, value] = [parent.field ? `${parent.field}.${key}` : key, ownField(fieldsOf(parent.value), key)];
        if (key === step) return { field, value };
        return Array.isArray(value) ? value.map((item: unknown, i) => ({ field: `${field}[${i}]`, value: item })) : [];
      }),
    [{ field: '', value: object }],
  );
}

function testCondition(object: KubeObject, test: Extract<Test, { condition: string }>): Outcome {
  const { condition: type, is, reasons = [], in: path = 'status' } = test;
  const named = find(object, path)
    .flatMap(({ field, value }) => conditionsIn({ field, fields: fieldsOf(value) }))
    .filter((each) => each.type === type);
  const passes = ({ status, reason = '' }: FoundCondition): boolean =>
    status === is && (reasons.length === 0 || reasons.includes(reason));
  const condition = named.find(passes) ?? named[0];
  if (!condition)
    return {
      passes: is === 'Absent',
      field: `${path}.conditions[${type}]`,
      message: `it has no ${type} condition yet`,
    };
  const { field } = condition;
  return {
    passes: passes(condition),
    field,
    message: describeCondition(condition),
    stale: !isCurrent(object, condition),
  };
}

function testField(object: KubeObject, test: Extract<Test, { field: string }>): Outcome {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const passes = ({ value }: Found): boolean =>
    'set' in test
      ? isSet(value) === test.set
      : test.is.some((each) =>
          typeof each === 'string' ? fits(each.toLowerCase(), textOf(value)?.toLowerCase() ?? '') : each === value,
        );
  const found = find(object, test.field);
  const { field, value } = found.find(passes) ?? found[0] ?? { field: test.field, value: undefined };
  const shown = typeof value === 'boolean' ? `${value}` : (textOf(value) ?? (isSet(value) ? 'set' : 'not set'));
  const beside = field.startsWith('status.') && textOf(fieldsOf(object['status'])['message']);
  return {
    passes: found.some(passes),
    field,
    message: truncate(`${field} is ${shown}${beside ? `: ${beside}` : ''}`, 512),
  };
}

function run(object: KubeObject, test: Test): Outcome {
  return 'condition' in test ? testCondition(object, test) : testField(object, test);
}

/** The answer of the entry's first check that passes. It names what its last test saw. */
export function checkedHealth(object: KubeObject, { checks = [] }: Entry): HealthResult | undefined {
  for (const [answer, ...tests] of checks) {
    const outcomes = tests.map((test) => run(object, test));
    const last = outcomes.at(-1);
    if (!last || !outcomes.every(({ passes }) => passes)) continue;
    const { field, message } = last;
    const stale = outcomes.find((each) => each.stale);
    if (stale) return { ...UNOBSERVED, field: `${stale.field}.observedGeneration` };
    if (answer === 'Healthy') return { health: 'Healthy', field };
    if (answer === 'Resting') return { health: 'Progressing', field, message, resting: message };
    return { health: answer === 'Failed' ? 'Unhealthy' : 'Progressing', field, message };
  }
  return undefined;
}

/** The first thing that the entry awaits and the object lacks. */
export function awaitedHealth(object: KubeObject, { awaits = [] }: Entry): HealthResult | undefined {
  const lacking = awaits.map((test) => run(object, test)).find(({ passes }) => !passes);
  return lacking && { health: 'Progressing', field: lacking.field, message: lacking.message };
}
