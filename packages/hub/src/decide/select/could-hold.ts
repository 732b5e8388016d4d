import { matchesType, parseObjectKey, releaseOf, type PlacedResource, type Placement } from '@skein/common';
import { groupKindOf, type KubeObject, type ServedResource } from '@skein/kube';
import type { ObjectSource } from '../../model/object-source.ts';
import { bringsContentsOf, selectableTypes, selectorsOf, selects } from './scope.ts';

export interface CouldHoldInput {
  placement: Placement;
  objects: Pick<ObjectSource, 'discovery' | 'state' | 'list' | 'find'>;
  mayHaveDependencies: (groupKind: string) => boolean;
}

/** For an object that the hub cannot see, and whose labels could therefore be any. */
function mayMatch(selector: PlacedResource, key: string): boolean {
  const { group, kind, name } = parseObjectKey(key);
  return matchesType(selector, { apiVersion: group ? `${group}/v1` : 'v1', kind }) && (selector.name ?? name) === name;
}

function mayBringContents({ placement, objects }: CouldHoldInput, namespace: string): boolean {
  const key = `/Namespace//${namespace}`;
  const object = objects.find(key);
  if (object) return bringsContentsOf(placement, object);
  return (
    !placement.metadata.namespace && selectorsOf(placement).some((each) => !each.namespaceOnly && mayMatch(each, key))
  );
}

/**
 * Whether a placement that cannot be worked out might turn out to have an object: it selects that object, or one in the
 * same namespace that may refer to it. Only such objects wait for it. Whatever the hub cannot see counts as selected.
 */
export function couldHold(input: CouldHoldInput, key: string): boolean {
  const { placement, objects, mayHaveDependencies } = input;
  const { namespace } = parseObjectKey(key);
  const selectors = selectorsOf(placement);
  const isSelected = (object: KubeObject): boolean => selects(placement, object, new Set());
  const object = objects.find(key);
  if (object ? isSelected(object) : selectors.some((selector) => mayMatch(selector, key))) return true;
  if (namespace !== undefined && namespace === releaseOf(placement)?.namespace) return true;
  if (namespace !== undefined && mayBringContents(input, namespace)) return true;
  if (placement.spec.includeDependencies === false && !placement.spec.includeRelated) return false;

  const mayRefer = (type: ServedResource): boolean => {
    if (!mayHaveDependencies(groupKindOf(type))) return false;
    if (namespace === undefined) return true;
    if (!selectors.some((selector) => matchesType(selector, type))) return false;
    return (
      objects.state(type) !== 'Known' || objects.list(type, type.namespaced ? namespace : undefined).some(isSelected)
    );
  };
  return selectableTypes(placement, objects.discovery).some(mayRefer);
}
