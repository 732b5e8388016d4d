// Single fields and list items in `managedFields`, each named by the keys that lead to it. See `field-set.ts` for the format.
import { AGENT_MANAGER } from '@skein/common';
import { canonicalJson, parseJson, type KubeObject, type ManagedFieldsEntry } from '@skein/kube';
import { isMainEntry, type FieldSet } from './field-set.ts';
import { digestOf, ownEntries } from './owned.ts';

export type FieldPath = readonly string[];

/**
 * The field manager for unowned siblings of a field that is about to be removed. Without one, an apply removes them
 * too.
 */
const KEEPING_MANAGER = 'skein-kept';

export const isItemKey = (key: string): boolean => key.startsWith('k:') || key.startsWith('v:');

function canonicalKey(key: string): string {
  return isItemKey(key) ? key.slice(0, 2) + canonicalJson(parseJson(key.slice(2))) : key;
}

/** A copy in which an item's key is always spelled the same way, so that it can be looked up. */
export function canonicalSet(set: FieldSet = {}): FieldSet {
  return Object.fromEntries(
    Object.entries(set).map(([key, inner]) => [canonicalKey(key), canonicalSet(inner as FieldSet)]),
  );
}

/** Whether the set has the field itself, and not only something in it. */
export function hasItself(set: FieldSet): boolean {
  return '.' in set || Object.keys(set).length === 0;
}

export function itemId(path: FieldPath): string {
  return digestOf(path.map(canonicalKey)).slice(0, 8);
}

/** The ids of the list items that others have put into the object, joined by spaces. `undefined` if there are none. */
export function addedItems(live: KubeObject): string | undefined {
  const ids = new Set<string>();
  const visit = (set: FieldSet, own: FieldSet | undefined, path: FieldPath): void => {
    for (const key in set) {
      const [inner, ours] = [set[key] as FieldSet, own?.[key] as FieldSet | undefined];
      if (key === 'f:status' && path.length === 0) continue;
      if (key.startsWith('k:') && !ours && hasItself(inner)) ids.add(itemId([...path, key]));
      else if (key !== 'f:metadata') visit(inner, ours, [...path, key]);
    }
  };
  const own = ownEntries(live)[0]?.fieldsV1;
  for (const entry of live.metadata.managedFields ?? [])
    if (entry.manager !== AGENT_MANAGER && isMainEntry(entry)) visit(entry.fieldsV1 ?? {}, own, []);
  return ids.size > 0 ? [...ids].sort().join(' ') : undefined;
}

function insert(set: FieldSet, [key, ...rest]: FieldPath): void {
  if (key === undefined) return;
  const inner = set[key] as FieldSet | undefined;
  if (inner && (rest.length === 0) !== (Object.keys(inner).length === 0)) inner['.'] = {};
  insert((set[key] ??= {}) as FieldSet, rest);
}

function erase(set: FieldSet, [key = '', ...rest]: FieldPath): void {
  const inner = set[key] as FieldSet | undefined;
  if (!inner || (rest.length > 0 && Object.keys(inner).length === 0)) return;
  if (rest.length > 0) erase(inner, rest);
  // Delete a set that has become empty, since an empty set means the whole value.
  if (rest.length === 0 || Object.keys(inner).length === 0) Reflect.deleteProperty(set, key);
}

/**
 * The object's `managedFields` with the agent as the only owner of `taken`. Its next apply, which does not have those
 * fields, then removes them. `kept` are fields without an owner that must outlast this.
 */
export function withFieldsTaken(
  live: KubeObject,
  taken: readonly FieldPath[],
  kept: readonly FieldPath[],
): ManagedFieldsEntry[] {
  const entries = (live.metadata.managedFields ?? []).map((entry) => ({
    ...entry,
    fieldsV1: canonicalSet(entry.fieldsV1),
  }));
  const setOf = (manager: string, operation: 'Apply' | 'Update'): FieldSet => {
    const found = entries.find((entry) => entry.manager === manager && isMainEntry(entry));
    const fieldsV1 = found?.fieldsV1 ?? {};
    if (!found) entries.push({ manager, operation, apiVersion: live.apiVersion, fieldsType: 'FieldsV1', fieldsV1 });
    return fieldsV1;
  };
  for (const path of taken) for (const { fieldsV1 } of entries) erase(fieldsV1, path);
  for (const path of taken) insert(setOf(AGENT_MANAGER, 'Apply'), path);
  for (const path of kept) insert(setOf(KEEPING_MANAGER, 'Update'), path);
  return entries.filter(({ fieldsV1 }) => Object.keys(fieldsV1).length > 0);
}
