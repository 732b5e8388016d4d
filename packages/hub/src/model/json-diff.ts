import { cloneJson, isRecord, joinPointer, jsonEqual, ownField, setAt } from '@skein/kube';

/** The JSON Patch operations that {@link diffJson} makes. None inserts into a list. */
export interface Change {
  op: 'add' | 'replace' | 'remove';
  path: string;
  value?: unknown;
}

/** A JSON Patch from one value to another. A list whose length changes is replaced whole. */
export function diffJson(from: unknown, to: unknown, path: string = ''): Change[] {
  if (jsonEqual(from, to)) return [];
  if (to === undefined) return [{ op: 'remove', path }];
  if (from === undefined) return [{ op: 'add', path, value: to }];
  if (isRecord(from) && isRecord(to)) {
    const keys = [...new Set([...Object.keys(from), ...Object.keys(to)])].sort();
    return keys.flatMap((key) => diffJson(ownField(from, key), ownField(to, key), path + joinPointer([key])));
  }
  if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
    return from.flatMap((item, index) => diffJson(item, to[index], `${path}/${index}`));
  }
  return [{ op: 'replace', path, value: to }];
}

export function applyChanges<T extends object>(value: T, changes: readonly Change[]): T {
  const result = cloneJson(value);
  for (const change of changes) setAt(result, change.path, change.op === 'remove' ? undefined : change.value);
  return result;
}
