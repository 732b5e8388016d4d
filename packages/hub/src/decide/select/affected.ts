import { groupKindOfKey, objectKey, parseObjectKey, type Placement } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { isSameSource, isTooDeep, type Manifest } from '../../model/manifest.ts';
import type { Selection } from '../../model/selection.ts';
import { fitsDataFrom } from './data-sources.ts';
import { matchesDependency } from './dependency-reader.ts';
import { controllerOf } from './placeable.ts';
import { concernsRelease } from './release.ts';
import { reaches, selects, takesContents } from './scope.ts';

/** Whether only a fault, or a hook's delay, may be keeping this object out of `manifests`. */
export function mayLack({ objects, unseenTypes, unsureIn }: Selection, key: string): boolean {
  if (objects.has(key) || unseenTypes.has(groupKindOfKey(key))) return true;
  if (unsureIn.size === 0) return false;
  const { namespace } = parseObjectKey(key);
  return namespace === undefined || unsureIn.has(namespace) || unsureIn.has(undefined);
}

/**
 * Says which objects of the last revision stay while some dependencies are not known. In other namespaces, an object may
 * go if it was seen to be selected, and none of those that are now in doubt referred to its namespace.
 */
export function mayStillBeNeeded(
  { unsureIn }: Selection,
  before: Selection | undefined,
): (manifest: Manifest) => boolean {
  if (!before || unsureIn.has(undefined)) return () => true;
  const namespaces = new Set([undefined, ...unsureIn]);
  for (const [key, { dependencies }] of before.objects) {
    if (unsureIn.has(parseObjectKey(key).namespace))
      for (const { namespace } of dependencies?.any ?? []) namespaces.add(namespace);
  }
  return ({ key }) =>
    namespaces.has(parseObjectKey(key).namespace) || (before.manifests.has(key) && !before.objects.has(key));
}

/** Whether a change to one hub object can change the selection. A change of status cannot. */
export function isAffected(
  selection: Selection,
  placement: Placement,
  object: KubeObject,
  manifest: () => Manifest | undefined,
): boolean {
  const key = objectKey(object);
  const known = selection.objects.get(key)?.source ?? selection.hooks.get(key);
  if (!known && selection.release && concernsRelease(selection.release, object)) return true;
  if (!known && !reaches(placement, object)) return false;
  if (known) return known.apiVersion === object.apiVersion && !isSameSource(known, manifest());
  if (selection.manifests.has(key) || fitsDataFrom(placement, key)) return true;
  const wanted =
    (selects(placement, object, selection.wholeNamespaces) && !controllerOf(object)) ||
    selection.wanted.has(key) ||
    selection.wantedByLabel.some((dependency) => matchesDependency(dependency, object)) ||
    (groupKindOfKey(key) === '/Namespace' && takesContents(placement));
  return wanted && (manifest() !== undefined || isTooDeep(object));
}
