import { cloneJson, getAt, jsonEqual, setAt, type Cache, type KubeObject } from '@skein/kube';
import { putObjectStatus } from '../../state/cache/put-object-status.ts';

export interface StatusTarget {
  cache: Cache;
  /** As the cache has it. */
  object: KubeObject;
  statusPaths: readonly string[];
  hasSubresource: boolean;
}

/** An empty status and none are the same: the API server adds or drops one as it likes. */
function statusAt(object: KubeObject, path: string): unknown {
  const value = getAt(object, path);
  return value === null || jsonEqual(value, {}) ? undefined : value;
}

/** The paths at which the aggregate differs from the stored object. */
export function changedPaths({ object, statusPaths }: StatusTarget, aggregate: KubeObject): string[] {
  return statusPaths.filter((path) => !jsonEqual(statusAt(object, path), statusAt(aggregate, path)));
}

/** Writes `paths` of the aggregate and nothing else, guarded by the object's version. Returns the stored object. */
export async function writeStatus(
  { cache, object, hasSubresource }: StatusTarget,
  aggregate: KubeObject,
  paths: readonly string[],
): Promise<KubeObject> {
  const groups = Map.groupBy(paths, (path) =>
    hasSubresource && `${path}/`.startsWith('/status/') ? 'status' : undefined,
  );
  let stored = object;
  for (const subresource of [undefined, 'status'] as const) {
    const group = groups.get(subresource);
    if (!group) continue;
    // The cached `managedFields` are abridged. If the request omits them, the API server keeps its own.
    const base = { ...stored, metadata: { ...stored.metadata, managedFields: undefined } };
    const next = group.every((path) => path.lastIndexOf('/') === 0) ? base : cloneJson(base);
    for (const path of group) setAt(next, path, getAt(aggregate, path));
    stored = await (subresource ? putObjectStatus(cache, next) : cache.update(next));
  }
  return stored;
}
