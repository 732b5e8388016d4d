import { expect } from '@jest/globals';
import { sleep } from '@skein/kube';
import { countWrites, eventually, type ControlPlane, type Writes } from '@skein/sandbox';

type Planes = ControlPlane | ControlPlane[];

export interface QuietOptions {
  /** How long nothing may be written. Default 2 s. */
  forMs?: number;
  /** Writes that do not count, matched against such as `PUT pods/status`. */
  ignore?: RegExp;
}

/** Starts counting. The result gives the writes since then. */
async function startCounting(planes: Planes, ignore?: RegExp): Promise<() => Promise<Writes>> {
  const counters = await Promise.all(
    [planes].flat().map(async ({ name, client }) => ({ name, since: await countWrites(client) })),
  );
  return async () => {
    const writes: Writes = {};
    for (const { name, since } of counters) {
      for (const [key, count] of Object.entries(await since()))
        if (!ignore?.test(key)) writes[`${name}: ${key}`] = count;
    }
    return writes;
  };
}

/** What was written while `action` ran, keyed such as `east: APPLY deployments`. Leases and dry runs do not count. */
export async function writesDuring(planes: Planes, action: () => Promise<unknown>, ignore?: RegExp): Promise<Writes> {
  const writes = await startCounting(planes, ignore);
  await action();
  return writes();
}

/**
 * Waits until exactly these writes have been made since `action` began. An API server counts a write as it answers, which
 * can be after a reader has seen the object. Counts only grow, so the wait hides no write too many.
 */
export async function expectWrites(planes: Planes, action: () => Promise<unknown>, expected: object, ignore?: RegExp) {
  const writes = await startCounting(planes, ignore);
  await action();
  await eventually(async () => expect(await writes()).toEqual(expected));
}

/** Waits for writing to end, which a loop never does. Fails with what was still being written. */
export async function expectQuiet(planes: Planes, { forMs = 2000, ignore }: QuietOptions = {}): Promise<void> {
  await eventually(async () => expect(await writesDuring(planes, () => sleep(forMs), ignore)).toEqual({}));
}

/** Waits for quiet, then fails if anything is written during `action` or in the time after it. */
export async function expectNoWrites(planes: Planes, action: () => Promise<unknown>, options: QuietOptions = {}) {
  await expectQuiet(planes, options);
  const andLinger = () => action().then(() => sleep(options.forMs ?? 2000));
  expect(await writesDuring(planes, andLinger, options.ignore)).toEqual({});
}
