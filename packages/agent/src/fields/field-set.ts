// Reads `managedFields`. A set's keys are `f:NAME` for a field, `k:JSON` and `v:JSON` for a list item by its keys or
// value, and `.` for the parent itself. An empty set stands for the whole value.
import { isRecord, jsonEqual, ownField, parseJson, type ManagedFieldsEntry } from '@skein/kube';

export type FieldSet = Record<string, unknown>;

function isLeaf(set: FieldSet): boolean {
  for (const key in set) if (key !== '.') return false;
  return true;
}

/** Returns a way to find the part of `set` for each item of a list. */
function itemFinder(set: FieldSet): (item: unknown) => FieldSet | undefined {
  const members = Object.keys(set)
    .filter((key) => key.startsWith('k:') || key.startsWith('v:'))
    .map((key) => ({ keyed: key.startsWith('k:'), id: parseJson<unknown>(key.slice(2)), set: set[key] as FieldSet }));
  return (item) =>
    members.find(({ keyed, id }) => {
      if (!keyed || !isRecord(id) || !isRecord(item)) return jsonEqual(id, item);
      for (const name in id) if (!jsonEqual(id[name], ownField(item, name))) return false;
      return true;
    })?.set;
}

/** The parts of `value` that are in the set, with lists in their order. */
export function project(value: unknown, set: FieldSet): unknown {
  if (isLeaf(set)) return '.' in set && typeof value === 'object' ? {} : value;
  if (Array.isArray(value)) {
    const find = itemFinder(set);
    return value.flatMap((item) => {
      const inner = find(item);
      return inner ? [project(item, inner)] : [];
    });
  }
  if (!isRecord(value)) return value;
  const kept: Record<string, unknown> = {};
  for (const key in set) {
    if (!key.startsWith('f:')) continue;
    const inner = set[key] as FieldSet;
    const part = project(ownField(value, key.slice(2)), inner);
    // A map that has none of its fields left counts the same whether or not they are still in the set.
    if (part !== undefined && (isLeaf(inner) || !jsonEqual(part, {}))) kept[key] = part;
  }
  return kept;
}

/** Removes, in place, the fields of maps that are in the set. Lists go whole. */
export function removeFields(value: Record<string, unknown>, set: FieldSet): void {
  for (const key in set) {
    if (!key.startsWith('f:')) continue;
    const inner = ownField(value, key.slice(2));
    const innerSet = set[key] as FieldSet;
    if (isRecord(inner) && Object.keys(innerSet).length > 0) removeFields(inner, innerSet);
    const emptied = isRecord(inner) && Object.keys(inner).length === 0;
    if (!isRecord(inner) || emptied || Object.keys(innerSet).length === 0) Reflect.deleteProperty(value, key.slice(2));
  }
}

/** Whether the set has the field at these steps into `value`, or something in it. */
export function covers(set: FieldSet, value: unknown, [step, ...rest]: readonly string[]): boolean {
  if (step === undefined) return true;
  if (isLeaf(set)) return !('.' in set);
  const child: unknown = Array.isArray(value) ? value[Number(step)] : isRecord(value) && ownField(value, step);
  const inner = Array.isArray(value) ? itemFinder(set)(child) : (set[`f:${step}`] as FieldSet | undefined);
  return inner !== undefined && covers(inner, child, rest);
}

export function overlaps(a: FieldSet, b: FieldSet): boolean {
  return Object.keys(a).some((key) => {
    const [left, right] = [a[key] as FieldSet, ownField(b, key) as FieldSet | undefined];
    if (key === '.' || !right) return false;
    return isLeaf(left) || isLeaf(right) || overlaps(left, right);
  });
}

/** Entries for the object itself, not for its status or scale. */
export function isMainEntry(entry: ManagedFieldsEntry): boolean {
  return !entry.subresource && entry.fieldsV1 !== undefined;
}
