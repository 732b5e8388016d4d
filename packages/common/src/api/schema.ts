// Builders for schemas that are at once a CRD's OpenAPI schema and a TypeScript type.
import {
  Type,
  type Static,
  type TArray,
  type TBoolean,
  type TInteger,
  type TObject,
  type TOptional,
  type TProperties,
  type TSchema,
  type TString,
  type TUnsafe,
} from '@sinclair/typebox';
import type { Condition, KubeObject } from '@skein/kube';
import { DURATION_PATTERN } from './duration.ts';

export type { Static };

/** More OpenAPI keywords, such as `default` or `maxItems`. */
type Keywords = Record<string, unknown>;

export function object<P extends TProperties>(description: string, properties: P, more?: Keywords): TObject<P> {
  return Type.Object(properties, { description, ...more });
}

/** An object whose fields are all optional. */
export function options<P extends TProperties>(
  description: string,
  properties: P,
  more?: Keywords,
): TUnsafe<Partial<Static<TObject<P>>>> {
  return Type.Unsafe({ type: 'object', description, properties, ...more });
}

export function optional<T extends TSchema>(schema: T): TOptional<T> {
  return Type.Optional(schema) as TOptional<T>;
}

export function text(description: string, more?: Keywords): TString {
  return Type.String({ description, ...more });
}

export function count(description: string, more?: Keywords): TInteger {
  return Type.Integer({ description, minimum: 0, ...more });
}

export function toggle(description: string, more?: Keywords): TBoolean {
  return Type.Boolean({ description, ...more });
}

export function list<T extends TSchema>(description: string, items: T, more?: Keywords): TArray<T> {
  return Type.Array(items, { description, ...more });
}

export function oneOf<const V extends string>(description: string, values: readonly V[], more?: Keywords): TUnsafe<V> {
  return Type.Unsafe<V>({ type: 'string', description, enum: values, ...more });
}

export function textMap(description: string, more?: Keywords): TUnsafe<Record<string, string>> {
  return Type.Unsafe({
    type: 'object',
    description,
    additionalProperties: { type: 'string', maxLength: 253 },
    ...more,
  });
}

/** Any JSON, kept as it is. */
export function anyJson<T = unknown>(description: string, more?: Keywords): TUnsafe<T> {
  return Type.Unsafe<T>({ description, 'x-kubernetes-preserve-unknown-fields': true, ...more });
}

export function intOrText(description: string, more?: Keywords): TUnsafe<number | string> {
  return Type.Unsafe({ description, 'x-kubernetes-int-or-string': true, ...more });
}

export function duration(description: string, more?: Keywords): TString {
  return text(description, { pattern: DURATION_PATTERN, maxLength: 64, ...more });
}

export function time(description: string): TString {
  return text(description, { format: 'date-time' });
}

/** CEL rules, each with the message that a user gets for breaking it. */
export function rules(...checks: [rule: string, message: string][]): Keywords {
  return { 'x-kubernetes-validations': checks.map(([rule, message]) => ({ rule, message })) };
}

export function conditions(description: string): TUnsafe<Condition[]> {
  const condition = object('One aspect of the state.', {
    type: text('The aspect.'),
    status: oneOf('Whether it holds.', ['True', 'False', 'Unknown']),
    reason: optional(text('Why, in one word.')),
    message: optional(text('Why, and what to do.')),
    observedGeneration: optional(count('The generation that this describes.')),
    lastTransitionTime: optional(time('When the status last changed.')),
  });
  return Type.Unsafe(
    list(description, condition, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] }),
  );
}

export interface SkeinObject<Spec extends TSchema, Status extends TSchema> extends KubeObject {
  spec: Static<Spec>;
  status?: Static<Status>;
}

/** A printer column. A `wide` one shows only with `-o wide`. */
export type Column = [name: string, type: 'string' | 'integer' | 'boolean' | 'date', jsonPath: string, wide?: 'wide'];

export function conditionColumn(type: string, name: string = type, field: string = 'status'): Column {
  return [name, 'string', `.status.conditions[?(@.type=="${type}")].${field}`];
}

/** All that a kind's CRD needs besides its names. */
export interface KindDefinition {
  description: string;
  spec?: TSchema;
  status?: TSchema;
  columns: Column[];
  shortNames?: string[];
  /** Keywords for the whole object, such as CEL rules on its name. */
  root?: Keywords;
}
