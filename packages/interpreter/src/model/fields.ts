// Readers for users' objects, in which any field may be absent or of another type.
import { isRecord, jsonEqual, ownField, setOwnField, splitPointer, type Condition } from '@skein/kube';

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = Object.freeze({});

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : NO_FIELDS;
}

export function recordsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function numberOf(value: unknown, absent: number = 0): number {
  return typeof value === 'number' ? value : absent;
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Whether a status says nothing at all. */
export function isBlank(status: Fields): boolean {
  return Object.values(status).every((value) => value === null);
}

/** A JSON Pointer as people name a field: `/status/phase` as `status.phase`. */
export function fieldAt(pointer: string): string {
  return splitPointer(pointer).join('.');
}

export function isCondition(value: unknown): value is Condition {
  return isRecord(value) && typeof value['type'] === 'string' && typeof value['status'] === 'string';
}

export function conditionsOf(status: unknown): Condition[] {
  const conditions = fieldsOf(status)['conditions'];
  return Array.isArray(conditions) ? conditions.filter(isCondition) : [];
}

export function conditionOf(status: unknown, type: string): Condition | undefined {
  return conditionsOf(status).find((condition) => condition.type === type);
}

export function holds(status: unknown, type: string): boolean {
  return conditionOf(status, type)?.status === 'True';
}

/** The values that are times, earliest first. */
export function sortedTimes(values: readonly unknown[]): string[] {
  return values
    .filter((value): value is string => typeof value === 'string' && !Number.isNaN(Date.parse(value)))
    .sort((a, b) => Date.parse(a) - Date.parse(b));
}

/** Without the zeros and empty values that the API server would leave out, so that it reads back as written. */
export function omitEmpty(fields: Fields): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const key in fields) {
    const value = fields[key];
    if (Array.isArray(value) ? value.length > 0 : value) kept[key] = value;
  }
  return kept;
}

/** What all the values have in common, field by field. */
export function agreed(values: readonly unknown[]): unknown {
  const [first] = values;
  if (values.every((value) => jsonEqual(value, first))) return first;
  if (!values.every(isRecord)) return undefined;
  const common = {};
  for (const key of Object.keys(fieldsOf(first))) {
    const value = agreed(values.map((record) => ownField(record, key)));
    if (value !== undefined) setOwnField(common, key, value);
  }
  return Object.keys(common).length > 0 ? common : undefined;
}

function replaced(parent: unknown, [step, ...rest]: string[], value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(parent) && Number(step) in parent)
    return parent.with(Number(step), replaced(parent[Number(step)], rest, value));
  if (value === undefined && !isRecord(parent)) return parent;
  const copy = { ...fieldsOf(parent) };
  const child = replaced(ownField(copy, step), rest, value);
  if (child === undefined) delete copy[step];
  else setOwnField(copy, step, child);
  return copy;
}

/** A copy with the value at a JSON Pointer set, or removed if `undefined`. All that is off the path is shared. */
export function withValueAt<T>(root: T, pointer: string, value: unknown): T {
  return replaced(root, splitPointer(pointer), value) as T;
}
