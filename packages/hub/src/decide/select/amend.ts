import { groupKindOfKey, type Placement } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import { isSameSource } from '../../model/manifest.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Selected, Selection } from '../../model/selection.ts';
import { readDependencies } from './cluster-dependencies.ts';
import { fitsDataFrom } from './data-sources.ts';
import type { DependencyReader } from './dependency-reader.ts';
import { isHookJob } from './placeable.ts';
import { selects } from './scope.ts';
import { withValues } from './with-values.ts';

export interface AmendInput {
  placement: Placement;
  /** Made for this generation of the placement. */
  selection: Selection;
  /** The keys of the objects that have changed since. Nothing else has. */
  edited: ReadonlySet<string>;
  dependencies: DependencyReader;
  objects: Pick<ObjectSource, 'find' | 'manifest'>;
}

const amendments = new WeakMap<Selection, { from: WeakRef<Selection>; edited: readonly string[] }>();

/** The edited object's new entry, if it is still selected by itself and needs what it needed before. */
function reselectOne(input: AmendInput, key: string): Selected | undefined {
  const { placement, selection, dependencies, objects } = input;
  const known = selection.objects.get(key);
  const object = known && objects.find(key, known.source.apiVersion);
  const source = object && objects.manifest(object);
  if (!known || !object || source?.apiVersion !== known.source.apiVersion) return undefined;
  // A Namespace's labels decide whether its contents come too.
  if (groupKindOfKey(key) === '/Namespace' || !selects(placement, object, selection.wholeNamespaces)) return undefined;
  if (isSameSource(source, known.source)) return known;
  if (isHookJob(object) || fitsDataFrom(placement, key)) return undefined;
  // The edit may have made `resources` select it, and every cluster then gets it.
  if (selection.clusterDependencies.includes(key)) return undefined;
  if (placement.spec.includeDependencies === false) return { source };
  const { value } = readDependencies(source, selection.variants, dependencies);
  return value && jsonEqual(value.is, known.dependencies) ? { source, dependencies: value.is } : undefined;
}

/**
 * What `select` would give, without a look at the objects that were not edited. `undefined` whenever the edits may change
 * which objects are selected, or the last selection was not a plain one.
 */
export function amend(input: AmendInput): Selection | undefined {
  const { placement, selection, edited } = input;
  const { manifests, objects, faults, incomplete } = selection;
  if (faults.length > 0 || incomplete || manifests.size !== objects.size) return undefined;
  if (placement.spec.replicas?.mode === 'Divide' || placement.spec.includeRelated || selection.release)
    return undefined;
  const changed: [string, Selected][] = [];
  for (const key of edited) {
    const selected = reselectOne(input, key);
    if (!selected) return undefined;
    changed.push([key, selected]);
  }
  const sources = changed.map(([key, { source }]) => [key, source] as const);
  const amended = { ...selection, manifests: withValues(manifests, sources), objects: withValues(objects, changed) };
  amendments.set(amended, { from: new WeakRef(selection), edited: [...edited] });
  return amended;
}

/** The only keys in which two selections can differ, if the second was amended from the first. */
export function editsBetween(before: Selection, after: Selection): readonly string[] | undefined {
  const amendment = amendments.get(after);
  return amendment?.from.deref() === before ? amendment.edited : undefined;
}
