import { groupKindOfKey, objectKey, parseObjectKey, type Placement } from '@skein/common';
import type { Dependency } from '@skein/interpreter';
import type { KubeObject } from '@skein/kube';
import type { Fault } from '../fault.ts';
import type { Dependencies, OverrideVariants } from './cluster-dependencies.ts';
import { matchesDependency } from './dependency-reader.ts';
import type { Divisible } from './divisible.ts';
import { isSameSource, isTooDeep, type Manifest } from './manifest.ts';
import { controllerOf } from './placeable.ts';
import { reaches, selects, takesContents } from './scope.ts';

/** What is known of one hub object, kept for as long as its content is the same. */
export interface Selected {
  /** The hub object's own content. */
  source: Manifest;
  /** Unset while a hook has not answered, and without `includeDependencies`. */
  dependencies?: Dependencies | undefined;
  /** Under Divide, once the interpreter has answered. */
  division?: { is: Divisible | undefined };
}

/** What a placement selects, at one moment. */
export interface Selection {
  /** The content of the next revision. */
  manifests: ReadonlyMap<string, Manifest>;
  /** The selected objects that are on the hub now. */
  objects: ReadonlyMap<string, Selected>;
  /** Objects whose shares follow the hub's count. */
  divided: Map<string, Divisible>;
  /** By `group/Kind`: the API version of each type in `manifests`. */
  types: Map<string, string>;
  wholeNamespaces: Set<string>;
  /** Keys of objects that are referred to by name, whether or not they exist. */
  wanted: Set<string>;
  wantedByLabel: Dependency[];
  /** The overrides under which dependencies were followed. */
  variants: OverrideVariants;
  /** The sorted keys of the dependencies in `manifests` that only some clusters need. */
  clusterDependencies: string[];
  /** The keys of the objects that have a controller, and are in `manifests` only as dependencies. */
  ownedDependencies: Set<string>;
  faults: Fault[];
  /** A hook has yet to answer. */
  incomplete: boolean;
  /** Each `group/Kind` that it may want objects of, and cannot list. */
  unseenTypes: Set<string>;
  /** The namespaces of objects whose dependencies are not known, with `undefined` for those that have none. */
  unsureIn: Set<string | undefined>;
}

/** Whether only a fault, or a hook's delay, may be keeping this object out of `manifests`. */
export function mayLack({ objects, unseenTypes, unsureIn }: Selection, key: string): boolean {
  if (objects.has(key) || unseenTypes.has(groupKindOfKey(key))) return true;
  if (unsureIn.size === 0) return false;
  const { namespace } = parseObjectKey(key);
  return namespace === undefined || unsureIn.has(namespace) || unsureIn.has(undefined);
}

/** Whether a change to one hub object can change the selection. A change of status cannot. */
export function isAffected(
  selection: Selection,
  placement: Placement,
  object: KubeObject,
  manifest: () => Manifest | undefined,
): boolean {
  if (!reaches(placement, object)) return false;
  const key = objectKey(object);
  const known = selection.objects.get(key)?.source;
  if (known) return known.apiVersion === object.apiVersion && !isSameSource(known, manifest());
  if (selection.manifests.has(key)) return true;
  const wanted =
    (selects(placement, object, selection.wholeNamespaces) && !controllerOf(object)) ||
    selection.wanted.has(key) ||
    selection.wantedByLabel.some((dependency) => matchesDependency(dependency, object)) ||
    (groupKindOfKey(key) === '/Namespace' && takesContents(placement));
  return wanted && (manifest() !== undefined || isTooDeep(object));
}
