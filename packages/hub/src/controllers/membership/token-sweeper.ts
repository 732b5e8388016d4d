import { decodeTokenRecord } from '@skein/common';
import { nameKey, type Cache, type Log, type Outcome } from '@skein/kube';
import { IDENTITY } from '../../model/timing.ts';
import { changesOf } from '../../state/cache/change.ts';
import { Controller, watch } from '../framework/controller.ts';

/** Deletes tokens that expired long ago. One in a format that this release does not know is left. */
export function sweepTokens(tokens: Cache, log: Log): Controller {
  const reconcile = async (key: string): Promise<Outcome> => {
    const secret = tokens.get(key);
    const expiresAt = Date.parse((secret && decodeTokenRecord(secret))?.expiresAt ?? '');
    if (!secret || Number.isNaN(expiresAt)) return undefined;
    const afterMs = expiresAt + IDENTITY.expiredTokenMs - Date.now();
    return afterMs > 0 ? { afterMs } : tokens.delete(secret);
  };
  const watches = [watch(changesOf(tokens), ({ current }) => current && nameKey(current.metadata))];
  return new Controller({ name: 'token-sweeper', log, watches, reconcile });
}
