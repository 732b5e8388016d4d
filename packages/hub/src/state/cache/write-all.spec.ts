import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { ApiError } from '@skein/kube';
import { writeAll, WRITES_AT_ONCE } from './write-all.ts';

const items = Array.from({ length: 100 }, (_, index) => index);

/** The items that had been written by the time the first one's failure was reported. */
async function writtenDespite(error: Error): Promise<number[]> {
  const written: number[] = [];
  const writing = writeAll(items, async (item) => {
    if (item === 0) throw error;
    await turn();
    written.push(item);
  });
  await expect(writing).rejects.toBe(error);
  return [...written];
}

test('a refused write is reported only after all the others are done', async () => {
  expect(await writtenDespite(new ApiError({ code: 409, message: 'conflict' }))).toEqual(items.slice(1));
});

test('when the server does not answer, the writes under way end and no more start', async () => {
  const written = await writtenDespite(new Error('cannot reach the API server'));
  expect(written).toEqual(items.slice(1, WRITES_AT_ONCE));
});
