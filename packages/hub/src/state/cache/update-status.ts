import { jsonEqual, type Cache, type KubeObject } from '@skein/kube';

/** Writes an object's status, unless it has that status already. Returns the object as it is then stored. */
export async function updateStatus<T extends KubeObject>(cache: Cache<T>, stored: T, status: T['status']): Promise<T> {
  return jsonEqual(status, stored['status']) ? stored : cache.updateStatus({ ...stored, status });
}
