import { isApiError, type Cache, type Condition, type KubeObject } from '@skein/kube';

const ANNOUNCED = 'SuccessCriteriaMet';

/**
 * Writes the status of a user's object. Newer API servers demand `SuccessCriteriaMet` of a complete Job, and 1.30 refuses it.
 * Feature gates decide that too, so the server's refusal tells it and not its version.
 */
export async function putObjectStatus(cache: Cache, object: KubeObject): Promise<KubeObject> {
  try {
    return await cache.update(object, { subresource: 'status' });
  } catch (error) {
    if (!isApiError(error, 422) || !error.message.includes(`cannot set ${ANNOUNCED}`)) throw error;
    const status = object['status'] as { conditions: Condition[] };
    const conditions = status.conditions.filter(({ type }) => type !== ANNOUNCED);
    return cache.update({ ...object, status: { ...status, conditions } }, { subresource: 'status' });
  }
}
