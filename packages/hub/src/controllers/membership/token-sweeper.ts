import { decodeTokenRecord } from '@skein/common';
import { nameKey, WorkQueue, type Cache, type Log, type Outcome } from '@skein/kube';

/** For this long, someone who comes late is told that the token expired, not that it is wrong. */
const KEPT_AFTER_EXPIRY_MS = 24 * 3_600_000;

/** Deletes tokens that expired long ago. One in a format that this release does not know is left. */
export function sweepTokens(tokens: Cache, log: Log): WorkQueue {
  const reconcile = async (key: string): Promise<Outcome> => {
    const secret = tokens.get(key);
    const expiresAt = Date.parse((secret && decodeTokenRecord(secret))?.expiresAt ?? '');
    if (!secret || Number.isNaN(expiresAt)) return undefined;
    const afterMs = expiresAt + KEPT_AFTER_EXPIRY_MS - Date.now();
    return afterMs > 0 ? { afterMs } : tokens.delete(secret);
  };
  const queue = new WorkQueue({ name: 'token-sweeper', reconcile, log });
  tokens.onChange((secret) => secret && queue.add(nameKey(secret.metadata)));
  return queue;
}
