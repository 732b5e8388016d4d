/** Where `kubectl apply` keeps the manifest that it last applied. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface ManagedFieldsEntry {
  manager?: string;
  operation?: 'Apply' | 'Update';
  apiVersion?: string;
  time?: string;
  subresource?: string;
  fieldsType?: string;
  fieldsV1?: Record<string, unknown>;
}

export interface ObjectMeta {
  name: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: unknown;
}

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason?: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

/** What is needed to address a type's REST endpoint. */
export interface ResourceRef {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

/** Names an object within its type. Any `metadata` will do. */
export interface ObjectName {
  name: string;
  namespace?: string | undefined;
}

/** `apps` for `apps/v1`, and the empty string for `v1`. */
export function groupOf(apiVersion: string): string {
  const slash = apiVersion.indexOf('/');
  return slash < 0 ? '' : apiVersion.slice(0, slash);
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

/** A type whatever its version: `apps/Deployment`, `/ConfigMap`. */
export function groupKindOf(type: { apiVersion: string; kind: string }): string {
  return `${groupOf(type.apiVersion)}/${type.kind}`;
}

/** `namespace/name`, or `/name` for a cluster-scoped object. */
export function nameKey({ namespace, name }: ObjectName): string {
  return `${namespace ?? ''}/${name}`;
}

export function findCondition<T extends { type: string }>(
  conditions: readonly T[] | undefined,
  type: string,
): T | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** A time as Kubernetes writes it: UTC, whole seconds. */
export function timestamp(timeMs: number = Date.now()): string {
  return new Date(timeMs).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** Gives each condition its `lastTransitionTime`: the earlier one, unless its status changed. */
export function stampConditions(next: readonly Condition[], previous: readonly Condition[] | undefined): Condition[] {
  return next.map((condition) => {
    const before = findCondition(previous, condition.type);
    const kept = before?.status === condition.status ? before.lastTransitionTime : undefined;
    return { ...condition, lastTransitionTime: kept ?? timestamp() };
  });
}
