import { setTimeout as delay } from 'node:timers/promises';

/** The wait after `failures` failures in a row: doubling from `baseMs` up to `maxMs`, less up to a quarter of jitter. */
export function backoffMs(failures: number, baseMs: number, maxMs: number): number {
  return Math.min(maxMs, baseMs * 2 ** Math.max(0, failures - 1)) * (1 - Math.random() / 4);
}

/** Resolves after the time, or at once when the signal aborts. */
export async function sleep(timeMs: number, signal?: AbortSignal): Promise<void> {
  await delay(timeMs, undefined, signal ? { signal } : {}).catch(() => {});
}
