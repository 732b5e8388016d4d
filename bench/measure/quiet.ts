import { sleep, type KubeClient } from '@skein/kube';
import { readWrites, totalWrites } from '@skein/sandbox';

/** Longer than the hub or an agent puts a write off once a burst is over. */
const QUIET_MS = 3000;
const MOST_TRIES = 200;

/** Resolves when none of these API servers has been written to for a while, so that trailing writes are counted. */
export async function untilQuiet(planes: readonly { client: KubeClient }[]): Promise<void> {
  const count = async (): Promise<string> =>
    (await Promise.all(planes.map(({ client }) => readWrites(client)))).map(totalWrites).join();
  let before = await count();
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    await sleep(QUIET_MS);
    const now = await count();
    if (now === before) return;
    before = now;
  }
  throw new Error(`the API servers are still being written to after ${(MOST_TRIES * QUIET_MS) / 1000} s`);
}
