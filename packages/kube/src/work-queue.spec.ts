import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { WorkQueue, type Outcome, type WorkQueueOptions } from './work-queue.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const pass = (timeMs: number) => jest.advanceTimersByTimeAsync(timeMs);
const take = (timeMs: number) => new Promise<void>((resolve) => setTimeout(resolve, timeMs));

function record(
  reconcile: (key: string, run: number) => Outcome | Promise<Outcome>,
  options: Partial<WorkQueueOptions> = {},
) {
  const [keys, times] = [[] as string[], [] as number[]];
  const queue = new WorkQueue({
    name: 'test',
    ...options,
    async reconcile(key) {
      times.push(performance.now());
      return reconcile(key, keys.push(key));
    },
  });
  return { queue, keys, gaps: () => times.slice(1).map((time, i) => time - (times[i] ?? 0)) };
}

test('folds adds into one run, and adds during a run into one more', async () => {
  const { queue, keys } = record(() => take(100), { concurrency: 4 });
  for (let i = 0; i < 3; i++) queue.add('a');
  await pass(10);
  for (let i = 0; i < 3; i++) queue.add('a');
  await pass(10);
  expect(keys).toEqual(['a']);
  await pass(1000);
  expect([keys, queue.size]).toEqual([['a', 'a'], 0]);
});

test('keeps to its concurrency, in order, and a slow key holds only its own worker', async () => {
  const { queue, keys } = record((key) => take(key === 'slow' ? 10_000 : 100), { concurrency: 2 });
  for (const key of ['slow', 'a', 'b', 'c']) queue.add(key);
  await pass(50);
  expect(keys).toEqual(['slow', 'a']);
  await pass(500);
  expect(keys).toEqual(['slow', 'a', 'b', 'c']);
});

test('backs off up to its limit, and forgets failures after a success', async () => {
  const failExceptSixth = (_: string, run: number) => (run === 6 ? { afterMs: 0 } : Promise.reject(new Error('no')));
  const { queue, gaps } = record(failExceptSixth, { baseDelayMs: 100, maxDelayMs: 400 });
  queue.add('a');
  await pass(3000);
  for (const [i, mostMs] of [100, 200, 400, 400, 400, 0, 100].entries()) {
    expect(gaps()[i]).toBeLessThanOrEqual(mostMs + 2);
    expect(gaps()[i]).toBeGreaterThanOrEqual(mostMs * 0.75 - 2);
  }
});

test('keeps the shortest of several waits, and does not overflow on a long one', async () => {
  const { queue, keys } = record(() => {});
  for (const delayMs of [5000, 100, 9000]) queue.addAfter('a', delayMs);
  queue.addAfter('far', 2 ** 40);
  await pass(200);
  expect(keys).toEqual(['a']);
  await pass(60_000);
  expect(keys).toEqual(['a']);
});

test('runs a lone change at once, and a burst after a rest', async () => {
  const { queue, keys } = record(() => {}, { restMs: () => 500 });
  for (let i = 0; i < 10; i++) {
    queue.add('a');
    await pass(10);
    expect(keys).toHaveLength(1);
  }
  await pass(5000);
  expect(keys).toHaveLength(2);
});

test('stops after what runs, and drops the rest', async () => {
  const { queue, keys } = record(() => take(100));
  for (const key of ['a', 'b']) queue.add(key);
  queue.addAfter('c', 500);
  await pass(10);
  const stopped = jest.fn();
  void queue.stop().then(stopped);
  await pass(10);
  expect(stopped).not.toHaveBeenCalled();
  queue.add('d');
  await pass(1000);
  expect([keys, stopped.mock.calls.length]).toEqual([['a'], 1]);
});

const byLetter = { flowOf: (key: string) => key.charAt(0) };

test('lets flows take turns', async () => {
  const { queue, keys } = record(() => take(100), byLetter);
  for (const key of ['a1', 'a2', 'a3', 'b1', 'b2', 'c1']) queue.add(key);
  await pass(1000);
  expect(keys).toEqual(['a1', 'b1', 'c1', 'a2', 'b2', 'a3']);
});

test('starts a flow at once although another has every worker, but no more flows than it has workers', async () => {
  const { queue, keys } = record(() => take(10_000), { ...byLetter, concurrency: 2 });
  for (const key of ['a1', 'a2', 'a3']) queue.add(key);
  await pass(10);
  for (const key of ['b1', 'b2', 'c1']) queue.add(key);
  await pass(10);
  expect(keys).toEqual(['a1', 'a2', 'b1']);
  await pass(60_000);
  expect([keys.length, queue.idle]).toEqual([6, true]);
});

test('lets timers run between reconciles that never wait', async () => {
  jest.useRealTimers();
  const { queue, keys } = record(() => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25));
  const all = ['a', 'b', 'c', 'd'];
  for (const key of all) queue.add(key);
  const seen = new Set<number>();
  while (keys.length < all.length) seen.add(await take(0).then(() => keys.length));
  expect([...seen]).toEqual(expect.arrayContaining([1, 2, 3, 4]));
});
