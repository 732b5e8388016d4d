import { decodeTokenRecord } from '@skein/common';
import { nameKey, WorkQueue, type Cache, type Log, type Outcome } from '@skein/kube';
import { IDENTITY } from '../../model/timing.ts';

/** Deletes tokens that expired long ago. One in a format that this release does not know is left. */
export function sweepTokens(tokens: Cache, log: Log): WorkQueue {
  const reconcile = async (key: string): Promise<Outcome> => {
    const secret = tokens.get(key);
    const expiresAt = Date.parse((secret && decodeTokenRecord(secret))?.expiresAt ?? '');
    if (!secret || Number.isNaN(expiresAt)) return undefined;
    const afterMs = expiresAt + IDENTITY.expiredTokenMs - Date.now();
    return afterMs > 0 ? { afterMs } : tokens.delete(secret);
  };
  const queue = new WorkQueue({ name: 'token-sweeper', reconcile, log });
  tokens.onChange((secret) => secret && queue.add(nameKey(secret.metadata)));
  return queue;
}
