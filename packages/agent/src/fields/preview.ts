// What an apply would make of a live object, worked out from `managedFields` alone. The API server does not show the
// result of an apply that it refuses. The preview is only ever sent as a dry run, so where it errs nothing is lost.
import { AGENT_MANAGER } from '@skein/common';
import { canonicalJson, isRecord, jsonEqual, ownField, parseJson, setOwnField, type KubeObject } from '@skein/kube';
import { canonicalSet, hasItself, isItemKey, type FieldPath } from './field-paths.ts';
import type { FieldSet } from './field-set.ts';

/** A value or a whole list item that the member has and the manifest does not: an addition, or a default. */
export interface Extra {
  /** The path to the value in the preview. */
  steps: readonly string[];
  path: FieldPath;
  /** How many of the steps lead to the outermost field that the manifest lacks. */
  depth: number;
  /** True when a field manager set the value, and false for a default. */
  owned: boolean;
  /** By its values and position, this looks like an item of the previous manifest with a changed merge key. */
  resemblesLostItem: boolean;
}

/** A value or a whole list item of the manifest that the member does not have as it is. */
export interface Mismatch {
  /** The path to the value in the preview, and its path in the manifest. */
  steps: readonly string[];
  manifestSteps: readonly string[];
  wanted: unknown;
  found: unknown;
  /** What the last manifest had. */
  previous: unknown;
}

export interface Preview {
  object: KubeObject;
  /** Extras and mismatches are listed in the order of the object's fields. */
  extras: Extra[];
  mismatches: Mismatch[];
}

interface Place {
  steps: readonly string[];
  manifestSteps: readonly string[];
  path: FieldPath;
  /** The parts of the agent's field sets, and of all others, for this place. */
  own: FieldSet[];
  others: FieldSet[];
}

function into(place: Place, key: string, step: string | number, manifestStep: string | number = step): Place {
  const within = (sets: FieldSet[]): FieldSet[] => sets.flatMap((set) => (key in set ? [set[key] as FieldSet] : []));
  return {
    steps: [...place.steps, String(step)],
    manifestSteps: [...place.manifestSteps, String(manifestStep)],
    path: [...place.path, key],
    own: within(place.own),
    others: within(place.others),
  };
}

const fieldOf = (value: unknown, name: string): unknown => (isRecord(value) ? ownField(value, name) : undefined);

/** The fields that identify a list's items: none for a set of values, and `undefined` for a list that is one value. */
function keyNamesAt({ own, others }: Place): string[] | undefined {
  const keys = [...own, ...others].flatMap((set) => Object.keys(set)).filter(isItemKey);
  if (keys.length === 0) return undefined;
  return [
    ...new Set(keys.flatMap((key) => (key.startsWith('k:') ? Object.keys(parseJson<object>(key.slice(2))) : []))),
  ];
}

function keyOf(item: unknown, names: readonly string[]): string {
  if (names.length === 0) return `v:${canonicalJson(item)}`;
  return `k:${canonicalJson(Object.fromEntries(names.map((name) => [name, fieldOf(item, name)])))}`;
}

/**
 * The index in `live` of each of a manifest's items, or -1. An item may leave a key to its default, such as a port's
 * protocol. The default is unknown here, so such an item is only matched with one that the agent owns.
 */
function matchItems(
  items: readonly unknown[],
  live: readonly unknown[],
  names: readonly string[],
  place: Place,
): number[] {
  const keys = live.map((item) => keyOf(item, names));
  const exact = items.map((item) => keys.indexOf(keyOf(item, names)));
  return items.map((item, i) => {
    const given = names.filter((name) => fieldOf(item, name) !== undefined);
    if (exact[i] !== -1 || given.length === names.length) return exact[i] as number;
    return live.findIndex(
      (other, at) =>
        !exact.includes(at) &&
        place.own.some((set) => (keys[at] as string) in set) &&
        given.every((name) => jsonEqual(fieldOf(item, name), fieldOf(other, name))),
    );
  });
}

/** Whether most of an item's other values are in `other` too. An item that is only a key is known by its place. */
function resembles(item: unknown, other: unknown, names: readonly string[], samePlace: boolean): boolean {
  if (!isRecord(item)) return false;
  const includes = (whole: unknown, part: unknown): boolean => {
    if (Array.isArray(part)) return Array.isArray(whole) && part.every((each, i) => includes(whole[i], each));
    return isRecord(part)
      ? Object.keys(part).every((name) => includes(fieldOf(whole, name), part[name]))
      : whole === part;
  };
  const rest = Object.keys(item).filter((name) => !names.includes(name));
  const agreeing = rest.filter((name) => includes(fieldOf(other, name), item[name]));
  return agreeing.length * 2 > rest.length || (samePlace && agreeing.length * 2 === rest.length);
}

class Merge {
  readonly extras: Extra[] = [];
  readonly mismatches: Mismatch[] = [];

  value(wanted: unknown, found: unknown, previous: unknown, place: Place): unknown {
    if (isRecord(wanted) && isRecord(found)) return this.#map(wanted, found, previous, place);
    const names = keyNamesAt(place);
    if (names && Array.isArray(wanted) && Array.isArray(found))
      return this.#list(wanted, found, Array.isArray(previous) ? previous : [], names, place);
    const { steps, manifestSteps } = place;
    if (!jsonEqual(wanted, found)) this.mismatches.push({ steps, manifestSteps, wanted, found, previous });
    return wanted;
  }

  #map(wanted: Record<string, unknown>, found: Record<string, unknown>, previous: unknown, place: Place): unknown {
    const result = {};
    for (const name of new Set([...Object.keys(wanted), ...Object.keys(found)])) {
      const [inner, mine, theirs] = [into(place, `f:${name}`, name), ownField(wanted, name), ownField(found, name)];
      const value =
        mine === undefined || mine === null
          ? this.#extra(theirs, inner, inner.steps.length)
          : this.value(mine, theirs, fieldOf(previous, name), inner);
      if (value !== undefined) setOwnField(result, name, value);
    }
    return result;
  }

  #list(wanted: unknown[], found: unknown[], previous: unknown[], names: string[], place: Place): unknown[] {
    const matches = matchItems(wanted, found, names, place);
    const lost = matchItems(previous, found, names, place).flatMap((at, i) => (at < 0 ? [i] : []));
    const result: unknown[] = [];
    // Each item that the member added keeps its position after the item that it follows now.
    const addFrom = (start: number): void => {
      for (let at = start; at < found.length && !matches.includes(at); at++) {
        const inner = into(place, keyOf(found[at], names), result.length);
        const edited = lost.some((i) => resembles(previous[i], found[at], names, i === at));
        if (this.#extraItem(inner, inner.steps.length, edited)) result.push(found[at]);
      }
    };
    addFrom(0);
    for (const [i, item] of wanted.entries()) {
      const at = matches[i] as number;
      const before = previous.find((other) => keyOf(other, names) === keyOf(item, names));
      result.push(this.value(item, found[at], before, into(place, keyOf(found[at] ?? item, names), result.length, i)));
      if (at >= 0 && matches.indexOf(at) === i) addFrom(at + 1);
    }
    return result;
  }

  /** What stays of a field that the manifest lacks. An apply removes what only the agent owns. */
  #extra(found: unknown, place: Place, depth: number): unknown {
    const { steps, path, own, others } = place;
    if (found === undefined || (own.length > 0 && others.length === 0)) return undefined;
    const names = keyNamesAt(place);
    if (names && Array.isArray(found)) {
      const items: unknown[] = [];
      for (const item of found)
        if (this.#extraItem(into(place, keyOf(item, names), items.length), depth, false)) items.push(item);
      return items;
    }
    if (isRecord(found) && Object.keys(found).length > 0) {
      const result = {};
      for (const [name, value] of Object.entries(found)) {
        const kept = this.#extra(value, into(place, `f:${name}`, name), depth);
        if (kept !== undefined) setOwnField(result, name, kept);
      }
      return result;
    }
    this.extras.push({ steps, path, depth, owned: others.length > 0, resemblesLostItem: false });
    return found;
  }

  /** Whether an item that the manifest lacks stays. */
  #extraItem({ steps, path, own, others }: Place, depth: number, edited: boolean): boolean {
    const owned = others.some(hasItself);
    if (own.length > 0 && !owned) return false;
    this.extras.push({ steps, path, depth, owned, resemblesLostItem: edited && owned });
    return true;
  }
}

/** What a manifest can set of an object. */
function settable(object: KubeObject): Record<string, unknown> {
  const { labels, annotations } = object.metadata;
  return { ...object, status: undefined, metadata: { labels, annotations } };
}

/** `previous` is the manifest last written. Without `managedFields` in `live`, every list is replaced whole. */
export function previewApply(live: KubeObject, manifest: KubeObject, previous: KubeObject | undefined): Preview {
  const setsOf = (own: boolean): FieldSet[] =>
    (live.metadata.managedFields ?? [])
      .filter(({ manager, subresource }) => subresource !== 'status' && (manager === AGENT_MANAGER) === own)
      .map(({ fieldsV1 }) => canonicalSet(fieldsV1));
  const merge = new Merge();
  const root = { steps: [], manifestSteps: [], path: [], own: setsOf(true), others: setsOf(false) };
  const content = merge.value(settable(manifest), settable(live), previous, root) as KubeObject;
  const metadata = { ...live.metadata, labels: undefined, annotations: undefined, ...content.metadata };
  return {
    object: { ...content, metadata, status: live['status'] },
    extras: merge.extras,
    mismatches: merge.mismatches,
  };
}
