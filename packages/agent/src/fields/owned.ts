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

/** An object without its status, and without any metadata but labels and annotations. */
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
 * A digest of the values that the agent manages in a live object, apart from ignored fields. Whoever changes or removes
 * such a field takes it from the agent, so the digest changes. Fields that others add do not count.
 */
export function ownedDigest(object: KubeObject, ignoredFields: readonly string[]): string {
  const entries = ownEntries(object);
  // The API server drops `managedFields` from an object that would be too large with them.
  if (entries.length === 0) return digestOf(without(contentOf(object), ignoredFields));
  const visible = without(object, ignoredFields);
  return digestOf(entries.map((entry) => project(visible, entry.fieldsV1 ?? {})));
}
