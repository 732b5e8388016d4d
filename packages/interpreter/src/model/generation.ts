// A member's generations count its own edits, so they mean nothing on the hub and are never copied there.
import { isRecord, type KubeObject } from '@skein/kube';
import { conditionsOf, type Fields } from './fields.ts';

/** `observedGeneration` as a number. Some controllers write it as text. */
export function reportedGeneration(holder: { observedGeneration?: unknown }): number | undefined {
  const value = holder.observedGeneration;
  if (typeof value === 'number') return value;
  return typeof value === 'string' && /^\d{1,9}$/.test(value) ? Number(value) : undefined;
}

/** Whether `status` describes the object's present generation. One that names no generation does, unless `expected`. */
export function hasObserved(object: KubeObject, status: Fields, expected: boolean = false): boolean {
  const generation = object.metadata.generation ?? 0;
  const reported = reportedGeneration(status);
  if (reported !== undefined) return reported >= generation;
  if (expected) return false;
  const inConditions = conditionsOf(status).flatMap((condition) => reportedGeneration(condition) ?? []);
  return inConditions.length === 0 || Math.max(...inConditions) >= generation;
}

function restamp(holder: Fields, next: (reported: number) => number, zero: 0 | undefined): Fields {
  const reported = reportedGeneration(holder);
  if (reported === undefined) return holder;
  const generation = next(reported) || zero;
  const asText = typeof holder['observedGeneration'] === 'string';
  return { ...holder, observedGeneration: asText ? generation?.toString() : generation };
}

/**
 * Replaces each `observedGeneration` that a status or its conditions have. `zero` stands for none: built-in kinds
 * cannot store a 0, while in a custom one it tells tools "not yet" where an absent field would tell them "done".
 */
export function restampGenerations(status: Fields, next: (reported: number) => number, zero: 0 | undefined): Fields {
  const stamped = restamp(status, next, zero);
  const { conditions } = status;
  if (!Array.isArray(conditions)) return stamped;
  return {
    ...stamped,
    conditions: conditions.map((condition: unknown) =>
      isRecord(condition) ? restamp(condition, next, zero) : condition,
    ),
  };
}
