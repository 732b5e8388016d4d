import { matchesResource, type AgentPolicy } from '@skein/common';
import {
  cloneJson,
  getAt,
  groupKindOf,
  isRecord,
  joinPointer,
  ownField,
  setAt,
  splitPointer,
  type KubeObject,
} from '@skein/kube';

/** Which fields of one object the agent ignores, and which it reports. */
export interface FieldPolicy {
  /** Pointers to fields that are set at creation and then belong to the member. */
  ignoredFields: readonly string[];
  /** Pointers to report besides `/status`. */
  statusPaths: readonly string[];
  autoscaled: boolean;
}

const PLAIN: FieldPolicy = { ignoredFields: [], statusPaths: [], autoscaled: false };
const CA_INJECTION = /^(cert-manager\.io\/inject-|service\.beta\.openshift\.io\/inject-cabundle)/;

/** Fields that the manifest itself asks a controller on the member to fill in. */
function filledByMember(manifest: KubeObject): string[] {
  const injected = Object.keys(manifest.metadata.annotations ?? {}).some((key) => CA_INJECTION.test(key));
  const webhooks = Array.isArray(manifest['webhooks']) ? manifest['webhooks'] : [];
  switch (groupKindOf(manifest)) {
    case 'rbac.authorization.k8s.io/ClusterRole':
      return manifest['aggregationRule'] ? ['/rules'] : [];
    case 'admissionregistration.k8s.io/MutatingWebhookConfiguration':
    case 'admissionregistration.k8s.io/ValidatingWebhookConfiguration':
      return injected ? webhooks.map((_, i) => `/webhooks/${i}/clientConfig/caBundle`) : [];
    case 'apiextensions.k8s.io/CustomResourceDefinition':
      return injected ? ['/spec/conversion/webhook/clientConfig/caBundle'] : [];
    case 'apiregistration.k8s.io/APIService':
      return injected ? ['/spec/caBundle'] : [];
    default:
      return [];
  }
}

/** An object's identity is never the member's to change. */
const IDENTITY = /^\/(apiVersion|kind|metadata(\/(name|namespace))?)$/;

/** `policies` are those of the placements that share the object. `replicasPath` is set while it is autoscaled. */
export function fieldPolicyFor(
  manifest: KubeObject,
  policies: readonly AgentPolicy[],
  replicasPath?: string,
): FieldPolicy {
  const ignored = policies
    .flatMap(({ sync }) => sync.ignoreFields)
    .filter((rule) => matchesResource(rule, manifest))
    .flatMap(({ paths = [] }) => paths)
    .filter((path) => !IDENTITY.test(path));
  const ignoredFields = [
    ...new Set([...(replicasPath ? [replicasPath] : []), ...ignored, ...filledByMember(manifest)]),
  ];
  const statusPaths = [
    ...new Set(policies.flatMap((policy) => ownField(policy.statusPaths, groupKindOf(manifest)) ?? [])),
  ];
  if (ignoredFields.length + statusPaths.length === 0) return PLAIN;
  return { ignoredFields, statusPaths, autoscaled: replicasPath !== undefined };
}

/** The pointer into `live` for one into `manifest`: named list items are found by name, since others may add some. */
export function counterpart(pointer: string, manifest: KubeObject, live: KubeObject): string | undefined {
  const steps = splitPointer(pointer);
  const found: string[] = [];
  for (const [i, step] of steps.entries()) {
    const list = getAt(live, joinPointer(found));
    const item = getAt(manifest, joinPointer(steps.slice(0, i + 1)));
    const name = isRecord(item) && Array.isArray(list) ? item['name'] : undefined;
    const at = Array.isArray(list) ? list.findIndex((other) => isRecord(other) && other['name'] === name) : -1;
    if (name !== undefined && at < 0) return undefined;
    found.push(name === undefined ? step : String(at));
  }
  return joinPointer(found);
}

/**
 * The manifest with the member's values in its ignored fields. Leaving those out would reset the ones that only the
 * agent manages. The write must be guarded by the resource version of `live`.
 */
export function withLiveIgnoredFields(
  manifest: KubeObject,
  live: KubeObject,
  { ignoredFields, autoscaled }: FieldPolicy,
): KubeObject {
  if (ignoredFields.length === 0) return manifest;
  const result = cloneJson(manifest);
  for (const [i, pointer] of ignoredFields.entries()) {
    if (getAt(manifest, pointer) === undefined && !(autoscaled && i === 0)) continue;
    // A list item that the member does not have yet is being created, with the hub's value.
    const theirs = counterpart(pointer, manifest, live);
    if (theirs !== undefined) setAt(result, pointer, cloneJson(getAt(live, theirs)));
  }
  return result;
}
