import { messageOf, sleep } from '@skein/kube';

export interface WaitOptions {
  /** Default two minutes: a busy machine is slow, and a dead process is noticed by `giveUp`. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** Called before each try. Throws when waiting has become pointless. */
  giveUp?: () => void;
}

/** A server that is still starting can hold a request for seconds, and a Ctrl-C must not wait for it. */
function unlessAborted<T>(task: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return task;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    void task.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/**
 * The rest between two looks, which grows with the wait. What is nearly there is seen soon, and a busy machine is not
 * kept busy by the looking.
 */
export function pollIntervalMs(waitedMs: number): number {
  return Math.min(Math.max(waitedMs / 8, 40), 250);
}

/** Polls until `probe` gives something truthy. A probe that throws counts as not yet. */
export async function waitFor<T>(
  what: string,
  probe: () => Promise<T>,
  { timeoutMs = 120_000, signal, giveUp }: WaitOptions = {},
): Promise<NonNullable<T>> {
  const startedAt = Date.now();
  for (;;) {
    signal?.throwIfAborted();
    giveUp?.();
    let cause = '';
    try {
      const result = await unlessAborted(probe(), signal);
      if (result) return result;
    } catch (error) {
      cause = `: ${messageOf(error)}`;
    }
    if (Date.now() - startedAt > timeoutMs) throw new Error(`waited ${timeoutMs / 1000} s for ${what}${cause}`);
    await sleep(pollIntervalMs(Date.now() - startedAt), signal);
  }
}

/** `Promise.all` that lets the others end before it rejects, so that nothing is still starting during the clean-up. */
export async function allSettledOrThrow(tasks: Promise<unknown>[]): Promise<void> {
  for (const result of await Promise.allSettled(tasks)) if (result.status === 'rejected') throw result.reason;
}
