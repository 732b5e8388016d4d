// An override's `dataFrom` makes a data source of every object whose name fits its template. Going by the clusters that
// exist would not do: the Secret for a cluster that is yet to join, or has left, would be placed on all the others.
import { describeObject, groupKindOfKey, listSome, parseObjectKey, type Placement } from '@skein/common';
import { parseJson, type KubeObject } from '@skein/kube';
import { withDataOf } from '../../model/data-source.ts';
import type { Digester } from '../../model/digester.ts';
import type { Fault } from '../../model/fault.ts';
import { toManifest, type Manifest } from '../../model/manifest.ts';
import { memoize } from '../../model/memoize.ts';
import type { OverrideVariants, Selection } from '../../model/selection.ts';
import { couldGive } from '../overrides/variables.ts';

/** One object name that an override gives other data, and the template for the names of its sources. */
interface DataRule {
  index: number;
  groupKind: string;
  target: string | undefined;
  template: string;
}

const dataRules = memoize(({ spec }: Placement): DataRule[] =>
  (spec.overrides ?? []).flatMap(({ dataFrom, resources = [] }, index) =>
    dataFrom
      ? resources.map(({ kind, name }) => ({ index, groupKind: `/${kind}`, target: name, template: dataFrom.name }))
      : [],
  ),
);

function rulesFitting(placement: Placement, key: string): DataRule[] {
  const rules = dataRules(placement);
  if (rules.length === 0) return rules;
  const [groupKind, { name }] = [groupKindOfKey(key), parseObjectKey(key)];
  return rules.filter((rule) => rule.groupKind === groupKind && couldGive(rule.template, name));
}

/** Whether an override could take data from an object of this kind and name. */
export function fitsDataFrom(placement: Placement, key: string): boolean {
  return rulesFitting(placement, key).length > 0;
}

/**
 * The place in `spec.overrides` of the `dataFrom` that keeps the placement from selecting this object, if there is one.
 * An object that the placement names, in `resources` or as one that gets data, is selected all the same.
 */
export function withheldBy(placement: Placement, key: string): number | undefined {
  const [rule] = rulesFitting(placement, key);
  return rule && !isNamed(placement, key) ? rule.index : undefined;
}

export function isNamed(placement: Placement, key: string): boolean {
  const { kind, name } = parseObjectKey(key);
  return (
    placement.spec.resources?.some((each) => each.name === name && (each.kind ?? kind) === kind) ||
    dataRules(placement).some(({ groupKind, target }) => groupKind === groupKindOfKey(key) && target === name)
  );
}

/** Refuses a revision that would give one cluster's Secret to all, since nothing could take that back. */
export function formerSourcesFault({ formerSources }: Selection): Fault | undefined {
  if (formerSources.length === 0) return undefined;
  const secrets = listSome(formerSources.map(describeObject), 3);
  const message = `every cluster would now get ${secrets}, which dataFrom kept from them. No revision is made, and members keep what they have; restore the override, delete those sources, or name them in spec.resources`;
  return { reason: 'OverrideFailed', message };
}

/** The names that some cluster takes data from now. */
export const namesInUse = memoize(
  (variants: OverrideVariants): Set<string> =>
    new Set(variants.values().flatMap((overrides) => overrides.flatMap(({ dataFrom }) => dataFrom?.name ?? []))),
);

/** Each `group/Kind` and namespace in which a selected object may get other data, with the templates for its sources. */
export function placesOfSources(
  placement: Placement,
  selected: Iterable<string>,
): { groupKind: string; namespace: string | undefined; fits: (key: string) => boolean }[] {
  const rules = dataRules(placement);
  if (rules.length === 0) return [];
  return [...selected].flatMap((key) => {
    const [groupKind, { namespace, name }] = [groupKindOfKey(key), parseObjectKey(key)];
    return rules
      .filter((rule) => rule.groupKind === groupKind && rule.target === name)
      .map(({ template }) => ({
        groupKind,
        namespace,
        fits: (other: string) =>
          other.startsWith(`${groupKind}/${namespace}/`) && couldGive(template, parseObjectKey(other).name),
      }));
  });
}

const reduced = new WeakMap<Manifest, Manifest>();

/** A source's name and data, so that a change to its labels makes no revision. */
export function toDataSource(manifest: Manifest, digester: Digester): Manifest {
  const known = reduced.get(manifest);
  if (known) return known;
  const object = parseJson<KubeObject>(manifest.json);
  const { apiVersion, kind, metadata } = object;
  const bare = { apiVersion, kind, metadata: { namespace: metadata.namespace, name: metadata.name } };
  const source = toManifest(withDataOf(bare, object), digester);
  reduced.set(manifest, source);
  return source;
}
