import {
  ANNOTATIONS,
  describeObject,
  matchesCluster,
  matchesResource,
  objectKey,
  shortHash,
  SkeinError,
  type Override,
} from '@skein/common';
import {
  canonicalJson,
  cloneJson,
  getAt,
  groupKindOf,
  groupOf,
  isRecord,
  joinPointer,
  messageOf,
  splitPointer,
  type KubeObject,
} from '@skein/kube';
import { applyPatch, type Operation } from 'rfc6902';
import type { ClusterIdentity, ClusterOverride, ScopedOverride } from '../../model/cluster-override.ts';
import { memoize } from '../../model/memoize.ts';
import { strategicMerge } from './strategic-merge.ts';
import { ClusterVariables } from './variables.ts';

/** A JSON Patch that copies a field into itself doubles the object each time. */
const MAX_OBJECT_VALUES = 1_000_000;

/** The kinds by which an administrator limits a namespace. */
export const LIMIT_KINDS: readonly string[] = ['/ResourceQuota', '/LimitRange'];

/** Only values can become numbers. A path or a name stays text. */
function fillIn(change: Override, variables: ClusterVariables): Override {
  const { patch, jsonPatch, dataFrom } = change;
  if (dataFrom) return { ...change, dataFrom: { name: variables.text(dataFrom.name) } };
  if (!jsonPatch) return patch ? { ...change, patch: variables.fillIn(patch) } : change;
  const operations = jsonPatch.map(({ path, from, ...rest }) => ({
    ...variables.fillIn(rest),
    path: variables.text(path),
    ...(from !== undefined && { from: variables.text(from) }),
  }));
  return { ...change, jsonPatch: operations };
}

/** The overrides for one cluster, with its variables filled in. */
export function overridesFor(overrides: readonly ScopedOverride[], cluster: ClusterIdentity): ClusterOverride[] {
  const variables = new ClusterVariables(cluster);
  return overrides.flatMap(({ clusters, resources, sparesLimits, ...change }, index) => {
    if (!matchesCluster(clusters, cluster)) return [];
    const scope = { index, resources, ...(sparesLimits && { sparesLimits }) };
    try {
      return [{ ...scope, ...fillIn(change, variables) }];
    } catch (error) {
      return [{ ...scope, error: messageOf(error) }];
    }
  });
}

export function overridesOf(overrides: readonly ClusterOverride[], object: KubeObject): ClusterOverride[] {
  return overrides.filter((override) => appliesTo(override, object));
}

export function appliesTo({ resources, sparesLimits }: ScopedOverride, object: KubeObject): boolean {
  if (sparesLimits && LIMIT_KINDS.includes(groupKindOf(object))) return false;
  return resources?.some((selector) => matchesResource(selector, object)) ?? true;
}

/** The same overrides, which now pass over the objects that limit a namespace. */
export function sparingLimits(overrides: readonly Override[]): ScopedOverride[] {
  return overrides.map((override) => ({ ...override, sparesLimits: true }));
}

function countValues(value: unknown): number {
  return typeof value === 'object' && value !== null
    ? Object.entries(value).reduce((all, [key, item]) => all + key.length / 8 + countValues(item), 1)
    : 1 + String(value).length / 8;
}

/** The library follows inherited properties, so a path such as `/items/length` would reach beyond the data. */
function staysInData(root: unknown, pointer: string): boolean {
  let parent = root;
  for (const step of splitPointer(pointer)) {
    if (Array.isArray(parent) ? !/^(\d+|-)$/.test(step) : !isRecord(parent)) return false;
    parent = getAt(parent, joinPointer([step]));
  }
  return true;
}

function applyJsonPatch(object: KubeObject, operations: NonNullable<Override['jsonPatch']>): KubeObject {
  const result = cloneJson(object);
  let values: number | undefined;
  for (const operation of operations) {
    const { op, path, from = '' } = operation;
    const reserved = [path, from].find((each) =>
      splitPointer(each).some((step) => step === 'prototype' || step in Object.prototype),
    );
    if (reserved) throw new Error(`jsonPatch cannot address ${reserved}; use patch`);
    if (!staysInData(result, path) || !staysInData(result, from))
      throw new Error(`${op} ${path}: the object has no such path`);
    if (['add', 'replace', 'test'].includes(op) && operation.value === undefined)
      throw new Error(`${op} ${path} needs a value`);
    const copied = op === 'copy' ? countValues(getAt(result, from)) : 0;
    const [failure] = applyPatch(result, [cloneJson(operation) as Operation]);
    if (failure)
      throw new Error(op === 'test' ? `the test of ${path} failed` : `${op} ${path}: the object has no such path`);
    if (op !== 'copy') continue;
    // Counting the whole object for each copy would cost far more than the size of the patch suggests.
    values = values === undefined ? countValues(result) : values + copied;
    if (values > MAX_OBJECT_VALUES) throw new Error(`copy ${path} makes the object too large`);
  }
  return result;
}

function identityOf(object: KubeObject): string {
  return JSON.stringify(
    ['/apiVersion', '/kind', '/metadata/namespace', '/metadata/name'].map((path) => getAt(object, path)),
  );
}

function applyOverride(object: KubeObject, override: ClusterOverride, namespaced: boolean): KubeObject | undefined {
  if (override.error) throw new Error(override.error);
  if (override.omit) return undefined;
  // The caller has put that data in already, since only it has the revision's sources.
  if (override.dataFrom) return object;
  if (namespaced && groupOf(object.apiVersion) === 'rbac.authorization.k8s.io') {
    throw new Error("a Placement's overrides cannot change RBAC objects; narrow its resources");
  }
  // A patch never sees a Secret's data, so it cannot copy it into a field that is stored in the clear.
  const secret = groupKindOf(object) === '/Secret';
  const { data, ...rest } = object;
  const input = secret ? (rest as KubeObject) : object;
  const result = override.jsonPatch
    ? applyJsonPatch(input, override.jsonPatch)
    : strategicMerge(input, override.patch ?? {});
  if (!result) return undefined;
  if (identityOf(result) !== identityOf(object))
    throw new Error("an override cannot change an object's apiVersion, kind, namespace or name");
  const stray = Object.keys(result.metadata).find(
    (field) => !['name', 'namespace', 'labels', 'annotations', 'finalizers'].includes(field),
  );
  if (stray) throw new Error(`an override cannot set metadata.${stray}`);
  const holds = ({ metadata }: KubeObject): boolean =>
    getAt(metadata, joinPointer(['annotations', ANNOTATIONS.hold])) === 'true';
  if (override.sparesLimits && holds(result) && !holds(object))
    throw new Error(
      `a Placement's override cannot set ${ANNOTATIONS.hold}, which would hold off a ClusterPlacement too`,
    );
  if (!secret) return result;
  if ('data' in result || 'stringData' in result || result['type'] !== object['type'])
    throw new Error("an override cannot change a Secret's data or type; use dataFrom for its data");
  return { ...result, data };
}

/** Applies `overrides` in order. `undefined` when the object is omitted. Throws `OverrideFailed`. */
export function applyOverrides(
  object: KubeObject,
  overrides: readonly ClusterOverride[],
  namespaced: boolean,
): KubeObject | undefined {
  let result: KubeObject | undefined = object;
  for (const override of overrides) {
    try {
      result &&= applyOverride(result, override, namespaced);
    } catch (cause) {
      throw new SkeinError(
        'OverrideFailed',
        `overrides[${override.index}] cannot be applied to ${describeObject(objectKey(object))}: ${messageOf(cause)}`,
        { cause },
      );
    }
  }
  return result;
}

/** Equal for lists of overrides that do the same. */
export const overridesDigest = memoize((overrides: readonly ClusterOverride[]): string =>
  overrides.length === 0 ? '' : shortHash(canonicalJson(overrides), 24),
);
