import { sleep } from '@skein/kube';
import { pollIntervalMs } from './process/wait.ts';

const PATIENCE_MS = Number(process.env['SKEIN_TEST_PATIENCE_SECONDS'] ?? 60) * 1000;
/** A check that starts a program is dear, so it rests as long as it ran, up to this. */
const LONGEST_REST_MS = 1000;

/**
 * For tests: retries `check` until it stops throwing, and returns its result. After the deadline it fails with the last
 * error. Returning `false` counts as failing, so that a bare comparison cannot pass by accident.
 */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeoutMs = PATIENCE_MS, intervalMs }: { timeoutMs?: number; intervalMs?: number } = {},
): Promise<T> {
  const startedAt = Date.now();
  const stillFalse = new Error(`still false after ${timeoutMs / 1000} s: ${String(check)}`);
  for (;;) {
    const triedAt = Date.now();
    try {
      const result = await check();
      if (result === false) throw stillFalse;
      return result;
    } catch (error) {
      if (Date.now() - startedAt > timeoutMs) throw error;
    }
    const restMs = Math.min(Date.now() - triedAt, LONGEST_REST_MS);
    await sleep(intervalMs ?? Math.max(pollIntervalMs(Date.now() - startedAt), restMs));
  }
}

/** For tests: fails as soon as `check` throws or returns `false` within the time. */
export async function consistently(check: () => unknown, { forMs = 2000 }: { forMs?: number } = {}): Promise<void> {
  for (const deadline = Date.now() + forMs; ; await sleep(100)) {
    const last = Date.now() > deadline;
    if ((await check()) === false) throw new Error(`became false: ${String(check)}`);
    if (last) return;
  }
}
