import { describeObject, objectKey, parseObjectKey } from '@skein/common';
import { groupKindOf, groupOf, parseJson, versionOf } from '@skein/kube';
import type { Discovery, KubeObject, ResourceRef } from '@skein/kube';
import type { Result } from '../inventory/model.ts';

export interface Resolved {
  manifest: KubeObject;
  resource: ResourceRef;
}

function parseManifest(key: string, json: string): KubeObject | undefined {
  try {
    const manifest = parseJson<KubeObject>(json);
    return objectKey(manifest) === key ? manifest : undefined;
  } catch {
    return undefined;
  }
}

function missingType({ apiVersion, kind }: KubeObject, discovery: Discovery): Result {
  if (discovery.groupFailed(groupOf(apiVersion))) {
    const message = `discovery of ${apiVersion} fails on the member, so it is unknown whether it serves ${kind}: check its APIService`;
    return { state: 'Pending', message };
  }
  const served = discovery.versions(groupKindOf({ apiVersion, kind })).map((other) => versionOf(other.apiVersion));
  const message =
    served.length > 0
      ? `the member serves ${kind} only at ${served.join(', ')}, not at ${apiVersion}: upgrade its CRD, or select a version that it serves`
      : `the member does not serve ${kind} (${apiVersion}): install its CRD there, or place the CRD too`;
  return { state: 'TypeMissing', message };
}

/** Whether the object is in this namespace, or is the namespace. */
export function isInNamespace(key: string, namespace: string): boolean {
  return parseObjectKey(key).namespace === namespace || key === `/Namespace//${namespace}`;
}

/** The manifest and where to send it, or why it cannot be sent at all. */
export function resolve(key: string, json: string, discovery: Discovery, ownNamespace: string): Resolved | Result {
  const manifest = parseManifest(key, json);
  if (!manifest) return { state: 'ApplyFailed', message: `the manifest that arrived is not ${describeObject(key)}` };
  if (isInNamespace(key, ownNamespace)) {
    const message = `nothing is placed in ${ownNamespace}, the agent's own namespace: use another namespace or, to change the agent's image, set selfUpgrade.enabled in its chart and name its Deployment`;
    return { state: 'Forbidden', message };
  }
  const resource = discovery.find(manifest);
  if (!resource) return missingType(manifest, discovery);
  // Otherwise a namespaced placement could write a cluster-wide object.
  if (resource.namespaced !== Boolean(manifest.metadata.namespace)) {
    const scope = resource.namespaced ? 'namespaced' : 'cluster-scoped';
    return {
      state: 'ApplyFailed',
      message: `${manifest.kind} is ${scope} on the member but not on the hub: install the same CRD on both`,
    };
  }
  return { manifest, resource };
}
