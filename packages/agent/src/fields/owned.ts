import { hash } from 'node:crypto';
import { AGENT_MANAGER } from '@skein/common';
import { canonicalJson, cloneJson, setAt, type KubeObject, type ManagedFieldsEntry } from '@skein/kube';
import { isMainEntry, project } from './field-set.ts';

export function digestOf(value: unknown): string {
  return hash('sha256', canonicalJson(value), 'base64url').slice(0, 22);
}

export function ownEntries(object: KubeObject): ManagedFieldsEntry[] {
  return (object.metadata.managedFields ?? []).filter((entry) => entry.manager === AGENT_MANAGER && isMainEntry(entry));
}

/** What people write of an object: no status, and no metadata but labels and annotations. */
export function contentOf(object: KubeObject): Record<string, unknown> {
  const { labels = {}, annotations = {} } = object.metadata;
  return { ...object, status: undefined, metadata: { labels, annotations } };
}

function without<T extends object>(object: T, pointers: readonly string[]): T {
  if (pointers.length === 0) return object;
  const copy = cloneJson(object);
  for (const pointer of pointers) setAt(copy, pointer, undefined);
  return copy;
}

/**
 * A digest of the values that the agent owns in a live object, yielded fields aside. Whoever changes or removes one
 * takes it from the agent, so the digest changes; what others add does not count.
 */
export function ownedDigest(object: KubeObject, yielded: readonly string[]): string {
  const entries = ownEntries(object);
  // The API server drops `managedFields` from an object that would be too large with them.
  if (entries.length === 0) return digestOf(without(contentOf(object), yielded));
  const visible = without(object, yielded);
  return digestOf(entries.map((entry) => project(visible, entry.fieldsV1 ?? {})));
}
