// Tells which fields of an object somebody wrote. An apply's `managedFields` entry lists exactly what it sent, and so does
// the annotation of a client-side apply. The entry of a create or update also lists the defaults that its body was given.
// What admission filled in is in no entry.
import {
  canonicalJson,
  isRecord,
  LAST_APPLIED,
  ownField,
  parseJson,
  type KubeObject,
  type ManagedFieldsEntry,
} from '@skein/kube';
import { memoize } from '../../model/memoize.ts';

export type Authorship = 'Written' | 'Unwritten' | 'Unsure';

type FieldSet = Record<string, unknown>;

/** Stands for a writer who may have written anything inside a value. */
const ANYTHING = Symbol('anything');
/** These record all that they write in the last-applied annotation. */
const CLIENT_SIDE_APPLIERS = new Set(['kubectl-client-side-apply', 'argocd-controller']);
/** It gives the default StorageClass to claims that were made before there was one. */
const CONTROLLER_MANAGER = 'kube-controller-manager';

/** What each writer has of one value. Those that have nothing of it are left out. */
export interface Authors {
  sets: { set: FieldSet | typeof ANYTHING; applied: boolean }[];
  lastApplied: unknown;
}

function readLastApplied(object: KubeObject): unknown {
  const text = object.metadata.annotations?.[LAST_APPLIED];
  if (!text) return undefined;
  try {
    const applied = parseJson<KubeObject>(text);
    return applied.apiVersion === object.apiVersion ? applied : ANYTHING;
  } catch {
    return ANYTHING;
  }
}

/** An object without managers is from a file, or has lost them, so any of it may have been written. */
export function authorsOf(object: KubeObject, managers: readonly ManagedFieldsEntry[] | undefined): Authors {
  const lastApplied = readLastApplied(object);
  const entries = managers?.filter(({ subresource }) => subresource !== 'status') ?? [];
  if (!entries.some(({ subresource }) => !subresource))
    return { sets: [{ set: ANYTHING, applied: false }], lastApplied };
  const writers = entries.filter(
    ({ manager = '', operation }) =>
      operation === 'Apply' || !(manager === CONTROLLER_MANAGER || (lastApplied && CLIENT_SIDE_APPLIERS.has(manager))),
  );
  return {
    sets: writers.map(({ apiVersion, fieldsV1, operation }) => ({
      // Another version may have other names for the fields.
      set: apiVersion === object.apiVersion && fieldsV1 ? fieldsV1 : ANYTHING,
      applied: operation === 'Apply',
    })),
    lastApplied,
  };
}

function narrow({ sets }: Authors, inner: (set: FieldSet) => unknown, lastApplied: unknown): Authors {
  const narrowed = sets.flatMap(({ set, applied }): Authors['sets'] => {
    const found = set === ANYTHING ? set : inner(set);
    return found === ANYTHING || isRecord(found) ? [{ set: found, applied }] : [];
  });
  return { sets: narrowed, lastApplied };
}

const isWhole = memoize((set: FieldSet): boolean => Object.keys(set).length === 0);

/**
 * The authors of one field of a map. An entry that names the map and nothing in it has written either an empty map or
 * all of an atomic one: `granular` says that it is the first.
 */
export function fieldAuthors(authors: Authors, name: string, granular: boolean): Authors {
  const { lastApplied } = authors;
  return narrow(
    authors,
    (set) => (isWhole(set) && !granular ? ANYTHING : set[`f:${name}`]),
    isRecord(lastApplied)
      ? (ownField(lastApplied, name) ?? undefined)
      : lastApplied === ANYTHING
        ? ANYTHING
        : undefined,
  );
}

/** Finds the part of a list's set for one item. Lists can be long, so the keys are indexed once. */
const finderOf = memoize((set: FieldSet): ((item: Record<string, unknown>) => unknown) => {
  if (isWhole(set)) return () => ANYTHING;
  const byKey = new Map<string, unknown>();
  // An item may lack some of the list's key fields.
  const shapes = new Map<string, string[]>();
  for (const key of Object.keys(set).filter((each) => each.startsWith('k:'))) {
    const fields = parseJson<FieldSet>(key.slice('k:'.length));
    byKey.set(canonicalJson(fields), set[key]);
    shapes.set(Object.keys(fields).join(), Object.keys(fields));
  }
  const fullestFirst = [...shapes.values()].sort((a, b) => b.length - a.length);
  return (item) =>
    fullestFirst
      .map((names) => byKey.get(canonicalJson(Object.fromEntries(names.map((name) => [name, ownField(item, name)])))))
      .find((found) => found !== undefined);
});

/** Whether `value` is `written` with more fields, as it is once it has its defaults. */
function grewFrom(value: unknown, written: unknown): boolean {
  if (!isRecord(value) || !isRecord(written)) return false;
  if (written['name'] !== undefined) return written['name'] === value['name'];
  return Object.entries(written).every(([name, field]) => typeof field === 'object' || field === ownField(value, name));
}

function appliedItem(lastApplied: unknown, item: unknown, index: number): unknown {
  if (lastApplied === undefined) return undefined;
  if (!Array.isArray(lastApplied)) return ANYTHING;
  if (grewFrom(item, lastApplied[index])) return lastApplied[index];
  const matches = lastApplied.filter((written) => grewFrom(item, written));
  return matches.length === 1 ? matches[0] : ANYTHING;
}

/** The authors of one map in a list. */
export function itemAuthors(authors: Authors, item: Record<string, unknown>, index: number): Authors {
  return narrow(authors, (set) => finderOf(set)(item), appliedItem(authors.lastApplied, item, index));
}

export function authorship({ sets, lastApplied }: Authors): Authorship {
  if (lastApplied !== undefined && lastApplied !== ANYTHING) return 'Written';
  if (sets.some(({ set, applied }) => applied && set !== ANYTHING)) return 'Written';
  return sets.length > 0 || lastApplied === ANYTHING ? 'Unsure' : 'Unwritten';
}
