import { LABELS, matchesResource, matchesType, type PlacedResource, type Placement } from '@skein/common';
import { groupKindOf, type Discovery, type KubeObject, type ServedResource } from '@skein/kube';
import { homeNamespace, isPlaceableType } from './placeable.ts';
import { isOfRelease } from './release.ts';

const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace' };

/** The entries of `resources`, apart from a Helm release. */
export function selectorsOf(placement: Placement): PlacedResource[] {
  return placement.spec.resources?.filter(({ helmRelease }) => !helmRelease) ?? [{}];
}

/** Whether the placement selects the object by one of the labels that a parent hub's objects have in a region. */
function isFromParent(placement: Placement, object: KubeObject): boolean {
  const { namespace, labels = {} } = object.metadata;
  const marks = [LABELS.hub, LABELS.releasedBy].filter((label) => namespace && label in labels);
  const names = ({ labelSelector }: PlacedResource, label: string): boolean =>
    label in (labelSelector?.matchLabels ?? {}) ||
    (labelSelector?.matchExpressions ?? []).some(({ key }) => key === label);
  return marks.some((label) =>
    selectorsOf(placement).some((each) => names(each, label) && matchesResource(each, object)),
  );
}

/**
 * Tenancy: a Placement reaches its own namespace, and a ClusterPlacement all but `kube-*`. There it reaches only its
 * release's objects, and those of a parent hub.
 */
export function reaches(placement: Placement, object: KubeObject): boolean {
  const { namespace } = placement.metadata;
  if (namespace) return object.metadata.namespace === namespace;
  return (
    !homeNamespace(object)?.startsWith('kube-') || isOfRelease(placement, object) || isFromParent(placement, object)
  );
}

/** Whether the placement can bring whole namespaces. */
export function takesContents(placement: Placement): boolean {
  return (
    !placement.metadata.namespace &&
    selectorsOf(placement).some((selector) => !selector.namespaceOnly && matchesType(selector, NAMESPACE))
  );
}

export function bringsContentsOf(placement: Placement, namespace: KubeObject): boolean {
  return (
    !placement.metadata.namespace &&
    selectorsOf(placement).some((selector) => !selector.namespaceOnly && matchesResource(selector, namespace))
  );
}

/** Whether `resources` selects the object, also as a part of a release. Dependencies come on top. */
export function selects(placement: Placement, object: KubeObject, wholeNamespaces: ReadonlySet<string>): boolean {
  return matchesSelectors(placement, object, wholeNamespaces) || isOfRelease(placement, object);
}

/** Whether a selector takes the object, itself or through `wholeNamespaces`. */
export function matchesSelectors(
  placement: Placement,
  object: KubeObject,
  wholeNamespaces: ReadonlySet<string>,
): boolean {
  if (!reaches(placement, object)) return false;
  return (
    wholeNamespaces.has(object.metadata.namespace ?? '') ||
    selectorsOf(placement).some((selector) => matchesResource(selector, object))
  );
}

/** The version in which a placement sends a type: the first that its selectors name and the hub serves, else the preferred. */
export function typeToSend(placement: Placement, discovery: Discovery, groupKind: string): ServedResource | undefined {
  const versions = discovery.versions(groupKind).filter(isPlaceableType);
  const named = selectorsOf(placement).flatMap((selector) =>
    versions.filter((type) => type.apiVersion === selector.apiVersion && matchesType(selector, type)),
  );
  const type = named[0] ?? versions[0];
  return placement.metadata.namespace && !type?.namespaced ? undefined : type;
}

/** The types that a placement can select. Only these are watched. */
export function selectableTypes(placement: Placement, discovery: Discovery): ServedResource[] {
  const contents = takesContents(placement);
  return discovery
    .preferred()
    .filter(
      (type) => (contents && type.namespaced) || selectorsOf(placement).some((selector) => matchesType(selector, type)),
    )
    .flatMap((type) => typeToSend(placement, discovery, groupKindOf(type)) ?? []);
}

/** Selectors that name a kind which the hub does not serve in that version. */
export function unservedSelectors(placement: Placement, discovery: Discovery): (PlacedResource & { kind: string })[] {
  return selectorsOf(placement).flatMap(({ kind, apiVersion }) => {
    const served = discovery.resources.some(
      (type) => type.kind === kind && (apiVersion ?? type.apiVersion) === type.apiVersion,
    );
    return kind === undefined || served ? [] : [{ kind, apiVersion }];
  });
}
